package next

import (
	"fmt"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

// produce gets the packet of a document stage written, and then offers it.
func (r *run) produce(gate *snapshot.Gate) Step {
	parts := r.State.Profile.Stage(gate.ID).Parts
	switch {
	case len(parts) == 0 && r.busy():
		return wait()
	case len(parts) == 0:
		return r.offer(gate)
	}
	role, artifact := parts[0].Role, parts[0].Owes
	// The brief is a person's to mend.
	own := slices.DeleteFunc(r.PacketFiles(gate.ID), func(name string) bool { return name == snapshot.BriefFile })
	faults := r.Blocking(own...)
	if step := r.producer(gate, role, artifact, !r.Has(artifact), append(faults, r.noWorkItem(gate)...)); step != nil {
		return *step
	}
	return r.offer(gate)
}

func (r *run) noWorkItem(gate *snapshot.Gate) []agc.Finding {
	if gate.ID != state.G1 || !r.Has(snapshot.PlanFile) || len(r.Names(snapshot.IsWorkItem)) > 0 {
		return nil
	}
	return []agc.Finding{{
		ID: "task-graph:" + r.Run.Path(snapshot.PlanFile), Class: "task-graph", Location: r.Run.Path(snapshot.PlanFile),
		What: "the plan has no work item", Why: "each task is a file " + r.Run.Path(snapshot.TasksDir) + "NN-slug.yaml",
		Severity: agc.Blocking, Status: agc.StatusNew,
		Remedy: agc.Remedy{Kind: agc.RemedyDelegate, Role: string(state.Architect), Authority: "write the work items"},
		Check:  agc.Check{Kind: agc.CheckCondition, Condition: "at least one work item exists"},
	}}
}

// producer returns the step that a role's artifact needs, or nil once it is in
// order. Due is set when the artifact is absent or out of date.
func (r *run) producer(gate *snapshot.Gate, role state.Role, artifact string, due bool, faults []agc.Finding) *Step {
	// Work from before the run was sent back must land before its plan is rewritten.
	if r.busy() {
		return new(wait())
	}
	messages := r.pending(role, "")
	asked := demand(messages)
	if step := r.stuck(role, "", artifact); step != nil && (due || asked != nil || len(faults) > 0 || step.Action == Escalate) {
		return step
	}
	job := Job{Role: role, Artifact: artifact, Findings: faults, Notes: notes(messages)}
	if last := r.unlanded(role, ""); last != nil && last.Outcome == state.OutcomeCancelled {
		job.After = last.Job
	}
	step := Step{Action: Work}
	switch {
	case asked != nil:
		job.Cause, step.Why = asked.cause, fmt.Sprintf("the %s has a note to answer", role)
	case due:
		job.Findings, step.Why = nil, artifact+" is due"
	case len(faults) > 0:
		if jobs := r.attempts(role, ""); bounces(jobs) >= maxBounces {
			return new(escalate(state.Escalation{
				Rule: RuleBounce, Role: role, Artifact: artifact, Job: jobs[len(jobs)-1].Job,
				Reason: stillMalformed(artifact, summarize(faults)),
			}))
		}
		job.Cause, step.Why = CauseBounce, summarize(faults)
		step.Items = []Item{{Kind: KindMalformed, Gate: gate.ID, Summary: step.Why, Moves: []Move{drive}}}
	default:
		return nil
	}
	step.Jobs = []Job{job}
	return &step
}

// bounces counts the bounces that were answered since the artifact was last written afresh.
func bounces(jobs []state.Entry) (n int) {
	for _, e := range slices.Backward(jobs) {
		switch {
		case !Bounces(e.Cause):
			return n
		case good(e) || e.Outcome == state.OutcomeEmpty:
			n++
		}
	}
	return n
}

func wait() Step { return Step{Action: Wait, Why: "jobs are running"} }
