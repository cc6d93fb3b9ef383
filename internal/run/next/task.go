package next

import (
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/words"
)

// want is what one task would do if it were alone in the run.
type want struct {
	task     state.Task
	unit     *snapshot.Unit
	complete bool
	running  bool
	job      *Job
	check    bool
	why      string

	escalations []state.Escalation
	items       []Item
	broken      string // what is wrong with its work item or contract
}

func (r *run) want(task state.Task) want {
	w := want{task: task, unit: r.Units[task.ID]}
	if w.running = r.running(state.Implementer, task.ID) || r.running(state.Reviewer, task.ID); w.running {
		return w
	}
	build, review := demand(r.pending(state.Implementer, task.ID)), demand(r.pending(state.Reviewer, task.ID))
	// A review that was asked for later goes first, as it may be what frees the builder.
	if build != nil && review != nil && review.since > build.since && build.onto == "" {
		build = nil
	}
	moved := w.unit != nil && task.Basis != "" && task.Basis != w.unit.Basis
	approved := task.Status.Complete() && build == nil && review == nil && !moved
	switch {
	case approved && lastCheckPassed(w.unit):
		w.complete = true
		return w
	case w.unit == nil:
		w.broken = "has no work item — re-plan, or add it"
		return w
	case w.unit.Err != nil:
		w.broken = "has no acceptance contract: " + w.unit.Err.Error()
		return w
	}
	if w.escalations = r.asks(w.unit); len(w.escalations) > 0 {
		return w
	}
	// Even a review that a person asks for needs work that has landed and passes the
	// contract's checks, unless it is for the judge to withdraw a probe.
	requested, report := review != nil && task.Built(), w.unit.Report()
	needsWork := task.Status != state.TaskInReview && !requested && !approved && !r.findingsLapsed(task, w.unit)
	switch {
	case build != nil && (task.Status.Complete() || build.cause == CauseUpdate):
		r.build(&w, build.cause, "has a note to answer")
	case build != nil:
		r.build(&w, CauseNote, "has a note to answer")
	case moved:
		r.build(&w, CauseRebuild, "has a new work item or new criteria")
	case requested && r.heldByProbes(task.ID):
		r.review(&w)
	case needsWork && task.ReviewRounds == 0:
		r.build(&w, "", "is ready to be built")
	case needsWork:
		r.build(&w, CauseFix, "has findings to mend")
	case report == nil:
		w.check, w.why = true, "has not been checked as it stands"
	case !report.Passed():
		r.build(&w, CauseFix, "fails its checks")
	default:
		r.review(&w)
	}
	return w
}

// findingsLapsed reports whether the contract has dropped all that the last review
// sent a task back for, as when a request is withdrawn. No builder is then needed.
func (r *run) findingsLapsed(task state.Task, unit *snapshot.Unit) bool {
	if task.Status != state.TaskInProgress || unit.Chain.LastRound() == nil || len(unit.Chain.ForBuilder(unit.Contract)) > 0 {
		return false
	}
	return !slices.ContainsFunc(r.State.Budget.Ledger[r.lastGood(state.Reviewer, task.ID)+1:], func(e state.Entry) bool {
		return e.Task == task.ID && e.Role == state.Implementer
	})
}

// lastCheckPassed is false for a task that a judge approved while its checks
// failed, which is therefore checked again before it counts as complete.
func lastCheckPassed(unit *snapshot.Unit) bool {
	return unit == nil || unit.Chain.LastDone() == nil || unit.Chain.LastDone().Passed()
}

func (r *run) heldByProbes(task string) bool {
	unit := r.Units[task]
	return unit != nil && unit.Chain.LastDone() != nil && unit.Chain.LastDone().OnlyProbesFail()
}

// asks returns the questions of the task's last round that no person has been asked yet.
func (r *run) asks(unit *snapshot.Unit) []state.Escalation {
	judged := r.lastGood(state.Reviewer, unit.Name)
	if judged < 0 {
		return nil
	}
	job := r.State.Budget.Ledger[judged].Job
	var escalations []state.Escalation
	for _, ask := range unit.Chain.Asks() {
		if r.escalated(job, ask.Finding.ID) {
			continue
		}
		e := state.Escalation{Rule: ask.Rule, Role: state.Reviewer, Task: unit.Name, Artifact: unit.ReviewPath, Job: job, Finding: ask.Finding.ID}
		switch e.Rule {
		case acceptance.RuleExtension:
			e.Reason = fmt.Sprintf("task %s: the reviewer found something that the contract does not declare — %s", unit.Name, ask.Finding.What)
		case acceptance.RuleRoundCap:
			e.Reason = fmt.Sprintf("task %s: %s without convergence — see %s", unit.Name, words.Count(len(unit.Chain.Rounds), "review round"), unit.ReviewPath)
		case acceptance.RuleReviewer:
			e.Reason = fmt.Sprintf("reviewer escalated task %s — see %s", unit.Name, unit.ReviewPath)
		default:
			e.Reason = fmt.Sprintf("task %s: %s", unit.Name, ask.Finding.What)
		}
		escalations = append(escalations, e)
	}
	return escalations
}

func (r *run) build(w *want, cause Cause, why string) {
	if r.stopped(w, state.Implementer, w.unit.ItemPath) {
		return
	}
	messages := r.pending(state.Implementer, w.task.ID)
	job := &Job{
		Role: state.Implementer, Task: w.task.ID, Round: w.task.ReviewRounds + 1, Cause: cause,
		Artifact: w.unit.ItemPath, Notes: notes(messages),
	}
	if asked := demand(messages); asked != nil {
		job.Onto, job.Conflicts = asked.onto, asked.paths
	}
	if last := r.unlanded(state.Implementer, w.task.ID); last != nil && (last.Cause == CauseUpdate) == (cause == CauseUpdate) {
		job.After = last.Job
		// Another try at the same thing is the same kind of job.
		if cause == CauseNote && (last.Cause == CauseDecline || last.Cause == CauseRevise) {
			job.Cause = last.Cause
		}
	}
	job.Findings = toMend(w.task, w.unit, job.After != "")
	w.job, w.why = job, why
}

func (r *run) review(w *want) {
	if r.stopped(w, state.Reviewer, w.unit.ReviewPath) {
		return
	}
	job := &Job{
		Role: state.Reviewer, Task: w.task.ID, Round: w.task.ReviewRounds + 1,
		Artifact: w.unit.ReviewPath, Notes: notes(r.pending(state.Reviewer, w.task.ID)),
	}
	w.job, w.why = job, "passes its checks and is ready for review"
	if last := r.bouncedReview(w.task.ID); last != nil {
		job.After, job.Cause, w.why = last.Job, CauseBounce, "has a malformed review: "+last.Note
	}
	if built := r.lastGood(state.Implementer, w.task.ID); built > r.lastGood(state.Reviewer, w.task.ID) &&
		r.State.Budget.Ledger[built].Cause == CauseUpdate {
		job.Cause = CauseUpdate
	}
}

func (r *run) stopped(w *want, role state.Role, artifact string) bool {
	step := r.stuck(role, w.task.ID, artifact)
	if step != nil {
		w.escalations, w.items = step.Escalations, slices.Clone(step.Items)
	}
	return step != nil
}
