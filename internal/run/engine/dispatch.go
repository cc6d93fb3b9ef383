package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
	"github.com/stile/stile/terse"
)

// launch is a job on its way from a step to the job service.
type launch struct {
	next.Job
	route manifest.Route
	entry state.Entry
	turn
}

// work starts as much of a step as there is room for. It reports whether it
// wrote to the run, and why it held anything back.
func (l *loop) work(ctx, writing context.Context, s *snapshot.Snapshot, step next.Step) (wrote bool, held string, err error) {
	slug := s.Run.Slug
	starve := func() {
		if !slices.Contains(l.starved, slug) {
			l.starved = append(l.starved, slug)
		}
	}
	for _, check := range step.Checks {
		key := fmt.Sprintf("%s/check/%s/%t", slug, check.Unit, check.Base)
		if l.freeSlots() <= 0 && !l.active[key] {
			starve()
			break
		}
		l.spawn(key, slug, func() finish { return finish{err: l.storeCheck(ctx, s, check)} })
	}
	today, err := l.today.Used(writing, l.store())
	if err != nil {
		return false, "", err
	}
	var launches []*launch
	for _, wanted := range step.Jobs {
		route, err := l.Route(s, wanted.Role)
		if err != nil {
			return false, "", err
		}
		if h := l.halted(route.Runner); h != nil {
			held = next.HostFault(h.reason)
		} else if why := today.Forbids(l.store().Manifest, wanted.EstimateUSD); why != "" {
			held = why
		} else if len(launches) >= l.freeSlots() {
			starve()
		} else {
			launches = append(launches, &launch{Job: wanted, route: route})
			today.Add(next.DayUse{Day: today.Day, USD: wanted.EstimateUSD, Jobs: 1})
		}
	}
	if len(launches) == 0 {
		return false, held, nil
	}
	return true, held, l.dispatch(ctx, writing, s, launches, step.Why)
}

// Route returns who takes a role's jobs on a run. Where neither flag nor
// manifest says, it is the runner that a person last chose for this run.
func (e *Engine) Route(s *snapshot.Snapshot, role state.Role) (manifest.Route, error) {
	m := e.store().Manifest
	route, err := m.Route(role, e.runnerFor(s.Run.Slug))
	if !errors.Is(err, manifest.ErrNoRunner) {
		return route, err
	}
	chosen := ""
	if d := s.Last(func(d snapshot.Decision) bool { return d.Action == trust.Arm }); d != nil {
		chosen = d.Runner
	}
	for _, entry := range s.State.Budget.Ledger {
		if entry.Job != "" {
			chosen = entry.Adapter
		}
	}
	if !slices.Contains(m.RunnerNames(), chosen) {
		return route, err
	}
	return m.Route(role, chosen)
}

// dispatch commits the jobs' ledger entries and only then starts them, so that
// no job is ever paid for that the record does not know.
func (l *loop) dispatch(ctx, writing context.Context, s *snapshot.Snapshot, launches []*launch, why string) error {
	if err := l.preflight(writing); err != nil {
		return err
	}
	change := record.Change{State: s.State.Clone()}
	closeForeign(change.State)
	subject := state.Subject{Verb: state.VerbDispatched}
	for _, la := range launches {
		if err := l.enter(writing, s, la, &change); err != nil {
			return err
		}
		subject.Jobs = append(subject.Jobs, state.Job{Role: la.Role, Task: la.Task, Round: la.Round})
	}
	if first := launches[0]; len(launches) == 1 && next.Bounces(first.Cause) && s.Sweep == nil {
		subject = state.Subject{Verb: state.VerbBounced, File: first.Artifact, Role: first.Role, Missing: missingSections(first.Findings)}
	}
	run, err := l.write(writing, s, subject, change)
	if err != nil {
		return err
	}
	var failures []error
	for _, la := range launches {
		spec, err := l.spec(writing, s, run, change.State, la)
		if err == nil {
			err = l.jobs.Start(writing, spec)
		}
		// A job that did not start is closed, at no cost, by the wait for it.
		if failures = append(failures, err); err == nil {
			l.observe(Event{Kind: JobStarted, Slug: s.Run.Slug, Job: la.entry.Job, Entry: la.entry, Text: why})
		} else {
			l.halt(la.route.Runner, err.Error(), false)
		}
		l.await(ctx, s.Run.Slug, la.entry.Job)
	}
	return errors.Join(failures...)
}

// enter adds a job to the dispatch commit: its ledger entry, its note, and the
// revision of the contract that it is held to.
func (e *Engine) enter(ctx context.Context, s *snapshot.Snapshot, la *launch, change *record.Change) error {
	st := change.State
	turn, err := e.planTurn(ctx, s, la)
	if err != nil {
		return err
	}
	la.turn = turn
	la.entry = e.newEntry(s.Run.Slug, len(st.Budget.Ledger)+1, la.Role, la.route)
	la.entry.Task, la.entry.Round, la.entry.Cause = la.Task, la.Round, la.Cause
	st.Budget.Ledger = append(st.Budget.Ledger, la.entry)
	if unit := unitOf(s, la.Role, la.Task); unit != nil {
		putRevision(change, s, unit)
		if task := st.Task(la.Task); task != nil {
			task.Status = next.TaskStatus(*task, unit, next.TaskEvent{Job: &la.entry})
			if la.Role == state.Implementer {
				task.Basis = unit.Basis
			}
		}
	}
	checked := validate(la.route.Register, terse.Brief, la.brief.Scaffold)
	return putNote(change, s, snapshot.JobNote{Job: la.entry.Job, BriefCheck: &checked})
}

// unitOf returns the unit whose contract a job is held to, or nil.
func unitOf(s *snapshot.Snapshot, role state.Role, task string) *snapshot.Unit {
	if role == state.Verifier {
		task = acceptance.RunUnit
	}
	return s.Units[task]
}

func putRevision(change *record.Change, s *snapshot.Snapshot, unit *snapshot.Unit) {
	if unit.Revision != nil {
		putStored(change, s, *unit.Revision)
	}
}

func putStored(change *record.Change, s *snapshot.Snapshot, file acceptance.Stored) {
	change.Put(s.Run.Path(file.Path), file.Data)
}

// spec describes a dispatched job, on the run as the dispatch left it.
func (l *loop) spec(ctx context.Context, s *snapshot.Snapshot, run record.Run, st *state.State, la *launch) (job.Spec, error) {
	spec := l.agentSpec(run, la.entry, la.route, la.brief.Text, run.Path(la.Artifact))
	la.addTo(&spec)
	spec.Named = namedFiles(s.Units[la.Task])
	// Before G1 nobody has approved the command.
	if s.Gate(state.G1).Status == snapshot.Approved {
		spec.Setup = s.Sealed.Setup
	}
	var err error
	if spec.Base, spec.Commit, err = l.startingPoint(ctx, s, run, la); err != nil {
		return spec, err
	}
	if limit := st.Budget.LimitUSD; limit != nil && l.store().Manifest.Billing != manifest.Subscription {
		// The job may have its own estimate, and all that no other job has claimed.
		committed, _ := next.Committed(st.Budget.Ledger, l.learnt)
		spec.Agent.MaxUSD = max(*limit-committed, 0) + la.EstimateUSD
	}
	return spec, nil
}
