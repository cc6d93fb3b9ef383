package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// Sweep is one role's work on a branch of its own, with no gate. It is dispatched
// and recorded like a job of a run, but its ledger is in sweep.yaml.
type Sweep struct {
	*state.Sweep
	Place record.Run
	// Learnt is what the role's jobs cost in earlier sweeps.
	Learnt map[state.Role]float64
	// Covers reports whether the role may change a file outside the sweep's folder,
	// and Scope says so for its brief. Nil covers none.
	Covers func(path string) bool
	Scope  []string
	// Mend, if set, repairs the role's document beyond what the gate on artifacts does.
	Mend func([]byte) ([]byte, []agc.Finding)
}

// Sweep runs a sweep's jobs until it has a result, and keeps the sweep up to
// date. Held says why it has none yet. It makes no claim on the repository, so it
// can go on beside an engine that drives runs.
func (e *Engine) Sweep(ctx context.Context, sweep *Sweep) (held string, err error) {
	own := &Engine{jobs: e.jobs, opts: e.opts, id: e.id, drain: e.drain, sweep: sweep}
	own.loader.Store(e.loader.Load())
	l, writing := own.newLoop(), context.WithoutCancel(ctx)
	l.learnt = sweep.Learnt
	for sweep.Result == "" {
		s, err := own.load(writing, sweep.Slug)
		if err != nil {
			return "", err
		}
		sweep.Sweep, sweep.Place = s.Sweep, s.Run
		held, err := l.startSweepJob(ctx, writing, s)
		if len(l.active) > 0 {
			f := <-l.finished
			delete(l.active, f.key)
			err = errors.Join(err, f.err)
			if sweep.Result == "" && (f.entry.Outcome == state.OutcomeHostFault || f.entry.Outcome == state.OutcomeCancelled) {
				held = f.entry.Note
			}
		}
		if held != "" || err != nil && !errors.Is(err, record.ErrMoved) {
			return held, err
		}
	}
	// No job is left to continue a session, and the branch has the rest of the results.
	for _, entry := range sweep.Ledger {
		_ = job.Forget(writing, e.store().Repo, entry.Job)
	}
	return "", nil
}

// startSweepJob starts the job that is due, or waits for the one that is open.
func (l *loop) startSweepJob(ctx, writing context.Context, s *snapshot.Snapshot) (held string, err error) {
	if at := slices.IndexFunc(s.Sweep.Ledger, next.Live); at >= 0 {
		open := s.Sweep.Ledger[at]
		// A sweep has no --adopt, so another engine's job is given up once it must have ended.
		began, _ := time.Parse(time.RFC3339, open.At)
		if open.Engine != l.id && time.Since(began) <= 2*l.store().Manifest.Timeout {
			return "its job is running on " + open.Engine, nil
		}
		l.await(ctx, s.Run.Slug, open.Job)
		return "", nil
	}
	switch {
	case s.Sweep.Result != "":
		return "", nil
	case l.Draining():
		return "it was stopped", nil
	}
	step, err := next.SweepStep(s, l.policy())
	if err == nil {
		_, held, err = l.work(ctx, writing, s, step)
	}
	return held, err
}

// loadSweep reads the sweep from its branch, which a person may have moved.
// Before its first job it has none.
func (e *Engine) loadSweep(ctx context.Context) (*snapshot.Snapshot, error) {
	known := e.sweep
	place, found, err := e.store().Locate(ctx, known.Slug)
	switch {
	case err != nil:
		return nil, err
	case !found && len(known.Ledger) == 0:
		return e.loader.Load().LoadSweep(ctx, known.Place, known.Sweep)
	case !found || !place.HasBranch():
		return nil, fault.Refusedf("the branch of %s was deleted while it worked", known.Slug)
	}
	now, err := e.store().Sweep(place)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place.Branch, err)
	}
	if place.Landed && now.Result == "" {
		return nil, fault.Refusedf("%s was merged before it had finished, so it goes no further", known.Slug)
	}
	now.Slug, now.Role, now.LimitUSD = known.Slug, known.Role, known.LimitUSD
	return e.loader.Load().LoadSweep(ctx, place, now)
}

// writeSweep is write for a sweep, whose record takes the change's ledger.
func (e *Engine) writeSweep(ctx context.Context, s *snapshot.Snapshot, subject state.Subject, change record.Change) (record.Run, error) {
	after, policy := *s.Sweep, next.PolicyOf(e.store().Manifest)
	after.Ledger, policy.Learnt = change.State.Budget.Ledger, e.sweep.Learnt
	after.Result, after.Reason = next.SweepResult(&after, policy)
	subject.Sweep = true
	change.State, change.Message = nil, subject.String()
	change.Put(s.Run.Path(state.SweepFile), after.Encode())
	place, err := e.store().Write(ctx, s.Run, change)
	if err == nil {
		e.sweep.Sweep, e.sweep.Place = &after, place
	}
	return place, err
}

// describe completes a brief with what the sweep's record says.
func (sweep *Sweep) describe(in *brief.Input) {
	in.Inputs, in.Scope, in.LeftOut = []string{sweep.Place.Path(state.SweepFile)}, append(in.Scope, sweep.Scope...), sweep.LeftOut
	if record.IsObjectID(sweep.Since) {
		in.DiffBase = sweep.Since
	}
}

// assessSweep takes what a sweep's job wrote. A malformed document is taken too,
// for the role or a person to mend. A file that a person has changed on the
// branch meanwhile stays as they left it.
func (l *recording) assessSweep(ctx context.Context) error {
	l.change.Entries = l.taken
	place, err := l.draft(ctx, l.s.Run, record.Change{Entries: l.taken})
	if err != nil {
		return err
	}
	after, err := l.loader.Load().LoadSweep(ctx, place, l.s.Sweep)
	if err != nil {
		return err
	}
	sweep, name := l.s.Sweep, l.entry.Role.Part().Owes
	sorted := func(lists ...[]string) []string {
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	}
	sweep.Changed = sorted(sweep.Changed, slices.DeleteFunc(paths(l.taken), l.store().Layout.InRuns))
	sweep.LeftOut = sorted(sweep.LeftOut, l.leftOut, l.conflicts)
	sweep.LeftOut = sweep.LeftOut[:min(len(sweep.LeftOut), maxLeftOut)]
	switch faults := after.Blocking(name); {
	case l.escalates():
	case !after.Has(name):
		l.end(state.OutcomeEmpty, "it did not write "+place.Path(name))
	case len(faults) > 0:
		l.end(state.OutcomeBounced, place.Path(name)+" is malformed: "+strings.Join(classes(faults), ", "))
	default:
		l.end(state.OutcomeLanded, "")
	}
	return nil
}
