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
		if err := w.allows(next.Move{Gate: a.Gate}); err != nil {
			return err
		}
		parts, err := w.packet(ctx, a.Gate, &a.Packet)
		if err != nil {
			return err
		}
		line := &w.line
		line.Bound, line.Burden, line.Note, line.Hold = parts, a.Burden, typed(a.Notes), typed(a.Hold)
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
		w.goOn()
		if line.Hold != "" {
			return w.hold(line.Hold)
		}
		return nil
	})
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
	// Comments are on lines of the change, at G2. With any, Reason may be empty.
	Comments []trust.Comment
	// Tasks are those that the reason is for, at G2. With none it goes to the
	// tasks whose id or file it names, or else to all.
	Tasks  []string
	Packet string // as in [Approval]
	Hold   string // leaves the run paused, for this reason
}

// Decline declines the gate that is on the table. Unless held, it then resumes
// the run, which sends the reason to whoever can act on it. At G2 the reason and
// each comment also join the contract, as requests.
func (d *Desk) Decline(ctx context.Context, r Refusal) (*snapshot.Snapshot, error) {
	if err := required("--reason", &r.Reason); err != nil && len(r.Comments) == 0 {
		return nil, err
	}
	if r.Gate != state.G2 && len(r.Tasks) > 0 {
		return nil, fault.Usagef("--task is for a decline at G2")
	}
	if r.Gate != state.G2 && len(r.Comments) > 0 {
		return nil, fault.Usagef("--comment is for a decline at G2")
	}
	spent := false
	s, err := d.decide(ctx, r.Slug, trust.Decline, func(w *draft) error {
		if err := w.allows(next.Move{Gate: r.Gate}); err != nil {
			return err
		}
		if _, err := w.packet(ctx, r.Gate, &r.Packet); err != nil {
			return err
		}
		w.line.Note, w.line.Hold = r.Reason, typed(r.Hold)
		if r.Gate == state.G2 {
			if err := w.request(ctx, r.Reason, r.Comments, r.Tasks); err != nil {
				return err
			}
		}
		w.st.Gates[r.Gate] = state.Gate{By: w.line.By, At: w.line.At, Notes: w.line.Note, Packet: w.line.Packet}
		spent = w.st.PausedReason == state.ReasonBudget
		if !spent {
			w.st.Phase, w.st.PausedReason = state.PhasePaused, state.ReasonDeclined
		}
		w.subject = state.Subject{Verb: state.VerbDeclined, Gate: r.Gate}
		return nil
	})
	if err != nil || spent || typed(r.Hold) != "" {
		return s, err
	}
	return d.Resume(ctx, Resumption{Slug: r.Slug})
}
