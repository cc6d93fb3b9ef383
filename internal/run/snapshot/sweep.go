package snapshot

import (
	"context"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
)

// LoadSweep loads a sweep as a run that has a ledger and one document, and no
// task or decision, so that the engine runs its jobs as it runs any others. The
// record need not have been written to the place yet.
func (l *Loader) LoadSweep(ctx context.Context, place record.Run, sweep *state.Sweep) (*Snapshot, error) {
	s := &Snapshot{Run: place, Files: map[string]git.Entry{}, Sweep: sweep}
	s.State = &state.State{Run: place.Slug, Budget: state.Budget{LimitUSD: sweep.LimitUSD, Ledger: sweep.Ledger}}
	later, err := l.listRun(s)
	if err == nil {
		err = l.list(s, later)
	}
	if err == nil {
		err = l.loadGates(ctx, s)
	}
	if err == nil {
		err = l.readDocuments(ctx, s)
	}
	return s, err
}
