package next

import (
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/state"
)

// How often a job may go wrong in a row before a person is asked.
const (
	maxFailures      = 2
	maxCheckFailures = 3
	maxBounces       = 2 // a first attempt and two bounces make three tries
)

// Live reports whether an entry stands for a job of Stile's that has not ended.
// An open entry of Gateline's has no job that could be waited for.
func Live(e state.Entry) bool { return e.Job != "" && e.Open() }

func (r *run) running(role state.Role, task string) bool {
	return slices.ContainsFunc(r.State.Budget.Ledger, func(e state.Entry) bool { return Live(e) && e.Role == role && e.Task == task })
}

func (r *run) busy() bool { return slices.ContainsFunc(r.State.Budget.Ledger, Live) }

func good(e state.Entry) bool {
	return e.Outcome == state.OutcomeLanded || e.Outcome == state.OutcomeUnchanged ||
		e.Outcome == state.OutcomeEscalated && e.Role == state.Verifier
}

// lastGood returns the ledger index of a role's last job that ended well, or -1.
func (r *run) lastGood(role state.Role, task string) int {
	for i, e := range slices.Backward(r.State.Budget.Ledger) {
		if e.Role == role && e.Task == task && good(e) {
			return i
		}
	}
	return -1
}

// attempts returns a role's jobs since a person last had a say in them.
func (r *run) attempts(role state.Role, task string) []state.Entry {
	start := 0
	for _, q := range r.messages {
		if q.role == role && !q.passive && (task == "" || len(q.tasks) == 0 || slices.Contains(q.tasks, task)) {
			start = max(start, q.since)
		}
	}
	var jobs []state.Entry
	for i, e := range r.State.Budget.Ledger {
		switch {
		case e.Role != role || e.Task != task || e.Job == "" || i < start:
		case r.escalated(e.Job, ""):
			jobs = nil
		default:
			jobs = append(jobs, e)
		}
	}
	return jobs
}

func (r *run) escalated(job, finding string) bool {
	return slices.ContainsFunc(r.State.Escalations, func(e state.Escalation) bool { return e.Job == job && e.Finding == finding })
}

// unlanded returns the role's latest job if its work is there to be continued.
func (r *run) unlanded(role state.Role, task string) *state.Entry {
	for i, e := range slices.Backward(r.State.Budget.Ledger) {
		if e.Role != role || e.Task != task {
			continue
		}
		switch e.Outcome {
		case state.OutcomeLost:
			continue
		case "", state.OutcomeLanded, state.OutcomeUnchanged, state.OutcomeConflict, state.OutcomeSetupFailed:
			return nil
		}
		return &r.State.Budget.Ledger[i]
	}
	return nil
}

// stuck returns the step that stops a role whose jobs keep going wrong, or nil
// if it may have another.
func (r *run) stuck(role state.Role, task, artifact string) *Step {
	jobs := r.attempts(role, task)
	if len(jobs) == 0 {
		return nil
	}
	last := jobs[len(jobs)-1]
	streak := func(outcomes ...state.Outcome) (n int) {
		for _, e := range slices.Backward(jobs) {
			if good(e) {
				break
			}
			if slices.Contains(outcomes, e.Outcome) {
				n++
			}
		}
		return n
	}
	who := string(role)
	if task != "" {
		who = fmt.Sprintf("%s (%s)", role, task)
	}
	e := state.Escalation{Role: role, Task: task, Job: last.Job}
	switch {
	case last.Outcome == state.OutcomeHostFault && (r.policy.Retry == nil || !r.policy.Retry(last)):
		return new(rest(hostFaultItem(last)))
	case last.Outcome == state.OutcomeEscalated:
		e.Rule, e.Reason = RuleAgent, fmt.Sprintf("%s escalated: %s", who, last.Note)
	case last.Outcome == state.OutcomeSetupFailed:
		e.Rule, e.Reason = RuleSetup, fmt.Sprintf("setup failed for %s: %s", who, last.Note)
	case streak(state.OutcomeFailed, state.OutcomeEmpty, state.OutcomeConflict) >= maxFailures:
		e.Rule, e.Reason = RuleFailed, fmt.Sprintf("%s failed twice: %s", who, last.Note)
	case streak(state.OutcomeChecksFailed) >= maxCheckFailures:
		e.Rule, e.Reason = RuleChecks, fmt.Sprintf("task %s: the checks failed %d times in a row: %s", task, maxCheckFailures, last.Note)
	case streak(state.OutcomeBounced, state.OutcomeEmpty) > maxBounces:
		e.Rule, e.Artifact, e.Reason = RuleBounce, artifact, stillMalformed(artifact, last.Note)
	default:
		return nil
	}
	return new(escalate(e))
}

func stillMalformed(artifact, what string) string {
	return fmt.Sprintf("%s bounced %d× and is still malformed — %s", artifact, maxBounces, what)
}
