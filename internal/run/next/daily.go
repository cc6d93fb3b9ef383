package next

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/text/words"
)

// DayUse is what was started on one day, UTC. The daily limit is the one rule
// that reads a clock, and it only ever delays a job.
type DayUse struct {
	Day  string
	USD  float64
	Jobs int
}

// Day names the day of a time.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// LastDay returns the use on the day of a ledger's last entry.
func LastDay(ledger []state.Entry) DayUse {
	if len(ledger) == 0 {
		return DayUse{}
	}
	day, _, _ := strings.Cut(ledger[len(ledger)-1].At, "T")
	use := DayUse{Day: day}
	that := slices.DeleteFunc(slices.Clone(ledger), func(e state.Entry) bool { return !strings.HasPrefix(e.At, day) })
	use.USD, use.Jobs = Committed(that, MeanCosts(ledger))
	return use
}

// Add counts another use, if it is of the same day.
func (u *DayUse) Add(other DayUse) {
	if other.Day == u.Day {
		u.USD, u.Jobs = u.USD+other.USD, u.Jobs+other.Jobs
	}
}

// HasDailyLimit reports whether a manifest limits all runs together.
func HasDailyLimit(m *manifest.Manifest) bool { return m.DailyJobs > 0 || m.DailyBudgetUSD > 0 }

// Forbids says why one more job does not fit in the day, or returns "".
func (u DayUse) Forbids(m *manifest.Manifest, estimateUSD float64) string {
	const advice = "; it goes on after midnight UTC, or once %s in stile.yaml is raised"
	switch {
	case m.DailyJobs > 0 && u.Jobs >= m.DailyJobs:
		return fmt.Sprintf("today's limit of %s is reached"+advice, words.Count(m.DailyJobs, "job"), "daily_jobs")
	case m.Billing != manifest.Subscription && m.DailyBudgetUSD > 0 && u.USD+estimateUSD > m.DailyBudgetUSD:
		return fmt.Sprintf("the next job would pass the daily limit ($%.2f of $%s used)"+advice, u.USD, dollars(m.DailyBudgetUSD), "daily_budget_usd")
	}
	return ""
}
