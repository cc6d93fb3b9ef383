package next

import (
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
)

// RuleBase is the rule of the escalation for a test command that gives no verdict on the base.
const RuleBase = "base"

// baseline returns the step that establishes what held before any work, or nil
// once that is known. No builder is paid until then.
func (r *run) baseline() *Step {
	whole := r.Units[acceptance.RunUnit]
	if whole.Err != nil {
		return new(r.defect(RulePlan, "the acceptance contract cannot be compiled: "+whole.Err.Error(), r.replan()))
	}
	base := whole.Chain.Base
	switch {
	case base == nil || base.Key != r.BaseKey():
		return &Step{Action: Work, Checks: []Check{{Unit: acceptance.RunUnit, Base: true}}, Why: "the checks have not run on the base"}
	case base.Setup != nil && base.Setup.Status != acceptance.Passed:
		return new(escalate(state.Escalation{
			Rule: RuleSetup, Job: base.Job,
			Reason: fmt.Sprintf("setup fails on the base, before any work (%s) — mend `setup` in stile.yaml or this machine, then resolve", "`"+base.Setup.Run+"` "+base.Setup.Summary()),
		}))
	case base.NoVerdict != "":
		return new(escalate(state.Escalation{
			Rule: RuleBase, Job: base.Job,
			Reason: "the tests give no verdict on the base, before any work: " + base.NoVerdict +
				" — then resolve, or resolve with --answer waive to go on without a regression check",
		}))
	}
	return nil
}

// clash returns the step that checks a task again on the merged code, where the
// whole change fails a check that the task has never been held to there. If the
// task then fails it too, its builder mends it. The step is nil if there is no such task.
func (r *run) clash(whole *acceptance.Report) *Step {
	for _, job := range slices.Backward(r.State.Budget.Ledger) {
		unit := r.Units[job.Task]
		if job.Role != state.Implementer || job.Outcome != state.OutcomeLanded || unit == nil || unit.Chain.LastDone() == nil {
			continue
		}
		done := unit.Chain.LastDone()
		if slices.ContainsFunc(done.Results, func(own acceptance.Result) bool {
			return (done.Apart || own.Deferred) && slices.ContainsFunc(whole.Results, func(merged acceptance.Result) bool {
				return merged.Run == own.Run && merged.Blocks()
			})
		}) {
			return &Step{Action: Work, Checks: []Check{{Unit: job.Task}}, Why: fmt.Sprintf("task %s passed by itself, and the whole change fails", job.Task)}
		}
	}
	return nil
}
