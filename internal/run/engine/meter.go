package engine

import (
	"cmp"
	"math"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/next"
)

// mendShare is the part of its role's estimate that is charged for a rewording
// whose cost is not known.
const mendShare = 0.1

func (l *recording) meter() {
	budget := &l.change.State.Budget
	estimate := next.Estimate(budget.Ledger, l.entry.Role, nil)
	if l.entry.Cause == next.CauseStyle {
		estimate *= mendShare
	}
	closeEntry(l.entry, l.result, l.store().Manifest, estimate)
	budget.SpentUSD = l.change.State.LedgerSum()
}

// closeEntry closes a ledger entry whose outcome is set. The cost is the runner's own
// figure, else tokens at the model's price, else the estimate, marked as one. A
// job that never started costs nothing.
func closeEntry(entry *state.Entry, result job.Result, m *manifest.Manifest, estimateUSD float64) {
	usage := result.Usage
	price, priced := m.Price(entry.Model)
	if entry.Model = cmp.Or(result.Model, entry.Model); !priced {
		price, priced = m.Price(entry.Model)
	}
	entry.Session = result.Session
	if result.Attempts > 1 {
		entry.Attempts = result.Attempts
	}
	if usage.Known {
		entry.TokensIn, entry.TokensOut, entry.TokensCached = &usage.TokensIn, &usage.TokensOut, usage.TokensCached
	}
	var usd float64
	switch {
	case usage.CostUSD != nil:
		usd = *usage.CostUSD
	case usage.Known && priced:
		usd = price.Cost(usage.TokensIn, usage.TokensCached, usage.TokensOut)
	case result.Started:
		usd, entry.Estimated = estimateUSD, true
	}
	entry.CostUSD = new(math.Round(usd*1e6) / 1e6)
	entry.Refused = !result.Started && usd == 0 && result.Status != job.OK
	entry.Failed = !entry.Refused && (entry.Outcome == state.OutcomeFailed || entry.Outcome == state.OutcomeEmpty || entry.Outcome == state.OutcomeLost)
}

// closeForeign closes, at their estimate, the entries that Gateline's engine
// left open. Their jobs cannot be waited for, and are about to be done again.
func closeForeign(st *state.State) {
	for i, entry := range st.Budget.Ledger {
		if entry.Open() && !next.Live(entry) {
			entry.CostUSD, entry.Estimated, entry.Failed = new(next.Estimate(st.Budget.Ledger, entry.Role, nil)), true, true
			st.Budget.Ledger[i] = entry
			st.Budget.SpentUSD = st.LedgerSum()
		}
	}
}
