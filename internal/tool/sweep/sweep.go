// Package sweep does the work that belongs to no run: the historian's sweep of
// the documentation, the integrator's study of a repository, and both the
// historian and repair on a schedule.
//
// A sweep is one role on a branch of its own, recorded in sweep.yaml. It has no
// state.yaml, so it never reaches the inbox, and merging it is the approval. As
// with a run, each step follows from the branch alone, so a sweep that crashed
// is taken up where it stopped.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
)

// maxRaces bounds the writes that are made again because the branch had moved.
// A branch that has diverged from the remote's loses every one.
const maxRaces = 5

// Sweeper runs the sweeps of one repository.
type Sweeper struct{ errands engine.Errands }

// New returns a sweeper that works with an engine's settings and jobs, and
// stops as it does. The engine need not be running.
func New(e *engine.Engine) *Sweeper { return &Sweeper{e.Errands()} }

// Request asks for a sweep.
type Request struct {
	Role state.Role // the historian or the integrator
	// LimitUSD, unless nil, replaces the manifest's limit on its cost.
	LimitUSD *float64
}

// Sweep is a sweep and the place that holds it.
type Sweep struct {
	*state.Sweep
	Place record.Run
}

// Artifact returns the path of the file that the sweep's role owes.
func (s Sweep) Artifact() string {
	if s.Role == state.Integrator {
		return s.Place.Path(template.IntegrationProfile)
	}
	return s.Place.Path(template.DocsDelta)
}

// awaitsMerge reports whether the sweep is finished and a person has yet to take or drop it.
func (s Sweep) awaitsMerge() bool {
	return !s.Place.Landed && (s.Result == state.SweepReady || s.Result == state.SweepEscalated)
}

// Outcome is where a request has left things.
type Outcome struct {
	Sweep
	// Earlier says that nothing was done, because Sweep has yet to be merged.
	Earlier bool
	// Held says why Sweep is unfinished. The same request takes it up again.
	Held string
}

// Run finishes the role's unfinished sweep, or else makes a new one. When ctx
// ends the job does too, and is recorded.
func (w *Sweeper) Run(ctx context.Context, req Request) (Outcome, error) {
	return w.run(ctx, req.Role, req.LimitUSD, func(past) (string, bool) { return "", true })
}

// run is [Sweeper.Run] for a caller that decides whether a new sweep is wanted,
// and on what schedule. If none is, the outcome is empty.
func (w *Sweeper) run(ctx context.Context, role state.Role, limitUSD *float64, wanted func(past) (every string, ok bool)) (Outcome, error) {
	release, err := w.lock(ctx, role)
	if err != nil {
		return Outcome{}, err
	}
	defer release()
	// What has been started must be recorded, even once ctx has ended.
	writing := context.WithoutCancel(ctx)
	for current, races := "", 0; ; {
		store := w.errands.Store()
		all, err := readPast(writing, store, role)
		if err != nil {
			return Outcome{}, err
		}
		s, found := all.current(current)
		switch {
		case !found && current != "":
			return Outcome{}, fault.Refusedf("the branch of %s was deleted while it worked", current)
		case found && s.Result == "" && s.Place.Landed:
			return Outcome{}, fault.Refusedf("%s was merged before it had finished, so it goes no further", s.Slug)
		case found && s.Result != "":
			return Outcome{Sweep: s, Earlier: current == ""}, nil
		case !found:
			every, ok := wanted(all)
			if !ok {
				return Outcome{}, nil
			}
			if s, err = all.begin(store, every); err != nil {
				return Outcome{}, err
			}
		}
		if limitUSD != nil {
			s.LimitUSD = limitUSD
		}
		t := &turn{errands: w.errands, store: store, Sweep: s, learnt: all.meanCosts()}
		held, err := t.take(ctx, writing)
		switch {
		case errors.Is(err, record.ErrMoved) && races < maxRaces:
			races++
		case err != nil || held != "":
			return Outcome{Sweep: t.Sweep, Held: held}, err
		default:
			current = s.Slug
		}
	}
}

// lock keeps two processes from paying for one sweep. The system drops it when
// the process dies.
func (w *Sweeper) lock(ctx context.Context, role state.Role) (release func(), err error) {
	dir := w.errands.Store().Repo.StileDir()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(dir, string(role)+".lock"))
	// A schedule holds the lock for a moment to see whether it is due.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	switch held, err := file.TryLockContext(patience, 20*time.Millisecond); {
	case held:
		return func() { file.Close() }, nil
	case patience.Err() == nil:
		return nil, fmt.Errorf("lock the %s: %w", role, err)
	}
	return nil, fault.Refusedf("the %s is %w", role, errBusy)
}

var errBusy = errors.New("already at work in this repository")
