// Package engine carries out what [next.Derive] decides: it dispatches jobs,
// checks what they give back, and records it. It keeps no state of its own that
// matters, so it can be killed at any point and started again. It has no way to
// write a gate or a closure.
package engine

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// Options configure an engine. The zero value of each is a sound default.
type Options struct {
	// Runner takes every role, whatever the manifest says.
	Runner string
	// Owner is the address of the person whose runs are driven when none is
	// named. All widens that to everyone's.
	Owner string
	All   bool
	// Adopt takes over the open jobs of another clone's engine.
	Adopt bool
	// Name tells this engine from another kind in the same clone, whose jobs it
	// cannot wait for.
	Name string
	// Slots is how many jobs may run at once; zero takes the manifest's figure.
	Slots int
	// Observe is told what happens, from any goroutine.
	Observe func(Event)
}

// Engine drives the runs of one repository.
type Engine struct {
	jobs   job.Service
	opts   Options
	id     string
	loader atomic.Pointer[snapshot.Loader]
	handed sync.Map // the runner, by slug, of each run that another command has handed over

	// sweep is set in the engine that [Engine.Sweep] makes for one sweep.
	sweep  *Sweep
	queues queues
	// lostRaces counts the writes in a row that found their branch moved.
	lostRaces atomic.Int64

	drain     chan struct{}
	drainOnce sync.Once
}

// New returns an engine that runs its jobs through a service.
func New(store *record.Store, jobs job.Service, opts Options) *Engine {
	// The name outlives the process, so that a restart knows its own jobs.
	host, _ := os.Hostname()
	id := fmt.Sprintf("%s:%s", host, short(record.Digest(store.Repo.CommonDir), 8))
	if opts.Name != "" {
		id += ":" + opts.Name
	}
	e := &Engine{jobs: jobs, opts: opts, id: id, drain: make(chan struct{})}
	e.loader.Store(snapshot.NewLoader(store))
	return e
}

// Drain lets running jobs finish and land, and starts no more. To end them as
// well, cancel the context of [Engine.Run] or [Engine.Serve].
func (e *Engine) Drain() { e.drainOnce.Do(func() { close(e.drain) }) }

// Drained is closed by [Engine.Drain].
func (e *Engine) Drained() <-chan struct{} { return e.drain }

// Draining reports whether [Engine.Drain] has been called.
func (e *Engine) Draining() bool {
	select {
	case <-e.drain:
		return true
	default:
		return false
	}
}

// Outcome is where a run stands when the engine leaves it.
type Outcome struct {
	Slug  string
	State *state.State // nil if it is malformed or could not be loaded
	Step  next.Step
	Moved bool // the run has changed since the engine first saw it
	// Held says why the step was not taken, where that is no error.
	Held string
	Err  error
}

// Event is one thing that an engine did.
type Event struct {
	Kind EventKind
	Slug string
	Job  string // its id
	// Entry is the job's ledger entry, for JobStarted and JobEnded.
	Entry state.Entry
	Text  string
}

// EventKind sorts events.
type EventKind int

// The kinds of event.
const (
	Noted      EventKind = iota // bookkeeping, or the result of checks
	JobStarted                  // Text says why
	JobEnded
	Resting // the run needs a person, or is over
	Stalled // the run cannot go on for now; Text says why
)

func (e *Engine) observe(event Event) {
	if e.opts.Observe != nil {
		e.opts.Observe(event)
	}
}

// Store returns the store, with the settings as the engine last read them.
func (e *Engine) Store() *record.Store { return e.store() }

// Observe tells the engine's observer of something that was done beside it.
func (e *Engine) Observe(event Event) { e.observe(event) }

func (e *Engine) store() *record.Store { return e.loader.Load().Store }

func (e *Engine) load(ctx context.Context, slug string) (*snapshot.Snapshot, error) {
	if e.sweep != nil {
		return e.loadSweep(ctx)
	}
	return e.loader.Load().Find(ctx, slug)
}

// refresh fetches, if runs are shared, and reads the settings again.
func (e *Engine) refresh(ctx context.Context) error {
	if err := e.store().Sync(ctx); err != nil {
		return err
	}
	return e.reload(ctx)
}

func (e *Engine) reload(ctx context.Context) error {
	store, err := e.store().Reload(ctx)
	if err == nil {
		e.loader.Store(snapshot.NewLoader(store))
	}
	return err
}

// short returns the first hex digits of a digest.
func short(digest string, n int) string { return digest[len("sha256:"):][:n] }
