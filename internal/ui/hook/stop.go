package hook

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/proof"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/tool/accept"
	"github.com/stile/stile/internal/tool/check"
	"github.com/stile/stile/internal/tool/prove"
)

// stopping is what an agent attempts when its turn ends.
const stopping = "stop"

// startTurn notes how the code stands, so that a turn which only talks is not held to its checks.
func (c call) startTurn(ctx context.Context) error {
	// Gemini hands a refused stop to the model as a new prompt.
	if c.recall().Attempts[" "+stopping] > 0 {
		return nil
	}
	return c.withCode(ctx, func(store *record.Store, s *snapshot.Snapshot) error {
		code, err := codeOf(ctx, store, s)
		if err != nil {
			return err
		}
		return c.remember(func(m *memory) { m.Code = code })
	})
}

// codeOf identifies the checkout's code, or returns "" if nothing would check it.
// Outside a run that is a commit, which serves as the turn's base.
func codeOf(ctx context.Context, store *record.Store, s *snapshot.Snapshot) (string, error) {
	if s != nil {
		work, err := accept.WorkOn(ctx, store, s)
		return work.Code, err
	}
	if m, err := agreedCommands(ctx, store, "HEAD"); err != nil || m.Test == "" {
		return "", err
	}
	return proof.WorkTree(ctx, store.Repo)
}

// withCode calls do with the run that is checked out, or with none if the
// checkout is of any other branch of a repository that sets a test command.
func (c call) withCode(ctx context.Context, do func(*record.Store, *snapshot.Snapshot) error) error {
	inRun := false
	err := withRun(ctx, c.Dir, func(store *record.Store, s *snapshot.Snapshot) error {
		inRun = true
		return do(store, s)
	})
	co, ok := checkoutOf(c.Dir)
	if err != nil || inRun || !ok {
		return err
	}
	if m, err := manifest.LoadDir(co.top); (err != nil || m.Test == "") && c.recall().Code == "" {
		return nil //nolint:nilerr // there is no test to run, and no need to start git
	}
	store, err := record.Open(ctx, co.top)
	if err != nil {
		return err
	}
	defer store.Close()
	return do(store, nil)
}

// agreedCommands returns the manifest of the default branch where some work
// leaves it. An agent must not choose its own tests, nor have a command run just
// by writing it down.
func agreedCommands(ctx context.Context, store *record.Store, work string) (*manifest.Manifest, error) {
	// With no such commit there is no command.
	fork, _ := store.Repo.MergeBase(ctx, store.Default.Commit, work)
	return store.ManifestAt(fork)
}

// unproved returns what blocks the changes of a turn outside any run. Start is
// the code as the turn found it; if that is not known, the whole branch counts.
func (c call) unproved(ctx context.Context, store *record.Store, start string) ([]agc.Finding, error) {
	// A turn that went to another branch did not make all that differs.
	if fork, _ := store.Repo.MergeBase(ctx, start, "HEAD"); fork == "" || !startsAt(store.Repo, start, fork) {
		start, _ = store.Repo.MergeBase(ctx, store.Default.Commit, "HEAD")
	}
	m, err := agreedCommands(ctx, store, start)
	if err != nil || m.Test == "" {
		return nil, err
	}
	head, err := proof.WorkTree(ctx, store.Repo)
	if err != nil {
		return nil, err
	}
	if changes, err := store.CodeChanges(start, head); err != nil || len(changes) == 0 {
		return nil, err
	}
	p, err := prove.Between(ctx, store, start, head, prove.Request{Test: m.Test, Setup: m.Setup, Reasons: acceptance.ParseReasons(c.finalMessage())})
	if err != nil || p.After.NoVerdict != "" || p.Before.Setup != nil {
		// Tests that gave no verdict before the turn either are not the agent's fault.
		return nil, err
	}
	findings := p.Response(store.Manifest.EvidenceBounds()).Blocking()
	for i, f := range findings {
		if f.Check.Kind == agc.CheckPreview {
			findings[i].Why += "\nThat line in your last message counts too."
		}
	}
	return findings, nil
}

// startsAt reports whether a state of the work tree is a commit, or changes on top of it.
func startsAt(repo *git.Repo, work, commit string) bool {
	parent, _ := repo.Lookup(work + "^")
	return work == commit || parent == commit
}

