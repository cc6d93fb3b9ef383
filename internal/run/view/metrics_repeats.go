package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
)

// Repeat sums up the jobs that were done again for one cause.
type Repeat struct {
	Cause   string  `json:"cause"`
	Jobs    int     `json:"jobs"`
	CostUSD float64 `json:"cost_usd"`
	Share   float64 `json:"share"` // of all that was spent, from 0 to 1
}

// Percent writes the share as [Percent] would.
func (r Repeat) Percent() string { return sharePercent(r.Share) }

// RepeatPercent writes the share of the spend that went on repeats.
func (m Metrics) RepeatPercent() string { return sharePercent(m.RepeatShare) }

// shareUnits is how finely a share is kept, so that no error of a float's shows in it.
const shareUnits = 10_000

func sharePercent(share float64) string {
	return Percent(int(math.Round(share*shareUnits)), shareUnits)
}

// unrecorded is the cause of a repeat of which the ledger says nothing, as Gateline's does.
const unrecorded = "unrecorded"

// interrupted reports whether a job was ended by the machine or by a person, and
// so says nothing of its role's work.
func interrupted(outcome state.Outcome) bool {
	return slices.Contains([]state.Outcome{state.OutcomeHostFault, state.OutcomeLost, state.OutcomeCancelled, state.OutcomeSetupFailed, state.OutcomeConflict}, outcome)
}

func wellEnded(e state.Entry) bool {
	return !e.Failed && (e.Outcome == "" || e.Outcome == state.OutcomeLanded || e.Outcome == state.OutcomeUnchanged)
}

// addRepeats gives each repeat of a ledger its cause, and counts the first tries.
//
// An interrupted job is itself the waste, and the next one takes its place. Any
// other repeat's cause is how the role's last job on that task ended, if badly,
// and else what the ledger says. A judge who only follows another role's repeat
// has that repeat's cause, and still counts as right at the first try.
func (t *tally) addRepeats(ledger []state.Entry) {
	last, firstTry := map[state.Job]state.Entry{}, map[state.Job]bool{}
	following := map[string]string{} // by task, and "" for any: the cause of the latest repeat
	for _, e := range ledger {
		if interrupted(e.Outcome) {
			t.addRepeat(string(e.Outcome), e)
			continue
		}
		unit := state.Job{Role: e.Role, Task: e.Task}
		before, again := last[unit]
		last[unit] = e
		if !again {
			if !e.Open() {
				firstTry[unit] = wellEnded(e)
			}
			continue
		}
		cause, blamed := e.Cause, e.Cause != next.CauseUpdate && e.Cause != next.CauseRebuild
		switch {
		case next.Bounces(cause):
		case before.Outcome == state.OutcomeBounced:
			cause = next.CauseBounce
		case !wellEnded(before):
			cause = string(cmp.Or(before.Outcome, state.OutcomeFailed))
		case cause == "":
			cause, blamed = cmp.Or(following[e.Task], unrecorded), following[e.Task] == ""
		}
		t.addRepeat(cause, e)
		following[e.Task], following[""] = cause, cause
		firstTry[unit] = firstTry[unit] && !blamed && wellEnded(e)
	}
	for unit, first := range firstTry {
		role := t.role(unit.Role)
		role.Tried++
		if first {
			role.FirstTries++
		}
	}
}

func (t *tally) addRepeat(cause string, e state.Entry) {
	if t.repeats[cause] == nil {
		t.repeats[cause] = &Repeat{Cause: cause}
	}
	t.repeats[cause].Jobs++
	if e.CostUSD != nil {
		t.repeats[cause].CostUSD += *e.CostUSD
	}
}

// repeatShares returns the repeats as parts of all that was spent, and their sum.
func (t *tally) repeatShares(spentUSD float64) (repeats []Repeat, share float64) {
	part := func(usd float64) float64 {
		if spentUSD <= 0 {
			return 0
		}
		return math.Round(usd/spentUSD*shareUnits) / shareUnits
	}
	repeats = []Repeat{}
	usd := 0.0
	for _, r := range t.repeats {
		usd += r.CostUSD
		repeats = append(repeats, Repeat{r.Cause, r.Jobs, cents(r.CostUSD), part(r.CostUSD)})
	}
	slices.SortFunc(repeats, func(a, b Repeat) int { return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD), cmp.Compare(a.Cause, b.Cause)) })
	return repeats, part(usd)
}
