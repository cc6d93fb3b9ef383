package next

import (
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

// CauseStyle takes the place of [CauseBounce] when the engine finds that
// rewording a few passages is all that a job has to do.
const CauseStyle Cause = "style"

// Bounces reports whether a job with this cause mends a malformed artifact.
func Bounces(cause Cause) bool { return cause == CauseBounce || cause == CauseStyle }

// toMend returns a builder's findings. The last checks count only while they
// speak of the work that it will find, and of the task as it now is.
func toMend(task state.Task, unit *snapshot.Unit, continues bool) []agc.Finding {
	done := unit.Report()
	if continues && task.Basis == unit.Basis {
		done = unit.Chain.LastDone()
	}
	return unit.Chain.ToMend(unit.Contract, done)
}

// bouncedReview returns the job whose report is still to be mended, or nil. A job
// that was to mend it and did not finish leaves that paid report standing.
func (r *run) bouncedReview(task string) *state.Entry {
	for i, e := range slices.Backward(r.State.Budget.Ledger) {
		switch {
		case e.Task != task:
		case e.Role == state.Reviewer && e.Outcome == state.OutcomeBounced:
			return &r.State.Budget.Ledger[i]
		case e.Role != state.Reviewer || good(e) || e.Outcome == state.OutcomeEscalated:
			return nil
		}
	}
	return nil
}