// endTurn holds an agent until the artifacts that it wrote are sound, and the
// checks of the tasks that it worked on pass. Outside a run, its changes must
// leave the repository's tests as good as they were.
func (c call) endTurn(ctx context.Context) (answer, error) {
	m := c.recall()
	var findings []agc.Finding
	// A builder that is still at work is checked when it stops.
	if building := len(c.Background) > 0 && len(m.Builders) > 0; !building && !c.escalates() {
		var err error
		if findings, err = faultsOf(ctx, m.Written); err != nil {
			return answer{}, err
		}
		err = c.withCode(ctx, func(store *record.Store, s *snapshot.Snapshot) error {
			if s == nil {
				failed, err := c.unproved(ctx, store, m.Code)
				findings = append(findings, failed...)
				return err
			}
			work, err := accept.WorkOn(ctx, store, s)
			if err != nil || work.Code == m.Code {
				return err
			}
			failed, err := failures(ctx, work.Standards...)
			findings = append(findings, failed...)
			return err
		})
		if err != nil {
			return answer{}, err
		}
	}
	a, err := c.attempt(stopping, findings)
	if err == nil && a.Verdict != agc.Block && len(m.Written) > 0 {
		err = c.remember(func(m *memory) { m.Written = nil })
	}
	return a, err
}

// endSubAgent holds a builder until the checks of its contract pass.
func (c call) endSubAgent(ctx context.Context) (answer, error) {
	if c.roleOf(cmp.Or(c.AgentType, c.input.agent())) != state.Implementer || c.escalates() {
		return answer{}, nil
	}
	ref := c.builderContract()
	if ref == "" {
		return answer{}, errors.New("the builder's contract is not known")
	}
	store, err := record.Open(ctx, c.Dir)
	if err != nil {
		return answer{}, err
	}
	defer store.Close()
	standard, err := accept.Find(ctx, store, ref)
	if err != nil {
		return answer{}, err
	}
	findings, err := failures(ctx, standard)
	if err != nil {
		return answer{}, err
	}
	return c.attempt(ref, findings)
}

// escalates reports whether the agent stops in order to ask a person, as any role may.
func (c call) escalates() bool { return brief.ParseReturn(c.finalMessage()).Escalates() }

// briefWithin is how far into a sub-agent's transcript its brief is looked for.
const briefWithin = 1 << 20

// builderContract returns the reference of the contract that the builder was
// dispatched with. No event ties a builder to its dispatch, so where a session
// has had several contracts, the first in the builder's own transcript is it.
func (c call) builderContract() string {
	builders, told := c.recall().Builders, c.input.brief()
	if refs := slices.Compact(slices.Sorted(maps.Values(builders))); len(refs) == 1 {
		return refs[0]
	}
	if transcript, err := os.Open(c.AgentTranscript); err == nil {
		defer transcript.Close()
		head, _ := io.ReadAll(io.LimitReader(transcript, briefWithin))
		told += string(head)
	}
	found, first := "", len(told)
	for fingerprint, ref := range builders {
		if at := strings.Index(told, fingerprint); at >= 0 && at < first {
			found, first = ref, at
		}
	}
	return found
}

func failures(ctx context.Context, standards ...*accept.Standard) ([]agc.Finding, error) {
	var findings []agc.Finding
	for _, standard := range standards {
		response, err := standard.Preview(ctx)
		if err != nil {
			return nil, err
		}
		for _, f := range response.Blocking() {
			// Tasks share their regression check and their pinned files.
			if !slices.ContainsFunc(findings, func(g agc.Finding) bool { return g.Location == f.Location && g.What == f.What }) {
				findings = append(findings, f)
			}
		}
	}
	return findings, nil
}

// faultsOf returns what blocks some artifacts, their links to the rest of their runs included.
func faultsOf(ctx context.Context, written []string) ([]agc.Finding, error) {
	var runs []string
	for _, path := range written {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) && placeOf(path).dir != "" {
			runs = append(runs, placeOf(path).dir)
		}
	}
	if len(runs) == 0 {
		return nil, nil
	}
	result, err := check.Check(ctx, check.Request{Paths: slices.Compact(runs)})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(result.Response.Blocking(), func(f agc.Finding) bool {
		return !slices.Contains(written, filepath.FromSlash(agc.ParseLocation(f.Location).Path))
	}), nil
}
