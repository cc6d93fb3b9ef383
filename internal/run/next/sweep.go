package next

import (
	"fmt"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/words"
)

// SweepStep returns the job that an unfinished sweep is due. The error says
// that the sweep's limit has no room for it.
func SweepStep(s *snapshot.Snapshot, policy Policy) (Step, error) {
	role := s.Sweep.Role
	if why := overLimit(s.Sweep, policy); why != "" {
		return Step{}, fault.Refusedf("%s; raise it with --budget, or in stile.yaml", why)
	}
	job := Job{Role: role, Artifact: role.Part().Owes, EstimateUSD: Estimate(s.Sweep.Ledger, role, policy.Learnt)}
	job.Findings = s.Blocking(job.Artifact)
	if len(job.Findings) > 0 {
		job.Cause = CauseBounce
	}
	return Step{Action: Work, Jobs: []Job{job}}, nil
}

// SweepResult returns how a sweep stands after its last job, and why unless it is
// ready. There is no result while it is to go on. It fails where a run would ask
// a person.
func SweepResult(sweep *state.Sweep, policy Policy) (state.SweepResult, string) {
	r := &run{Snapshot: &snapshot.Snapshot{State: &state.State{Budget: state.Budget{Ledger: sweep.Ledger}}}}
	switch last, stuck := sweep.Ledger[len(sweep.Ledger)-1], r.stuck(sweep.Role, "", ""); {
	case last.Open():
	case last.Outcome == state.OutcomeLanded:
		return state.SweepReady, ""
	case last.Outcome == state.OutcomeEscalated:
		return state.SweepEscalated, last.Note
	case stuck != nil && stuck.Action == Escalate:
		return state.SweepFailed, fmt.Sprintf("after %s, %s", words.Count(len(sweep.Ledger), "job"), last.Note)
	case overLimit(sweep, policy) != "":
		return state.SweepFailed, last.Note + "; " + overLimit(sweep, policy)
	}
	return "", ""
}

func overLimit(sweep *state.Sweep, policy Policy) string {
	spent, _ := Committed(sweep.Ledger, policy.Learnt)
	estimate, limit := Estimate(sweep.Ledger, sweep.Role, policy.Learnt), sweep.LimitUSD
	if policy.Subscription || limit == nil || spent+estimate <= *limit+halfCent {
		return ""
	}
	return fmt.Sprintf("the %s's next job is expected to cost $%.2f, and $%.2f of the limit of $%.2f is left", sweep.Role, estimate, max(*limit-spent, 0), *limit)
}
