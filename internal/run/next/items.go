package next

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
)

// The moves that take no argument, or always the same.
var (
	checkout         = Move{Action: MoveCheckout}
	drive            = Move{Action: MoveRun}
	resume           = Move{Action: MoveResume}
	closeAsDelivered = Move{Action: MoveClose, As: state.AlreadyDelivered, Note: "already merged"}
)

func item(kind Kind, summary string, moves ...Move) Item {
	return Item{Kind: kind, Summary: summary, Moves: moves}
}

// questions lists the open escalations, and a limit that nobody may have set.
func (r *run) questions() []Item {
	var items []Item
	for _, i := range r.OpenEscalations() {
		items = append(items, r.escalationItem(i))
	}
	if doubt := r.LimitDoubt(); doubt != "" {
		items = append(items, item(KindUntrusted, "the budget limit does not count: "+doubt, r.raise()))
	}
	return items
}

func (r *run) escalationItem(index int) Item {
	e := r.State.Escalations[index]
	it := Item{Kind: KindEscalation, Index: &index, Summary: e.Reason}
	first := Move{Action: MoveResolve, Index: &index, Note: "try again"}
	switch {
	case e.Rule == acceptance.RuleExtension:
		it.Kind, first.Answer, first.Note = KindExtension, state.Grow, "cover this too"
	case e.Rule == acceptance.RuleRoundCap, e.Rule == "" && strings.Contains(e.Reason, "review rounds without convergence"):
		it.Kind, first.Note = KindRoundCap, "two more rounds"
	case e.Rule == RuleChecks && r.heldByProbes(e.Task):
		it.Summary += " — only the judge's probes fail, which another review can mend or withdraw"
		first.Disposition, first.Note = state.ReReview, "the builder cannot pass your probe: is it right?"
	case e.Rule == RuleChecks && r.triedAgain(index):
		it.Summary += " — another try has not helped, so the check or the task's surface may be wrong"
		first.Disposition, first.Note = state.RePlan, "the builder cannot pass this check: mend the plan"
	}
	it.Moves = append([]Move{first}, r.otherResolutions(first)...)
	if IsBudget(e) && !e.Resolved {
		it.Moves = []Move{r.raise()}
	}
	if _, doubt := r.Resolution(index); doubt != "" {
		it.Kind, it.Summary = KindUntrusted, fmt.Sprintf("the resolution of escalation %d does not count: %s", index, doubt)
	}
	return it
}

// otherResolutions lists the ways, beside the first, in which an escalation can
// be resolved. Those that change the plan have no note: only a person can word it.
func (r *run) otherResolutions(first Move) []Move {
	moves := []Move{
		{Note: "go on"},
		{Disposition: state.ReturnToImplement, Note: "go on"}, {Disposition: state.ReReview, Note: "look again"}, {Disposition: state.RePlan},
		{Answer: state.Close}, {Answer: state.Narrow}, {Answer: state.Waive, Note: "go on without a regression check"},
	}
	for i := range moves {
		moves[i].Action, moves[i].Index = MoveResolve, first.Index
	}
	return slices.DeleteFunc(moves, func(m Move) bool {
		return m.Disposition == first.Disposition && m.Answer == first.Answer || routable(r.Snapshot, m) != nil
	})
}

// triedAgain reports whether an escalation repeats one of the same task and rule,
// with none of the builder's work landed since.
func (r *run) triedAgain(index int) bool {
	e := r.State.Escalations[index]
	since := r.State.Budget.Ledger[r.lastGood(state.Implementer, e.Task)+1:]
	return slices.ContainsFunc(r.State.Escalations[:index], func(earlier state.Escalation) bool {
		return earlier.Rule == e.Rule && earlier.Task == e.Task && slices.ContainsFunc(since, func(job state.Entry) bool { return job.Job == earlier.Job })
	})
}

// IsBudget reports whether an escalation, Gateline's too, asks for a higher limit.
func IsBudget(e state.Escalation) bool {
	return e.Rule == RuleBudget || e.Rule == "" && strings.HasPrefix(e.Reason, "projected spend")
}

func (r *run) pausedItem() Item {
	switch reason, gate := r.State.PausedReason, r.Frontier(); {
	case reason == state.ReasonStaged:
		return item(KindStaged, "staged, and not started", Move{Action: MoveArm}, Move{Action: MoveEdit, File: snapshot.BriefFile})
	case reason == state.ReasonBudget:
		return item(KindPaused, "paused: the budget is spent", r.raise())
	case reason == state.ReasonDeclined && gate != nil && gate.Decision != nil && gate.Decision.Hold != "":
		return item(KindPaused, "paused after a decline: "+gate.Decision.Hold, resume)
	case reason == state.ReasonDeclined:
		return item(KindPaused, "paused after a decline", resume)
	case reason == state.ReasonLanded:
		return item(KindPaused, "paused: the run has already landed", closeAsDelivered)
	default:
		return item(KindPaused, "paused: "+cmp.Or(reason, "no reason given"), resume)
	}
}

func (r *run) gateItem(gate *snapshot.Gate) Item {
	it := Item{Gate: gate.ID, Moves: []Move{{Action: MoveApprove, Gate: gate.ID}}}
	switch gate.Status {
	case snapshot.Stale:
		it.Kind, it.Summary = KindStale, fmt.Sprintf("%s is stale: %s", gate.ID, gate.Why)
	case snapshot.Untrusted:
		it.Kind, it.Summary = KindUntrusted, fmt.Sprintf("the decision on %s does not count: %s", gate.ID, gate.Why)
	default:
		it.Kind, it.Summary = KindGate, fmt.Sprintf("%s: decide on %s", gate.ID, r.State.Profile.Stage(gate.ID).Subject)
	}
	// No gate is approved while a job is open.
	if r.busy() {
		it.Moves = append(it.Moves, drive)
	}
	// A run that has stopped at a gate which it had passed goes back to work only when asked to.
	if resumable(r.Snapshot, false) == nil {
		it.Moves = append(it.Moves, resume)
	}
	if files := r.PacketFiles(gate.ID); len(files) > 0 {
		first := max(slices.Index(files, snapshot.BriefFile), 0)
		it.Moves = append(it.Moves, Move{Action: MoveEdit, File: files[first]})
	}
	it.Moves = append(it.Moves, Move{Action: MoveDecline, Gate: gate.ID})
	return it
}

func hostFaultItem(e state.Entry) Item {
	return Item{Kind: KindHostFault, Runner: e.Adapter, Summary: HostFault(e.Note), Moves: []Move{drive}}
}

// HostFault says that the machine, not the task, has stopped a job for a reason.
func HostFault(reason string) string { return "the agent cannot work for now: " + reason }
