package engine

import (
	"context"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
)

// Errands lends an engine's settings, job service and observer to work that
// belongs to no run. It needs no claim on the repository, so such work can go on
// beside another engine. The caller keeps the record.
type Errands struct{ engine *Engine }

// Errands returns the engine's way to run jobs outside runs.
func (e *Engine) Errands() Errands { return Errands{e} }

// Store returns the store, with the settings as the engine last read them.
func (x Errands) Store() *record.Store { return x.engine.store() }

// Draining reports whether new jobs are no longer wanted.
func (x Errands) Draining() bool { return x.engine.Draining() }

// Drained is closed once new jobs are no longer wanted.
func (x Errands) Drained() <-chan struct{} { return x.engine.drain }

// Observe tells the engine's observer of an event.
func (x Errands) Observe(event Event) { x.engine.observe(event) }

// Errand is a job whose ledger entry is to be recorded before it starts.
type Errand struct {
	Entry state.Entry
	Route manifest.Route
}

// Prepare makes the nth job of a place, if it can run on this machine.
func (x Errands) Prepare(ctx context.Context, slug string, n int, role state.Role) (Errand, error) {
	route, err := x.Store().Manifest.Route(role, x.engine.opts.Runner)
	if err != nil {
		return Errand{}, err
	}
	return Errand{x.engine.newEntry(slug, n, role, route), route}, x.engine.preflight(ctx)
}

// Start starts a job on the commit that recorded it. Artifact is the path of
// the file that it owes, and a maxUSD of zero is no limit.
func (x Errands) Start(ctx context.Context, place record.Run, errand Errand, brief, artifact string, maxUSD float64) error {
	entry := errand.Entry
	spec := x.engine.agentSpec(place, entry, errand.Route, brief, artifact)
	spec.Agent.MaxUSD = maxUSD
	if err := x.engine.jobs.Start(ctx, spec); err != nil {
		return err
	}
	x.Observe(Event{Kind: JobStarted, Slug: place.Slug, Job: entry.Job, Entry: entry})
	return nil
}

// Foreign reports whether an open job is another engine's, which this one can
// neither wait for nor declare lost.
func (x Errands) Foreign(entry state.Entry) bool {
	return entry.Engine != x.engine.id && !x.engine.opts.Adopt
}

// Wait returns a job's result, also after a crash. Lost says that it has none.
// When ctx ends, so does the job.
func (x Errands) Wait(ctx context.Context, id string) (result job.Result, lost bool, err error) {
	return x.engine.wait(ctx, id)
}
