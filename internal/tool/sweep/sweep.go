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
	"cmp"
	"context"
	"errors"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
)

// Sweeper runs the sweeps of one repository.
type Sweeper struct{ engine *engine.Engine }

// New returns a sweeper that works with an engine's settings and jobs, and
// stops as it does. The engine need not be running.
func New(e *engine.Engine) *Sweeper { return &Sweeper{e} }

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
func (s Sweep) Artifact() string { return s.Place.Path(s.Role.Part().Owes) }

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
	store := w.engine.Store()
	// Two processes must not pay for one sweep.
	release, err := engine.Lock(ctx, store.Repo, string(role))
	if errors.Is(err, engine.ErrLocked) {
		err = fault.Refusedf("the %s is %w", role, errBusy)
	}
	if err != nil {
		return Outcome{}, err
	}
	defer release()
	all, err := readPast(ctx, store, role)
	if err != nil {
		return Outcome{}, err
	}
	s, found := all.current()
	if found && s.Result != "" {
		return Outcome{Sweep: s, Earlier: true}, nil
	}
	if !found {
		every, ok := wanted(all)
		if !ok {
			return Outcome{}, nil
		}
		if s, err = all.begin(store, every); err != nil {
			return Outcome{}, err
		}
	}
	s.LimitUSD = cmp.Or(limitUSD, s.LimitUSD)
	work := &engine.Sweep{Sweep: s.Sweep, Place: s.Place, Learnt: all.meanCosts()}
	if role == state.Historian {
		work.Covers, work.Scope = isDocumentation, []string{documentationScope}
	} else {
		work.Mend = mendProfile
	}
	held, err := w.engine.Sweep(ctx, work)
	if work.Every != "" && len(work.Ledger) > 0 {
		stamp(store, string(role))
	}
	return Outcome{Sweep: Sweep{work.Sweep, work.Place}, Held: held}, err
}

var errBusy = errors.New("already at work in this repository")
