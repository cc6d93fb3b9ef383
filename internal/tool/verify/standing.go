package verify

// This file holds a run's state, as it stands, to its decision log.

import (
	"fmt"
	"math"
	"slices"

	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

func (a *audit) checkGates() {
	for _, gate := range a.s.Gates {
		id, show := string(gate.ID), fmt.Sprintf("show %s %s", a.Slug, gate.ID)
		switch {
		case gate.Status == snapshot.Untrusted:
			a.report(lint.UntrustedDecision, record.StateFile, id, "%s is untrusted: %s", id, gate.Why).next(show)
		case gate.Status == snapshot.Stale && !a.codeUnknown:
			a.report(lint.StaleGate, record.StateFile, id, "%s is stale: %s", id, gate.Why).next(show)
		case gate.Decision != nil && a.s.State.Gates[gate.ID] != a.entryOf(gate.Decision):
			a.report(lint.UntrustedDecision, record.StateFile, id, "%s is not as %s decided it on line %d of %s", id, gate.Decision.By, gate.Decision.Number, record.LogFile)
		}
	}
}

// entryOf returns the gate's entry that a decision makes, with the digest that
// it has been bound to since.
func (a *audit) entryOf(d *snapshot.Decision) state.Gate {
	entry := state.Gate{Approved: d.Action == trust.Approve, By: d.By, At: d.At, Notes: d.Note, Burden: d.Burden, Packet: d.Packet}
	if entry.Approved {
		bound, _ := a.s.Bound(d.Gate)
		entry.Packet = bound.Digest()
	}
	return entry
}

func (a *audit) checkResolutions() {
	escalations := a.s.State.Escalations
	for i := range escalations {
		if _, doubt := a.s.Resolution(i); doubt != "" {
			a.report(lint.UntrustedDecision, record.StateFile, escalationMatter(i), "the resolution of escalation %d is untrusted: %s", i, doubt).next("inbox")
		}
	}
	if d := a.lastCounting(func(d snapshot.Decision) bool { return d.Index != nil && *d.Index >= len(escalations) }); d != nil {
		a.report(lint.RewrittenRecord, record.StateFile, "escalations", "%s resolved escalation %d, which is no longer there", d.By, *d.Index)
	}
}

func (a *audit) checkClosure() {
	st, d := a.s.State, a.s.Closing()
	switch {
	case st.Phase != state.PhaseClosed:
	case d == nil && a.s.Native():
		a.report(lint.UntrustedDecision, record.StateFile, closureMatter, "the run is closed, but by no decision that counts").next("reopen " + a.Slug)
	case d != nil && *st.Closure != state.Closure{As: d.As, By: d.By, At: d.At, Reason: d.Note}:
		a.report(lint.UntrustedDecision, record.StateFile, closureMatter, "the closure is not as %s decided it on line %d of %s", d.By, d.Number, record.LogFile)
	}
}

func (a *audit) checkBudget() {
	st, native := a.s.State, a.s.Native()
	if native && !sameLimits(st.Budget, a.s.Limits()) {
		a.report(lint.UntrustedDecision, record.StateFile, limitMatter, "the budget limit is not the last one that was decided")
	}
	if d := a.lastCounting(func(d snapshot.Decision) bool { return d.Ledger > len(st.Budget.Ledger) }); d != nil {
		a.report(lint.RewrittenRecord, record.StateFile, "ledger", "the ledger had %d entries when %s decided on line %d of %s, and has %d now",
			d.Ledger, d.By, d.Number, record.LogFile, len(st.Budget.Ledger))
	}
	if i := slices.IndexFunc(st.Budget.Ledger, func(e state.Entry) bool { return e.CostUSD != nil && *e.CostUSD < 0 }); i >= 0 {
		a.report(lint.LedgerSum, record.StateFile, "ledger", "ledger entry %d has a cost below zero", i)
	}
	// Gateline's oldest runs have a total and no ledger.
	const halfCent = 0.005
	if sum := st.LedgerSum(); math.Abs(sum-st.Budget.SpentUSD) > halfCent && (native || len(st.Budget.Ledger) > 0) {
		a.report(lint.LedgerSum, record.StateFile, "cost_spent_usd", "cost_spent_usd is %.2f, and the ledger adds up to %.2f", st.Budget.SpentUSD, sum).advisoryIf(!native)
	}
}

func sameLimits(a, b state.Budget) bool {
	return samePointee(a.LimitUSD, b.LimitUSD) && a.JobLimit == b.JobLimit
}

func samePointee[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }

// checkProgress checks that the run has come no further than its gates allow,
// and, where that matters, all the way.
func (a *audit) checkProgress() {
	st := a.s.State
	if what := overrun(st); what != "" {
		a.report(lint.SkippedGate, record.StateFile, "phase", "%s", what).next("resume " + a.Slug)
	}
	armed := a.lastCounting(func(d snapshot.Decision) bool { return d.Action == trust.Arm }) != nil
	if a.s.Native() && !armed && (len(st.Budget.Ledger) > 0 || !st.Staged() && st.Phase != state.PhaseClosed) {
		a.report(lint.SkippedGate, record.StateFile, "paused_reason", "the run has started, but nobody armed it")
	}
	if st.Phase != state.PhaseDone && (a.RequireDone || a.proposed) {
		a.report(lint.UnfinishedRun, record.StateFile, "phase", "the run is not done: its phase is %s", st.Phase).next("show " + a.Slug).advisoryIf(!a.RequireDone)
	}
}

// overrun says how a state's phase lies beyond a gate that is not approved, or returns "".
func overrun(st *state.State) string {
	if !st.ResumePhase().Before(st.Phase) {
		return ""
	}
	return fmt.Sprintf("the phase is %s although %s is not approved", st.Phase, st.Frontier())
}

func (a *audit) lastCounting(match func(snapshot.Decision) bool) *snapshot.Decision {
	return a.s.Last(func(d snapshot.Decision) bool { return d.Doubt == "" && match(d) })
}
