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

// command returns a command on the run, ready to be typed.
func (r *run) command(verb string, args ...string) string {
	return strings.Join(append([]string{"stile", verb, r.slug}, args...), " ")
}

// questions lists the open escalations, and a limit that nobody may have set.
func (r *run) questions() []Item {
	var items []Item
	for _, i := range r.OpenEscalations() {
		items = append(items, r.escalationItem(i))
	}
	if doubt := r.LimitDoubt(); doubt != "" {
		items = append(items, Item{Kind: KindUntrusted, Summary: "the budget limit does not count: " + doubt, Next: r.raise()})
	}
	return items
}

func (r *run) escalationItem(index int) Item {
	e := r.State.Escalations[index]
	item := Item{Kind: KindEscalation, Index: &index, Summary: e.Reason}
	args := "--note 'try again'"
	switch {
	case e.Rule == acceptance.RuleExtension:
		item.Kind, args = KindExtension, "--answer grow --note 'cover this too'"
	case e.Rule == acceptance.RuleRoundCap, e.Rule == "" && strings.Contains(e.Reason, "review rounds without convergence"):
		item.Kind, args = KindRoundCap, "--note 'two more rounds'"
	case e.Rule == RuleChecks && r.heldByProbes(e.Task):
		item.Summary += " — only the judge's probes fail, which another review can mend or withdraw"
		args = "--disposition re-review --note 'the builder cannot pass your probe: is it right?'"
	case e.Rule == RuleChecks && r.triedAgain(index):
		item.Summary += " — another try has not helped, so the check or the task's surface may be wrong"
		args = "--disposition re-plan --note 'the builder cannot pass this check: mend the plan'"
	}
	item.Next = r.command("resolve", fmt.Sprint(index), args)
	if IsBudget(e) && !e.Resolved {
		item.Next = r.raise()
	}
	if _, doubt := r.Resolution(index); doubt != "" {
		item.Kind, item.Summary = KindUntrusted, fmt.Sprintf("the resolution of escalation %d does not count: %s", index, doubt)
	}
	return item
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
	switch reason := r.State.PausedReason; reason {
	case state.ReasonStaged:
		return Item{Kind: KindStaged, Summary: "staged, and not started", Next: r.command("arm")}
	case state.ReasonBudget:
		return Item{Kind: KindPaused, Summary: "paused: the budget is spent", Next: r.raise()}
	case state.ReasonDeclined:
		return Item{Kind: KindPaused, Summary: "paused after a decline", Next: r.command("resume")}
	case state.ReasonLanded:
		return Item{Kind: KindPaused, Summary: "paused: the run has already landed", Next: r.command("close", "--as already-delivered --reason 'already merged'")}
	default:
		return Item{Kind: KindPaused, Summary: "paused: " + cmp.Or(reason, "no reason given"), Next: r.command("resume")}
	}
}

// Subject says in a few words what a gate decides.
func Subject(id state.GateID, profile state.Profile) string {
	switch {
	case id == state.G0:
		return "the spec"
	case id == state.G1 && profile == state.Patch:
		return "the brief and its checks"
	case id == state.G1:
		return "the plan and its checks"
	case id == state.G2:
		return "the change"
	}
	return "the release plan"
}

func (r *run) gateItem(gate *snapshot.Gate) Item {
	item := Item{Gate: gate.ID, Next: r.command("approve", string(gate.ID))}
	switch gate.Status {
	case snapshot.Stale:
		item.Kind, item.Summary = KindStale, fmt.Sprintf("%s is stale: %s", gate.ID, gate.Why)
	case snapshot.Untrusted:
		item.Kind, item.Summary = KindUntrusted, fmt.Sprintf("the decision on %s does not count: %s", gate.ID, gate.Why)
	default:
		item.Kind, item.Summary = KindGate, fmt.Sprintf("%s: decide on %s", gate.ID, Subject(gate.ID, r.State.Profile))
		return item
	}
	switch {
	case r.busy(): // no gate is decided while a job is open
		item.Next = r.command("run")
	case Unready(r.Snapshot, gate.ID) != "" || Outstanding(r.Snapshot, gate.ID) != "": // it has to go back to work first
		item.Next = r.command("resume")
	}
	return item
}

func (r *run) hostFaultItem(e state.Entry) Item {
	return Item{
		Kind:    KindHostFault,
		Runner:  e.Adapter,
		Summary: HostFault(e.Note),
		Next:    r.command("run"),
	}
}

// HostFault says that the machine, not the task, has stopped a job for a reason.
func HostFault(reason string) string { return "the agent cannot work for now: " + reason }
