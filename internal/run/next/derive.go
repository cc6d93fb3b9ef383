package next

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
)

// run is a snapshot under derivation.
type run struct {
	*snapshot.Snapshot
	policy   Policy
	messages []message
}

// Derive returns the run's next step.
func Derive(s *snapshot.Snapshot, policy Policy) Step {
	r := &run{Snapshot: s, policy: policy}
	step := r.derive()
	if s.Problem == "" && s.Landed() && step.Action != Rest {
		step = rest(item(KindPaused, "the run's record is already on the default branch, so no more work is paid for", closeAsDelivered))
	}
	if cause := policy.Stalls[s.Run.Slug]; cause != "" && step.Action != Rest {
		step = rest(item(KindStalled, "Stile cannot go on: "+cause, drive))
	}
	for i := range step.Items {
		it := &step.Items[i]
		if drift := s.Drift(); drift != "" && i == 0 {
			it.Summary += " — " + drift
		}
		it.Moves = r.withObstacles(it.Moves)
		it.Next = it.Moves[0].Command(s.Run.Slug)
	}
	return step
}

func (r *run) derive() Step {
	switch {
	case r.Problem != "":
		return rest(item(KindMalformed, r.Problem, checkout))
	case r.State.Phase == state.PhaseClosed:
		return Step{Action: Rest, Why: "the run is closed"}
	case r.State.Phase == state.PhaseDone && (r.Frontier() == nil || r.Landed()):
		return r.done()
	}
	if items := r.questions(); len(items) > 0 {
		return rest(items...)
	}
	if r.State.Phase == state.PhasePaused {
		return rest(r.pausedItem())
	}
	gate, phase := r.Frontier(), r.WorkPhase()
	switch {
	case gate != nil && gate.Status == snapshot.Untrusted:
		return rest(r.gateItem(gate))
	case gate != nil && gate.Status == snapshot.Declined:
		return rest(Item{Kind: KindPaused, Gate: gate.ID, Summary: fmt.Sprintf("%s was declined", gate.ID), Moves: []Move{resume}})
	case r.State.Phase == state.PhaseDone && gate.Status != snapshot.Stale:
		return rest(Item{Kind: KindPaused, Gate: gate.ID, Summary: fmt.Sprintf("the run says done, but %s is undecided", gate.ID), Moves: []Move{resume}})
	case gate != nil && gate.Status == snapshot.Stale && phase.Before(r.State.Phase):
		return r.overrun(gate)
	}
	if problem := r.misfit(); problem != "" {
		return r.defect(RuleProfile, problem, checkout)
	}
	if r.State.Phase != phase && (r.State.Phase != state.PhaseIntegrate || phase != state.PhaseImplement) {
		return Step{Action: Advance, Phase: phase, Updates: []state.Update{{Phase: phase}}, Why: fmt.Sprintf("the gates put the run in %s", phase)}
	}
	r.messages = r.gatherMessages()
	if gate.ID == state.G2 {
		return r.afford(r.implement(gate))
	}
	return r.afford(r.produce(gate))
}

// overrun stops at a stale gate that the run had passed. Checks cost nothing, so
// code that has changed since G2 is checked before a person looks at it again.
func (r *run) overrun(gate *snapshot.Gate) Step {
	it := r.gateItem(gate)
	if whole := r.Units[acceptance.RunUnit]; gate.ID != state.G2 || whole == nil || whole.Err != nil || whole.Report() != nil || r.State.Code == "" || r.busy() {
		return rest(it)
	}
	it.Moves = append([]Move{drive}, it.Moves...)
	return Step{Action: Work, Checks: []Check{{Unit: acceptance.RunUnit}}, Why: it.Summary, Items: []Item{it}}
}

// done waits only to be landed, unless the last thing that happened was an
// update after which the run cannot land.
func (r *run) done() Step {
	step := Step{Action: Rest, Why: "the run is done"}
	switch last := r.Last(func(snapshot.Decision) bool { return true }); {
	case r.Landed():
	case last != nil && len(last.Broken) > 0:
		why := fmt.Sprintf("merged with %s, it fails %s", r.State.Base.Ref, strings.Join(last.Broken, ", "))
		return rest(item(KindPaused, why, Move{Action: MoveRevise, To: state.PhaseImplement, Note: "make the checks pass again"}))
	default:
		step.Items = []Item{item(KindReady, "ready to land", Move{Action: MoveLand})}
	}
	return step
}

// misfit reports a gate that is decided although the profile does not have it.
func (r *run) misfit() string {
	for _, id := range state.Full.Gates() {
		if entry := r.State.Gates[id]; r.Gate(id) == nil && (entry.Approved || entry.Declined()) {
			return fmt.Sprintf("gate %s is decided but does not exist in profile %s — mend state.yaml", id, r.State.Profile)
		}
	}
	return ""
}

// defect handles a fault of the record that no job caused. It is escalated
// once; if a resolution leaves it there, the run rests with the way to mend it.
func (r *run) defect(rule, reason string, mend Move) Step {
	if slices.ContainsFunc(r.State.Escalations, func(e state.Escalation) bool { return e.Rule == rule && e.Reason == reason }) {
		return rest(item(KindMalformed, reason, mend))
	}
	return escalate(state.Escalation{Rule: rule, Reason: reason})
}

func rest(items ...Item) Step { return Step{Action: Rest, Why: items[0].Summary, Items: items} }

func escalate(escalations ...state.Escalation) Step {
	reason := state.ReasonEscalation
	switch escalations[0].Rule {
	case RuleBudget:
		reason = state.ReasonBudget
	case acceptance.RuleRoundCap:
		reason = state.ReasonRoundCap
	}
	return Step{Action: Escalate, Why: escalations[0].Reason, Escalations: escalations, Reason: reason}
}
