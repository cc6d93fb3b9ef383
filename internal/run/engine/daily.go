package engine

import (
	"context"
	"time"

	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
)

// DayMeter sums what has been started since midnight UTC. It reads a ledger again
// only once its branch has moved. The zero value is ready for use.
type DayMeter struct{ byPlace map[record.Run]next.DayUse }

// Used returns the day's use by all runs, sweeps and repairs.
func (m *DayMeter) Used(ctx context.Context, store *record.Store) (next.DayUse, error) {
	total := next.DayUse{Day: next.Day(time.Now())}
	if !next.HasDailyLimit(store.Manifest) {
		return total, nil
	}
	repairs, err := repairUse(store.Repo)
	if err != nil {
		return total, err
	}
	total.Add(repairs)
	places, err := store.List(ctx)
	known := m.byPlace
	m.byPlace = make(map[record.Run]next.DayUse, len(places))
	for _, place := range places {
		use, ok := known[place]
		if !ok {
			use = next.LastDay(store.Ledger(place))
		}
		m.byPlace[place] = use
		total.Add(use)
	}
	return total, err
}
