package next

import (
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
)

// implement takes every task through building and review, then has the whole
// checked and verified, and offers G2.
func (r *run) implement(gate *snapshot.Gate) Step {
	if len(r.TaskIDs()) == 0 && (len(r.State.Tasks) == 0 || r.Native()) {
		return r.defect(RulePlan, "the run has no work item — re-plan, or add one", r.replan())
	}
	if tasks, updates := r.reconcile(); len(updates) > 0 {
		return Step{Action: Advance, Tasks: tasks, Updates: updates, Why: "the task list must follow the work items"}
	}
	if r.State.Code != "" && r.State.Code != r.Code {
		// A verdict that is on its way was given without those commits.
		if r.busy() {
			return wait()
		}
		return Step{Action: Notice, Why: "the branch has commits that the engine did not make"}
	}
	var escalations []state.Escalation
	var wants []want
	for _, task := range r.State.Tasks {
		if !task.Status.Known() {
			return r.defect(RulePlan, fmt.Sprintf("task %s has the unknown status %q — mend state.yaml", task.ID, task.Status), checkout)
		}
		w := r.want(task)
		if w.broken != "" {
			return r.defect(RulePlan, fmt.Sprintf("task %s %s", task.ID, w.broken), r.replan())
		}
		escalations, wants = append(escalations, w.escalations...), append(wants, w)
	}
	if len(escalations) > 0 {
		return escalate(escalations...)
	}
	if !slices.ContainsFunc(wants, func(w want) bool { return !w.complete }) {
		return r.conclude(gate)
	}
	step := r.schedule(wants)
	if step.Action != Work {
		return step
	}
	if r.State.Code == "" {
		return Step{Action: Notice, Why: "the engine starts to follow the run's code"}
	}
	if first := r.baseline(); first != nil {
		first.Then = r.afford(step).Jobs
		return *first
	}
	return step
}

func (r *run) replan() Move {
	if r.State.Profile == state.Patch {
		return checkout
	}
	return Move{Action: MoveRevise, To: state.PhasePlan, Note: "mend the work items"}
}

// reconcile returns the task list that matches the work items, and what had to change.
func (r *run) reconcile() (tasks []state.Task, updates []state.Update) {
	var seeded []string
	for _, task := range r.State.Tasks {
		unit := r.Units[task.ID]
		switch {
		case unit == nil && r.Native() && !r.running(state.Implementer, task.ID) && !r.running(state.Reviewer, task.ID):
			updates = append(updates, state.Update{Task: task.ID, Status: "dropped"})
			continue
		case unit != nil && r.inherited(task, unit) != task:
			task = r.inherited(task, unit)
			updates = append(updates, state.Update{Task: task.ID, Status: task.Status})
		}
		tasks = append(tasks, task)
	}
	for _, id := range r.TaskIDs() {
		if r.State.Task(id) == nil {
			tasks, seeded = append(tasks, state.Task{ID: id, Status: state.TaskPending}), append(seeded, id)
		}
	}
	if len(seeded) > 0 {
		updates = append(updates, state.Update{Seeded: seeded})
	}
	return tasks, updates
}

// inherited reads a verdict that Gateline's reviewer wrote and its engine had
// yet to record. In a run of Stile's, only a stored round moves a task.
func (r *run) inherited(task state.Task, unit *snapshot.Unit) state.Task {
	if r.Native() || r.State.Code != "" || task.Status != state.TaskInReview || unit.Review == nil || len(unit.Review.Rounds) == 0 {
		return task
	}
	rounds := unit.Review.Rounds
	switch {
	case rounds[len(rounds)-1].Verdict == artifact.Approve && len(rounds) >= task.ReviewRounds:
		task.Status = state.TaskReviewApproved
	case len(rounds) > task.ReviewRounds:
		task.Status = state.TaskInProgress
	}
	task.ReviewRounds = max(task.ReviewRounds, len(rounds))
	return task
}

// conclude follows the last task: the checks on the whole, then the verifier.
func (r *run) conclude(gate *snapshot.Gate) Step {
	if r.busy() {
		return wait()
	}
	if whole := r.Units[acceptance.RunUnit].Report(); whole != nil {
		if step := r.clash(whole); step != nil {
			return *step
		}
	} else if r.State.Code != "" {
		if first := r.baseline(); first != nil {
			return *first
		}
		return Step{Action: Work, Checks: []Check{{Unit: acceptance.RunUnit}}, Why: "the checks have not run on the whole change"}
	}
	if r.State.Profile.Stage(gate.ID).Has(state.Verifier) {
		due := !r.Has(snapshot.VerificationFile) || r.reviewedSince(r.lastGood(state.Verifier, ""))
		if step := r.producer(gate, state.Verifier, snapshot.VerificationFile, due, r.Blocking(snapshot.VerificationFile)); step != nil {
			if step.Action == Work && r.State.Code == "" {
				return Step{Action: Notice, Why: "the engine starts to follow the run's code", Items: step.Items}
			}
			return *step
		}
	}
	return r.offer(gate)
}

// reviewedSince reports whether new work was reviewed after a ledger entry. The
// resolution of a merge is not new work.
func (r *run) reviewedSince(index int) bool {
	return slices.ContainsFunc(r.State.Budget.Ledger[index+1:], func(e state.Entry) bool {
		return e.Role == state.Reviewer && good(e) && e.Cause != CauseUpdate
	})
}
