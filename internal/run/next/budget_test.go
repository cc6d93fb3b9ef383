package next_test

import (
	"testing"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/next"
)

var ledger = []state.Entry{
	{At: "2026-03-01T23:59:00.000Z", Role: state.Implementer, CostUSD: new(2.0)},
	{At: "2026-03-02T00:01:00.000Z", Role: state.Implementer, CostUSD: new(4.0)},
	{At: "2026-03-02T00:02:00.000Z", Role: state.Implementer, CostUSD: new(50.0), Failed: true},
	{At: "2026-03-02T00:03:00.000Z", Role: state.Implementer, CostUSD: new(0.0), Refused: true},
	{At: "2026-03-02T00:04:00.000Z", Role: state.Reviewer, CostUSD: new(9.0), Estimated: true},
	{At: "2026-03-02T00:05:00.000Z", Role: state.Implementer, Job: "a/006-implementer-x"},
}

func TestEstimatesAreLearntFromKnownCostsOnly(t *testing.T) {
	t.Parallel()
	elsewhere := map[state.Role]float64{state.Implementer: 7, state.Reviewer: 1.5}
	for role, want := range map[state.Role]float64{state.Implementer: 3, state.Reviewer: 1.5, state.Ops: 0.25} {
		if got := next.Estimate(ledger, role, elsewhere); got != want {
			t.Errorf("the estimate for %s is %v, want %v", role, got, want)
		}
	}
}

func TestADayCountsItsOwnJobsAndThoseStillRunning(t *testing.T) {
	t.Parallel()
	use := next.LastDay(ledger)
	if want := (next.DayUse{Day: "2026-03-02", USD: 4 + 50 + 9 + 4, Jobs: 4}); use != want {
		t.Fatalf("got %+v, want %+v", use, want)
	}
	use.Add(next.DayUse{Day: "2026-03-01", USD: 1000, Jobs: 1000})
	for _, c := range []struct {
		m       manifest.Manifest
		forbids bool
	}{
		{manifest.Manifest{}, false},
		{manifest.Manifest{DailyBudgetUSD: 68}, false},
		{manifest.Manifest{DailyBudgetUSD: 67.5}, true},
		{manifest.Manifest{DailyBudgetUSD: 1, Billing: manifest.Subscription}, false},
		{manifest.Manifest{DailyJobs: 5}, false},
		{manifest.Manifest{DailyJobs: 4}, true},
	} {
		if why := use.Forbids(&c.m, 1); (why != "") != c.forbids {
			t.Errorf("with limits of $%v and %d jobs, a job of $1 gets %q", c.m.DailyBudgetUSD, c.m.DailyJobs, why)
		}
	}
}
