package sweep

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
)

// overLimit says why the sweep's own limit has no room for another job, or returns "".
func (t *turn) overLimit() string {
	const halfCent = 0.005
	spent, _ := next.Committed(t.Ledger, t.learnt)
	if t.store.Manifest.Billing == manifest.Subscription || t.LimitUSD == nil || spent+t.estimate() <= *t.LimitUSD+halfCent {
		return ""
	}
	return fmt.Sprintf("the %s's next job is expected to cost $%.2f, and $%.2f of the limit of $%.2f is left",
		t.Role, t.estimate(), max(*t.LimitUSD-spent, 0), *t.LimitUSD)
}

// allowance returns the most that the next job may spend. Zero is no limit.
func (t *turn) allowance(today next.DayUse) float64 {
	usd := leftToday(t.store.Manifest, today)
	if t.LimitUSD != nil {
		spent, _ := next.Committed(t.Ledger, t.learnt)
		usd = min(usd, *t.LimitUSD-spent)
	}
	if math.IsInf(usd, 1) || t.store.Manifest.Billing == manifest.Subscription {
		return 0
	}
	return max(usd, 0.01)
}

// leftToday returns what remains of the daily limit, which may be infinite.
func leftToday(m *manifest.Manifest, today next.DayUse) float64 {
	if m.DailyBudgetUSD == 0 {
		return math.Inf(1)
	}
	return max(m.DailyBudgetUSD-today.USD, 0)
}

// usedToday sums what runs and sweeps have started since midnight UTC.
func usedToday(ctx context.Context, store *record.Store) (next.DayUse, error) {
	total := next.DayUse{Day: next.Day(time.Now())}
	if !next.HasDailyLimit(store.Manifest) {
		return total, nil
	}
	places, err := store.List(ctx)
	for _, place := range places {
		total.Add(next.LastDay(store.Ledger(place)))
	}
	return total, err
}
