package accept

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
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
// nothing. For a run's contract it runs the judges' probes too, excuses what the
// engine would, and reports pinned files that have changed.
func (s *Standard) Preview(ctx context.Context) (agc.Response, error) {
	if s.unsealed != "" {
		return agc.Response{}, fault.Refusedf("the checks of %s are not run while %s", s.Ref, s.unsealed)
	}
	data, err := json.Marshal(s.Contract)
	if err != nil {
		return agc.Response{}, err
	}
	m := s.store.Manifest
	req := Request{
		Contract: agc.Document{Name: s.Ref, Data: data}, Dir: s.store.Repo.Dir,
		Preview: true, Timeout: m.CheckTimeout, Bounds: m.EvidenceBounds(),
	}
	if s.run == nil {
		return Run(ctx, req)
	}
	req.Probes = slices.DeleteFunc(slices.Clone(s.unit.Commands), func(c acceptance.Command) bool { return !c.Probe })
	moved, err := s.movedPins(ctx)
	if err != nil {
		return agc.Response{}, err
	}
	response, err := Run(ctx, req)
	if err != nil {
		return agc.Response{}, err
	}
	for i, f := range response.Findings {
		if f.Class == acceptance.Regression && s.regressionExcused() {
			response.Findings[i].Severity = agc.Advisory
		}
	}
	return agc.NewResponse(response.Gate, response.Subject, response.Coverage, append(moved, response.Findings...)), nil
}

// regressionExcused reports whether the standing test may fail through no fault
// of this unit: it was red on the base, or other tasks have pinned tests yet to pass.
func (s *Standard) regressionExcused() bool {
	base := s.run.Units[acceptance.RunUnit].Chain.Base
	if base != nil && slices.ContainsFunc(base.Results, func(r acceptance.Result) bool {
		return r.ID == acceptance.Regression && r.Status != acceptance.Passed
	}) {
		return true
	}
	// The state lists no tasks until the engine has seeded them.
	unfinished := func(id string) bool {
		task := s.run.State.Task(id)
		return id != s.unit.Name && (task == nil || !task.Status.Complete())
	}
	return s.unit.Item != nil && len(s.run.Sources.File.Pinned()) > 0 && slices.ContainsFunc(s.run.TaskIDs(), unfinished)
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
