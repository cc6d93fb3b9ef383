package next

import (
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

// TaskEvent is something that happens to a task.
type TaskEvent struct {
	// Job is the ledger entry of a job on the task: open when the job starts, and
	// with its outcome when it ends. Started says that a model answered.
	Job     *state.Entry
	Started bool
	// Round is what a review came to.
	Round *agc.Response
	// ByHand says that a person has changed the task's code.
	ByHand bool
	// Escalation is a question that the engine raises about the task.
	Escalation *state.Escalation
}

// TaskStatus returns a task's status after an event. The engine sets a status
// in no other way.
func TaskStatus(task state.Task, unit *snapshot.Unit, event TaskEvent) state.TaskStatus {
	job, raised := event.Job, event.Escalation
	switch {
	case event.ByHand:
		return state.TaskInReview
	case raised != nil && raised.Rule == RuleFailed && raised.Role == state.Implementer:
		return state.TaskFailed
	case job == nil:
		return task.Status
	case event.Round != nil:
		return afterRound(unit, *event.Round)
	case job.Outcome == "" && job.Role == state.Implementer:
		return state.TaskDispatched
	case job.Outcome == "", job.Outcome == state.OutcomeLanded:
		return state.TaskInReview
	case job.Outcome == state.OutcomeUnchanged && unit.Chain.Approves(unit.Contract):
		return state.TaskReviewApproved
	case job.Outcome == state.OutcomeUnchanged:
		return state.TaskInReview
	case task.Status != state.TaskDispatched && task.Status != state.TaskInProgress:
		return task.Status
	case task.ReviewRounds == 0 && !event.Started:
		return state.TaskPending
	}
	return state.TaskInProgress
}

// afterRound keeps a task that waits only for a person in review, so that an
// answer which adds no work costs no builder.
func afterRound(unit *snapshot.Unit, round agc.Response) state.TaskStatus {
	with := *unit.Chain
	with.Rounds = append(slices.Clip(with.Rounds), round)
	switch {
	case !round.Verdict.Stops():
		return state.TaskReviewApproved
	case len(with.ForBuilder(with.Latest())) > 0:
		return state.TaskInProgress
	}
	return state.TaskInReview
}
