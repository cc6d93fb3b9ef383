// Package prove holds any branch to the standard that the engine holds a builder
// to, whoever wrote it. It needs no run, agent or account.
package prove

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/proof"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// Request is a change to prove. The zero value is HEAD against the default branch.
type Request struct {
	// Base is what the change is to be merged into. The comparison starts where the two part.
	Base string
	// Uncommitted takes the checkout's files in place of HEAD's.
	Uncommitted bool
	// Test and Setup replace the repository's own commands.
	Test, Setup string
	Reasons     []acceptance.Reason
	Progress    func(string)
}

// Proof is what came of a request.
type Proof struct {
	Base, Head string // commits
	// Before is the tests on the base, and After on the change.
	Before, After acceptance.Report
	// BranchChose says that the test command came from the change itself, as the base has none that works.
	BranchChose bool
}

// Prove runs the repository's tests on a change and on its base, in clean
// workspaces, and compares them.
func Prove(ctx context.Context, store *record.Store, req Request) (Proof, error) {
	head, err := store.Repo.Lookup("HEAD^{commit}")
	if err != nil || head == "" {
		return Proof{}, cmp.Or(err, fault.Usagef("the repository has no commits yet, so there is no base to compare with"))
	}
	base, err := forkOf(ctx, store, req.Base, head)
	if err == nil && req.Uncommitted {
		head, err = proof.WorkTree(ctx, store.Repo)
	}
	if err != nil {
		return Proof{}, err
	}
	return Between(ctx, store, base, head, req)
}

// Between is [Prove] for two commits.
func Between(ctx context.Context, store *record.Store, base, head string, req Request) (Proof, error) {
	p := Proof{Base: base, Head: head}
	choices, err := choices(store, base, req)
	if err != nil {
		return p, err
	}
	recorded, err := recordedReasons(store, base, head)
	if err != nil {
		return p, err
	}
	req.Reasons = append(recorded, req.Reasons...)
	for i, choice := range choices {
		if err := p.try(ctx, store, choice, req, i == len(choices)-1); err != nil || p.NoVerdict() == "" {
			return p, err
		}
	}
	return p, nil
}

// try proves the change with one choice of commands. Unless that is the last, it
// gives up if the base gives no verdict.
func (p *Proof) try(ctx context.Context, store *record.Store, with choice, req Request, last bool) (err error) {
	configured := *store
	configured.Manifest, p.BranchChose = with.manifest, with.byBranch
	prover, done := proof.Here(ctx, &configured, with.Setup)
	defer func() { err = errors.Join(err, done()) }()
	prover.Progress = req.Progress
	change := proof.Change{Base: p.Base, Head: p.Head, Commands: []acceptance.Command{proof.Regression(with.Test)}, Reasons: req.Reasons, Whole: true}
	if p.Before, err = prover.Baseline(ctx, change); err == nil && (last || p.NoVerdict() == "") {
		p.After, err = prover.Compare(ctx, change)
	}
	return err
}

// forkOf returns the commit at which a change leaves its base.
func forkOf(ctx context.Context, store *record.Store, ref, head string) (string, error) {
	name, tip := store.Default.Name, store.Default.Commit
	if ref != "" {
		var err error
		// A clone in CI has its base only as a branch of the remote.
		if tip, err = store.Repo.Lookup(ref + "^{commit}"); err == nil && tip == "" {
			tip, err = store.Tip(ctx, ref)
		}
		if err != nil || tip == "" {
			return "", cmp.Or(err, fault.Usagef("--base: git knows no commit %q", ref))
		}
		name = ref
	}
	fork, err := store.Repo.MergeBase(ctx, cmp.Or(tip, head), head)
	if err == nil && fork == "" {
		err = fault.Usagef(`HEAD shares no history with %s; name another with --base, or fetch more with "git fetch --unshallow"`, name)
	}
	return fork, err
}

// recordedReasons returns the reasons in the records of the runs that a change
// brings: their builders' notes, and the pins of their plans.
func recordedReasons(store *record.Store, base, head string) ([]acceptance.Reason, error) {
	changes, err := store.Repo.Diff(base, head)
	if err != nil {
		return nil, err
	}
	var reasons []acceptance.Reason
	for _, change := range changes {
		within, inRuns := strings.CutPrefix(change.Path, store.Layout.RunsDir+"/")
		slug, name, _ := strings.Cut(within, "/")
		if !inRuns || !snapshot.IsWorkItem(name) && name != snapshot.AcceptanceFile {
			continue
		}
		raw, err := store.Repo.ReadFile(head, change.Path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case snapshot.IsWorkItem(name):
			reasons = append(reasons, acceptance.ParseReasons(artifact.ParseWorkItem(raw).Notes)...)
		default:
			file, _ := acceptance.ParseFile(change.Path, raw)
			for _, pin := range file.Pinned() {
				reasons = append(reasons, acceptance.Reason(pin+" — pinned by the plan in "+path.Join(store.Layout.RunsDir, slug)))
			}
		}
	}
	return reasons, nil
}

// Allowing returns the reasons that a person's words stand for. Each is "NAME — why", or a bare name.
func Allowing(given []string) []acceptance.Reason {
	var reasons []acceptance.Reason
	for _, text := range given {
		reasons = append(reasons, acceptance.Reason(text), acceptance.Reason(text+" — allowed by whoever ran the proof"))
	}
	return reasons
}
