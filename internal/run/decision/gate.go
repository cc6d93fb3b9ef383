package decision

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Approval is a yes at a gate.
type Approval struct {
	Slug   string
	Gate   state.GateID
	Burden state.Burden // "" infers it from the edits and declines before
	Notes  string
	// Packet is the digest, or its first digits, of what the person saw. The
	// approval is refused if the packet is no longer that. "" takes it as it is.
	Packet string
	Hold   string // pauses the run, for this reason
}

// Approve approves the gate that is on the table.
func (d *Desk) Approve(ctx context.Context, a Approval) (*snapshot.Snapshot, error) {
	return d.decide(ctx, a.Slug, trust.Approve, func(w *draft) error {
		if err := w.approvable(a.Gate); err != nil {
			return err
		}
		parts, err := w.packet(ctx, a.Gate, &a.Packet)
		if err != nil {
			return err
		}
		line := &w.line
		line.Bound, line.Burden, line.Note, line.Hold = parts, a.Burden, strings.TrimSpace(a.Notes), strings.TrimSpace(a.Hold)
		if line.Burden == "" {
			line.Burden = w.burden(a.Gate)
		}
		switch a.Gate {
		case state.G1:
			offered := w.loader.Offered()
			line.Test, line.Setup = offered.Test, offered.Setup
		case state.G2:
			// Commits that the person approves as they stand need no reviewer.
			if w.st.Code != "" {
				w.st.Code = w.s.Code
			}
		}
		w.st.Gates[a.Gate] = state.Gate{Approved: true, By: line.By, At: line.At, Notes: line.Note, Burden: line.Burden, Packet: line.Packet}
		w.subject = state.Subject{Verb: state.VerbApproved, Gate: a.Gate, Burden: line.Burden, Hold: line.Hold}
		if w.goOn(); line.Hold != "" {
			return w.hold(line.Hold)
		}
		return nil
	})
}

// onTable refuses any gate but the one that is next to be decided.
func (w *draft) onTable(id state.GateID) error {
	slug, gate, frontier := w.s.Run.Slug, w.s.Gate(id), w.s.Frontier()
	switch {
	case gate == nil:
		return fault.Refusedf("%s is a %s run, which has no %s", slug, w.st.Profile, id)
	case gate.Status == snapshot.Approved:
		return fault.Refusedf("%s of %s is already approved, by %s", id, slug, w.st.Gates[id].By)
	case gate.Status == snapshot.Declined:
		return fault.Refusedf(`%s of %s is already declined, by %s; "stile resume %[2]s" opens it again`, id, slug, w.st.Gates[id].By)
	case frontier.ID != id:
		return fault.Refusedf("%s of %s cannot be decided before %s, which is %s", id, slug, frontier.ID, frontier.Status)
	}
	return w.started()
}

func (w *draft) approvable(id state.GateID) error {
	if err := w.onTable(id); err != nil {
		return err
	}
	slug := w.s.Run.Slug
	if open := w.s.OpenEscalations(); len(open) > 0 {
		return fault.Refusedf(`escalation %d of %s must be resolved first; "stile inbox" shows how`, open[0], slug)
	}
	if why := next.Unready(w.s, id); why != "" {
		return fault.Refusedf("%s of %s cannot be approved yet: %s", id, slug, why)
	}
	if why := next.Outstanding(w.s, id); why != "" {
		return fault.Refusedf(`%s of %s cannot be approved yet: %s; "stile run %[2]s" sees to it`, id, slug, why)
	}
	// People may change their own minds, but not overrule a no that nobody has answered.
	last := w.s.Last(func(d snapshot.Decision) bool {
		return d.Doubt == "" && (d.Action == trust.Decline && d.Gate == id || d.Action == trust.Revise || d.Action == trust.Edit || d.Action == trust.Approve)
	})
	if last != nil && (last.Action == trust.Decline || last.Action == trust.Revise) && last.By != w.Person.Name && last.Ledger == len(w.st.Budget.Ledger) {
		return fault.Refusedf("%s sent %s of %s back, and nothing has changed since: %s", last.By, id, slug, last.Note)
	}
	return nil
}

