package view

import (
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// Mark is a gate's status as a word, and as a sign that needs no colour.
type Mark struct{ Word, Sign string }

// Mark returns the mark of a gate. It is zero for one that the run's profile lacks.
func (r Run) Mark(gate state.GateID) Mark {
	status, ok := r.Gates[gate]
	if !ok {
		return Mark{}
	}
	mark := Mark{string(status), "·"}
	switch status {
	case snapshot.Approved:
		mark.Sign = "✓"
	case snapshot.Declined:
		mark.Sign = "✕"
	case snapshot.Stale:
		mark.Sign = "~"
	case snapshot.Untrusted:
		mark.Sign = "?"
	case snapshot.Undecided:
		if slices.ContainsFunc(r.Items, func(item Item) bool { return item.Kind == next.KindGate && *item.Gate == gate }) {
			mark.Word = "waiting"
		}
	}
	return mark
}

// Standing says in a word where a run is: "waiting" at a gate, the kind of its
// first inbox item, "landed", "reverted", "closed" or "working".
func (r Run) Standing() string {
	switch {
	case r.Phase == state.PhaseDone && r.Reverted != "":
		return "reverted"
	case len(r.Items) > 0 && r.Items[0].Kind == next.KindGate:
		return "waiting"
	case len(r.Items) > 0:
		return string(r.Items[0].Kind)
	case r.Phase == state.PhaseDone && r.Landed:
		return "landed"
	case r.Phase.Terminal():
		return string(r.Phase)
	}
	return "working"
}

// Complete counts the run's tasks that need no more work.
func (r Run) Complete() (n int) {
	for _, task := range r.Tasks {
		if task.Status.Complete() {
			n++
		}
	}
	return n
}
