package accept

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/proof"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// Standard is the latest revision of a contract, as an agent outside the engine is held to it.
type Standard struct {
	// Ref finds it again: the id of a run's contract, or the path of any other.
	Ref      string
	Contract *aac.Contract

	store *record.Store
	// unsealed says why no person is known to have seen its commands. An agent
	// must not be able to have a command run just by writing it into a contract.
	unsealed string
	run      *snapshot.Snapshot // nil for a contract outside a run
	unit     *snapshot.Unit
}

func ofUnit(store *record.Store, s *snapshot.Snapshot, name string) (*Standard, error) {
	unit := s.Units[name]
	if unit.Err != nil {
		return nil, fault.Refusedf("%s/%s has no acceptance contract: %w", s.Run.Slug, name, unit.Err)
	}
	standard := &Standard{Ref: unit.Contract.ID, Contract: unit.Contract, store: store, run: s, unit: unit}
	if !sealed(s) {
		standard.unsealed = "G1 is not approved"
	}
	return standard, nil
}

func sealed(s *snapshot.Snapshot) bool {
	gate := s.Gate(state.G1)
	return gate != nil && gate.Status == snapshot.Approved
}

// Preview runs the contract's checks on the work tree as it is, and stores
// nothing. A run's contract is decided exactly as the engine would decide it, in a
// clean workspace and against the base.
func (s *Standard) Preview(ctx context.Context) (agc.Response, error) {
	if s.unsealed != "" {
		return agc.Response{}, fault.Refusedf("the checks of %s are not run while %s", s.Ref, s.unsealed)
	}
	m := s.store.Manifest
	if s.run == nil {
		data, err := json.Marshal(s.Contract)
		if err != nil {
			return agc.Response{}, err
		}
		return Run(ctx, Request{
			Contract: agc.Document{Name: s.Ref, Data: data}, Dir: s.store.Repo.Dir,
			Preview: true, Timeout: m.CheckTimeout, Bounds: m.EvidenceBounds(), TestReport: m.TestReport,
		})
	}
	moved, err := s.movedPins(ctx)
	if err != nil {
		return agc.Response{}, err
	}
	report, err := s.compare(ctx)
	if err != nil {
		return agc.Response{}, err
	}
	var coverage agc.Coverage
	for _, c := range s.Contract.Criteria {
		for _, check := range c.Checks {
			if check.Kind == agc.CheckCondition {
				coverage.NotChecked = append(coverage.NotChecked, c.ID+": "+forJudge+check.Condition)
			} else if !slices.Contains(coverage.Classes, c.Class) {
				coverage.Classes = append(coverage.Classes, c.Class)
			}
		}
	}
	subject := agc.Subject{Kind: s.Contract.Subject.Kind, Scope: s.Contract.Subject.Scope}
	subject.Fingerprint, err = fingerprintScope(ctx, s.store.Repo.Dir, subject.Scope)
	findings := slices.Concat(moved, proof.Findings(report, m.EvidenceBounds()))
	return agc.NewResponse(agc.Gate{ID: gateID, Version: s.Contract.Fingerprint}, subject, coverage, findings), err
}

// compare holds the work tree to the unit's checks.
func (s *Standard) compare(ctx context.Context) (_ acceptance.Report, err error) {
	change, err := proof.OfUnit(ctx, s.store, s.run, s.unit)
	if err == nil {
		change.Head, err = proof.WorkTree(ctx, s.store.Repo)
	}
	if err != nil {
		return acceptance.Report{}, err
	}
	// A person may have merged the base into the checkout by hand.
	if change.Base, _, err = snapshot.NewLoader(s.store).Span(ctx, s.run); err != nil {
		return acceptance.Report{}, err
	}
	if s.unit.Item != nil {
		item, _ := s.store.Repo.ReadFile(change.Head, s.run.Run.Path(s.unit.ItemPath)) // without it there are no new notes
		change.Reasons = append(change.Reasons, acceptance.ParseReasons(artifact.ParseWorkItem(item).Notes)...)
	}
	change.Whole = false
	prover, done := proof.Here(ctx, s.store, s.run.Sealed.Setup)
	defer func() { err = errors.Join(err, done()) }()
	return prover.Compare(ctx, change)
}

func (s *Standard) movedPins(ctx context.Context) ([]agc.Finding, error) {
	pinned := s.run.Sources.File.Pinned()
	if len(pinned) == 0 {
		return nil, nil
	}
	args := []string{"diff", "--name-only", "--no-renames", "-z", s.run.Run.Commit, "--"}
	out, err := s.store.Repo.Exec(ctx, git.Cmd{Args: append(args, record.Literal(pinned...)...)})
	var findings []agc.Finding
	for _, name := range splitNUL(out) {
		findings = append(findings, agc.Finding{
			Class: "sealed", Location: name, What: "The file differs from the one that G1 sealed.",
			Why: "A pinned file changes only with a new approval.", Severity: agc.Blocking,
			Remedy: agc.Remedy{Kind: agc.RemedyCommand, Run: fmt.Sprintf("git restore --source=%.12s -- %q", s.run.Run.Commit, name)},
		})
	}
	return findings, err
}

func splitNUL(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
