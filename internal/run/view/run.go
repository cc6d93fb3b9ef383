package view

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/stall"
)

// Status is the state of a repository's runs.
type Status struct {
	Runs        []Run `json:"runs"`
	EngineAlive bool  `json:"engine_alive"`
	// RemoteProblem says why shared runs could not be fetched.
	RemoteProblem string `json:"remote_problem,omitempty"`
}

// Run is a run at a glance. A malformed one has only its slug, Problem and an item.
type Run struct {
	Slug            string                               `json:"slug"`
	Profile         state.Profile                        `json:"profile"`
	Phase           state.Phase                          `json:"phase"`
	PausedReason    *string                              `json:"paused_reason"`
	Gates           map[state.GateID]snapshot.GateStatus `json:"gates"`
	Tasks           []Task                               `json:"tasks"`
	OpenEscalations int                                  `json:"open_escalations"`
	SpentUSD        float64                              `json:"spent_usd"`
	LimitUSD        *float64                             `json:"limit_usd"`
	Problem         *string                              `json:"problem"`

	Title  string `json:"title"` // what it is about, in its brief's words
	Branch string `json:"branch"`
	Owner  string `json:"owner,omitempty"`
	Base   string `json:"base,omitempty"`
	Behind int    `json:"behind"` // commits of the base that the run has not merged
	Landed bool   `json:"landed"`
	// Reverted is the commit that took the run out of its base again.
	Reverted string `json:"reverted,omitempty"`
	// Parent is the run that this one is stacked on, until that has landed or been closed.
	Parent    string `json:"parent,omitempty"`
	Estimated bool   `json:"estimated,omitempty"` // part of SpentUSD is an estimate
	OpenJobs  int    `json:"open_jobs"`
	Updated   string `json:"updated,omitempty"` // the time of its last job or decision
	// Under a subscription these two stand for SpentUSD and LimitUSD.
	JobsUsed int `json:"jobs_used,omitempty"`
	JobLimit int `json:"job_limit,omitempty"`
	// Action is what the engine would do next, and Why is its reason.
	Action next.Action `json:"action"`
	Why    string      `json:"why"`

	Items []Item `json:"-"`
}

// Task is a task at a glance.
type Task struct {
	ID     string           `json:"id"`
	Status state.TaskStatus `json:"status"`
	Rounds int              `json:"rounds"`
}

// Runs returns every run, sorted by slug. Callers must not change their maps or slices.
func (v *Viewer) Runs(ctx context.Context) ([]Run, error) {
	c := v.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	var opening sync.WaitGroup
	opening.Go(func() { c.open(v.store, v.policy(ctx)) })
	places, err := v.store.List(ctx)
	if opening.Wait(); err != nil {
		return nil, err
	}
	rows, bases := make([]*row, len(places)), &bases{store: v.store}
	group, loading := errgroup.WithContext(ctx)
	unknown := make(chan int, len(places))
	for i, place := range places {
		if rows[i] = c.Rows[place.Slug]; !rows[i].holds(ctx, place, bases) {
			c.dirty = true
			unknown <- i
		}
	}
	close(unknown)
	// Far more than there are cores, so that their reads share round trips.
	const loaders = 48
	for range min(loaders, len(unknown)) {
		group.Go(func() (err error) {
			for i := range unknown {
				if rows[i], err = v.loadRow(loading, places[i], bases); err != nil || loading.Err() != nil {
					return cmp.Or(err, loading.Err())
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.dirty = c.dirty || len(bases.calm) > 0 || len(c.Rows) != len(rows)
	c.Rows = make(map[string]*row, len(rows))
	today := next.DayUse{Day: next.Day(time.Now())}
	for i, r := range rows {
		c.Rows[places[i].Slug] = r
		today.Add(r.Today)
	}
	rows = slices.DeleteFunc(rows, func(r *row) bool { return r.Run == nil })
	c.dirty = measureLag(ctx, rows, bases) || c.dirty
	c.save(v.store)
	return v.finish(rows, today), nil
}

func (v *Viewer) loadRow(ctx context.Context, place record.Run, bases *bases) (*row, error) {
	r := &row{Commit: place.Commit, OnDefault: place.Landed, Kept: place.Kept}
	s, err := v.loader.Skim(ctx, place)
	// An extension's owner is in the chains, which a skim leaves out.
	if err == nil && s.Problem == "" && slices.ContainsFunc(s.OpenEscalations(), func(i int) bool { return s.State.Escalations[i].Rule == acceptance.RuleExtension }) {
		s, err = v.loader.Load(ctx, place)
	}
	switch {
	case errors.Is(err, snapshot.ErrNoState): // a sweep, which counts towards the day's limit
		r.Today = next.LastDay(v.store.Ledger(place))
	case err != nil:
		return nil, err
	default:
		v.fill(ctx, r, s, bases)
	}
	return r, nil
}

// policy is the manifest's, with the reader as the person who would make a move,
// and the errors that have stopped this machine's engine.
func (v *Viewer) policy(ctx context.Context) next.Policy {
	policy := next.PolicyOf(v.store.Manifest)
	policy.Person = v.Me(ctx).Person.Name
	policy.Stalls = stall.Causes(v.store.Repo)
	return policy
}

// Summary returns one run at a glance.
func (v *Viewer) Summary(ctx context.Context, s *snapshot.Snapshot) Run {
	r, bases := &row{Commit: s.Run.Commit}, &bases{store: v.store}
	v.fill(ctx, r, s, bases)
	measureLag(ctx, []*row{r}, bases)
	r.Run.Items = r.Items
	return *r.Run
}

func summarize(s *snapshot.Snapshot, step next.Step, policy next.Policy) *Run {
	run := &Run{
		Slug: s.Run.Slug, Branch: s.Run.Branch, Problem: optional(s.Problem), Action: step.Action, Why: step.Why,
		Gates: map[state.GateID]snapshot.GateStatus{}, Tasks: []Task{},
	}
	st := s.State
	if st == nil {
		return run
	}
	run.Profile, run.Phase, run.PausedReason = st.Profile, st.Phase, optional(st.PausedReason)
	run.OpenEscalations, run.SpentUSD, run.LimitUSD = len(s.OpenEscalations()), st.Budget.SpentUSD, st.Budget.LimitUSD
	run.Owner, run.Base, run.Landed = st.Owner, st.Base.Ref, s.Landed()
	if s.Revert != nil {
		run.Landed, run.Reverted = false, s.Revert.ID
	}
	if policy.Subscription {
		_, run.JobsUsed = next.Committed(st.Budget.Ledger, nil)
		run.JobLimit = cmp.Or(st.Budget.JobLimit, policy.JobLimit)
	}
	for _, gate := range s.Gates {
		run.Gates[gate.ID], run.Updated = gate.Status, max(run.Updated, st.Gates[gate.ID].At)
	}
	for _, task := range st.Tasks {
		run.Tasks = append(run.Tasks, Task{task.ID, task.Status, task.ReviewRounds})
	}
	for _, entry := range st.Budget.Ledger {
		run.Estimated, run.Updated = run.Estimated || entry.Estimated, max(run.Updated, entry.At)
		if next.Live(entry) {
			run.OpenJobs++
		}
	}
	for _, d := range s.Decisions {
		run.Updated = max(run.Updated, d.At)
	}
	return run
}