// packet binds the decision to the gate's packet, if that is the one that the
// person saw. It fills seen in, so that a second try is held to the first.
func (w *draft) packet(ctx context.Context, id state.GateID, seen *string) (snapshot.Parts, error) {
	const prefix, fewest = "sha256:", 8
	parts, err := w.loader.Packet(ctx, w.s, id)
	if err != nil {
		return nil, err
	}
	digest, digits := parts.Digest(), strings.TrimPrefix(*seen, prefix)
	switch {
	case *seen != "" && len(digits) < fewest:
		return nil, fault.Usagef("--packet needs at least the first %d digits of the digest", fewest)
	case !strings.HasPrefix(digest, prefix+digits):
		return nil, fault.Refusedf(`the packet of %s has changed since you saw it; look again with "stile show %s %[1]s"`, id, w.s.Run.Slug)
	}
	*seen, w.line.Gate, w.line.Packet = digest, id, digest
	return parts, nil
}

// burden is a light correction if the packet was edited or declined since the
// gate was last approved.
func (w *draft) burden(id state.GateID) state.Burden {
	files := w.s.PacketFiles(id)
	for _, d := range slices.Backward(w.s.Decisions) {
		switch {
		case d.Action == trust.Approve && d.Gate == id:
			return state.Confirmation
		case d.Action == trust.Decline && d.Gate == id, d.Action == trust.Resume && d.Gate == id,
			d.Action == trust.Edit && slices.Contains(files, d.File):
			return state.LightCorrection
		}
	}
	return state.Confirmation
}

// Refusal is a no at a gate.
type Refusal struct {
	Slug   string
	Gate   state.GateID
	Reason string
	// Tasks are those that the reason is for, at G2. With none it goes to the
	// tasks that it mentions, or else to all.
	Tasks  []string
	Packet string // as in [Approval]
	Hold   string // leaves the run paused, for this reason
}

// Decline declines the gate that is on the table. Unless held, it then resumes
// the run, which sends the reason to whoever can act on it.
func (d *Desk) Decline(ctx context.Context, r Refusal) (*snapshot.Snapshot, error) {
	if err := required("--reason", &r.Reason); err != nil {
		return nil, err
	}
	if r.Gate != state.G2 && len(r.Tasks) > 0 {
		return nil, fault.Usagef("--task is for a decline at G2")
	}
	spent := false
	s, err := d.decide(ctx, r.Slug, trust.Decline, func(w *draft) (err error) {
		if err := w.onTable(r.Gate); err != nil {
			return err
		}
		if name := next.Missing(w.s, r.Gate); name != "" {
			return fault.Refusedf("%s of %s has nothing to decline yet: %s is missing", r.Gate, r.Slug, name)
		}
		if _, err := w.packet(ctx, r.Gate, &r.Packet); err != nil {
			return err
		}
		if r.Gate == state.G2 {
			if w.line.Tasks, err = w.tasks(r.Tasks, r.Reason); err != nil {
				return err
			}
		}
		w.line.Note, w.line.Hold = r.Reason, strings.TrimSpace(r.Hold)
		w.st.Gates[r.Gate] = state.Gate{By: w.line.By, At: w.line.At, Notes: r.Reason, Packet: w.line.Packet}
		if spent = w.st.PausedReason == state.ReasonBudget; !spent {
			w.st.Phase, w.st.PausedReason = state.PhasePaused, state.ReasonDeclined
		}
		w.subject = state.Subject{Verb: state.VerbDeclined, Gate: r.Gate}
		return nil
	})
	if err != nil || spent || strings.TrimSpace(r.Hold) != "" {
		return s, err
	}
	return d.Resume(ctx, Resumption{Slug: r.Slug})
}
