package engine

import (
	"context"
	"time"

	"github.com/stile/stile/internal/run/next"
)

// dayLedger is the last day's use of a run at one commit.
type dayLedger struct {
	commit string
	use    next.DayUse
}

// usedToday sums what all runs have started since midnight UTC.
func (l *loop) usedToday(ctx context.Context) (next.DayUse, error) {
	store := l.store()
	total := next.DayUse{Day: next.Day(time.Now())}
	if !next.HasDailyLimit(store.Manifest) {
		return total, nil
	}
	runs, err := store.List(ctx)
	if err != nil {
		return total, err
	}
	for _, run := range runs {
		known := l.ledgers[run.Slug]
		if known.commit != run.Commit {
			known = dayLedger{run.Commit, next.LastDay(store.Ledger(run))}
			l.ledgers[run.Slug] = known
		}
		total.Add(known.use)
	}
	return total, nil
}
