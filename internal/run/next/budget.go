package next

import (
	"fmt"
	"math"
	"strconv"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/text/words"
)

// halfCent is the margin within which two sums of money count as equal.
const halfCent = 0.005

// Estimate returns what a job of a role is expected to cost: the mean of the
// ledger's known costs, else the usual cost in other runs, else a first guess.
func Estimate(ledger []state.Entry, role state.Role, learnt map[state.Role]float64) float64 {
	if usd, ok := MeanCosts(ledger)[role]; ok {
		return usd
	}
	if usd, ok := learnt[role]; ok {
		return usd
	}
	return role.Part().EstimateUSD
}

// MeanCosts returns each role's mean cost, over the jobs that ran to their end
// and whose cost is known rather than estimated.
func MeanCosts(ledger []state.Entry) map[state.Role]float64 {
	means, counts := map[state.Role]float64{}, map[state.Role]float64{}
	for _, e := range ledger {
		if e.CostUSD != nil && !e.Estimated && !e.Failed && !e.Refused && e.Outcome != state.OutcomeHostFault && e.Cause != CauseStyle {
			counts[e.Role]++
			means[e.Role] += (*e.CostUSD - means[e.Role]) / counts[e.Role]
		}
	}
	return means
}

// Committed returns what a ledger has spent, with an estimate for each job that
// is running, and how many jobs have started.
func Committed(ledger []state.Entry, learnt map[state.Role]float64) (usd float64, jobs int) {
	for _, e := range ledger {
		switch {
		case e.CostUSD != nil:
			usd += *e.CostUSD
		case Live(e):
			usd += Estimate(ledger, e.Role, learnt)
		}
		if !e.Refused && e.Outcome != state.OutcomeHostFault {
			jobs++
		}
	}
	return usd, jobs
}

// afford trims a step's jobs to those that the budget covers. It asks a person
// only when none fits and no running job could still come in cheaper.
func (r *run) afford(step Step) Step {
	if len(step.Jobs) == 0 {
		return step
	}
	budget := r.State.Budget
	usd, count := Committed(budget.Ledger, r.policy.Learnt)
	wanted, reason := step.Jobs, ""
	step.Jobs = nil
	for _, job := range wanted {
		job.EstimateUSD = Estimate(budget.Ledger, job.Role, r.policy.Learnt)
		switch limit := r.jobLimit(); {
		case r.policy.Subscription && limit > 0 && count >= limit:
			reason = fmt.Sprintf("the run has used its %s — raise the limit to go on", words.Count(limit, "job"))
		case !r.policy.Subscription && budget.LimitUSD != nil && usd+job.EstimateUSD > *budget.LimitUSD+halfCent:
			reason = fmt.Sprintf("projected spend $%.2f exceeds cost_limit_usd $%s — raise the limit to go on", usd+job.EstimateUSD, dollars(*budget.LimitUSD))
		default:
			usd, count, step.Jobs = usd+job.EstimateUSD, count+1, append(step.Jobs, job)
		}
	}
	switch {
	case len(step.Jobs) > 0 || len(step.Checks) > 0:
		return step
	case r.busy():
		return wait()
	}
	return escalate(state.Escalation{Rule: RuleBudget, Reason: reason})
}

func (r *run) jobLimit() int {
	if limit := r.State.Budget.JobLimit; limit > 0 {
		return limit
	}
	return r.policy.JobLimit
}

// raise returns the move that lifts the limit far enough for a few more jobs.
func (r *run) raise() Move {
	budget := r.State.Budget
	usd, count := Committed(budget.Ledger, nil)
	if r.policy.Subscription {
		return Move{Action: MoveResume, JobLimit: max(count, r.jobLimit()) + 10}
	}
	dearest := 0.0
	for _, role := range state.Roles() {
		dearest = max(dearest, Estimate(budget.Ledger, role, r.policy.Learnt))
	}
	if budget.LimitUSD != nil {
		usd = max(usd, *budget.LimitUSD)
	}
	return Move{Action: MoveResume, LimitUSD: new(math.Ceil(usd + 3*dearest))}
}

func dollars(usd float64) string { return strconv.FormatFloat(usd, 'f', -1, 64) }
