package decision

import (
	"context"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Seal has a run use the manifest's test and setup as they are now. That is a
// new approval of G1, so the checks run again and a later gate goes stale.
// Confirm is shown the differences first, and nothing is written if it fails.
// With no difference, Seal returns false.
func (d *Desk) Seal(ctx context.Context, slug string, confirm func(changes []string) error) (s *snapshot.Snapshot, sealed bool, err error) {
	s, err = d.decide(ctx, slug, trust.Approve, func(w *draft) error {
		changes, seen := w.s.Sealed.Changes(w.s.Offered), ""
		switch gate := w.s.Gate(state.G1); {
		case gate.Status != snapshot.Approved:
			return fault.Refusedf("G1 of %s is %s, and approving it seals the commands", w.s.Run.Slug, gate.Status)
		case len(changes) == 0:
			return errNothing
		}
		if err := confirm(changes); err != nil {
			return err
		}
		parts, err := w.packet(ctx, state.G1, &seen)
		if err != nil {
			return err
		}
		line := &w.line
		line.Bound, line.Burden, line.Note = parts, state.Confirmation, strings.Join(changes, "; ")
		line.Test, line.Setup = w.s.Offered.Test, w.s.Offered.Setup
		w.st.Gates[state.G1] = state.Gate{Approved: true, By: line.By, At: line.At, Notes: line.Note, Burden: line.Burden, Packet: line.Packet}
		w.subject = state.Subject{Verb: state.VerbApproved, Gate: state.G1, Burden: line.Burden}
		w.updatePhase, sealed = w.st.Phase != state.PhasePaused, true
		return nil
	})
	return s, sealed, err
}
