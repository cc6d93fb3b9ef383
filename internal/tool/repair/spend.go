package repair

import (
	"context"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/next"
)

// today returns what runs, sweeps and repairs have used of the daily limit.
func (r *Repairer) today(ctx context.Context) (next.DayUse, error) {
	return new(engine.DayMeter).Used(ctx, r.Store)
}

// overDaily says why a job does not fit in the day, or returns "".
func (r *Repairer) overDaily(today next.DayUse, job Job) string {
	m := *r.Manifest
	m.Billing = "" // a provider charges by the token, even where agents have a subscription
	return today.Forbids(&m, job.EstimatedCostUSD)
}

// reserve charges the day with the most that a call can cost, so that a crash
// cannot hide it. The function that it returns corrects the charge to the attempt's outcome.
func (a *attempt) reserve(ctx context.Context, job Job) (correct func() error, err error) {
	// Runs may have spent while the tests ran.
	today, err := a.today(ctx)
	if err != nil {
		return nil, err
	}
	if why := a.overDaily(today, job); why != "" {
		return nil, fault.Refusedf("%s", why)
	}
	correct = func() error {
		change := next.DayUse{Day: today.Day}
		switch {
		case today.Day != next.Day(time.Now()):
			return nil // that day is over
		case a.Usage != nil:
			change.USD = a.Usage.CostUSD - job.EstimatedCostUSD
		case !a.consumed():
			change.USD, change.Jobs = -job.EstimatedCostUSD, -1
		}
		return engine.ChargeRepair(a.Repo, change)
	}
	return correct, engine.ChargeRepair(a.Repo, next.DayUse{Day: today.Day, USD: job.EstimatedCostUSD, Jobs: 1})
}
