package decision

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Close ends a run without finishing it. It deletes nothing.
func (d *Desk) Close(ctx context.Context, slug, as, reason string) (*snapshot.Snapshot, error) {
	as, err := state.ParseClosure(as)
	if err == nil {
		err = required("--reason", &reason)
	}
	if err != nil {
		return nil, err
	}
	return d.decide(ctx, slug, trust.Close, func(w *draft) error {
		if err := w.allows(next.Move{}); err != nil {
			return err
		}
		// The line keeps the pause, for a reopening to restore.
		w.line.As, w.line.Note, w.line.Hold = as, reason, w.st.PausedReason
		w.st.Phase, w.st.PausedReason = state.PhaseClosed, ""
		w.st.Closure = &state.Closure{As: as, By: w.line.By, At: w.line.At, Reason: reason}
		w.subject = state.Subject{Verb: state.VerbClosed, As: as}
		return nil
	})
}

// Reopen puts a closed run back as it was: one that was staged must still be
// armed, and one that was paused must still be resumed.
func (d *Desk) Reopen(ctx context.Context, slug string) (*snapshot.Snapshot, error) {
	return d.decide(ctx, slug, trust.Reopen, func(w *draft) error {
		if err := w.allows(next.Move{}); err != nil {
			return err
		}
		w.subject = state.Subject{Verb: state.VerbReopened, As: w.st.Closure.As, Phase: state.PhasePaused}
		w.st.Phase, w.st.PausedReason, w.st.Closure = state.PhasePaused, w.formerPause(), nil
		w.updatePhase = w.st.PausedReason == ""
		return nil
	})
}

func (w *draft) formerPause() string {
	did := func(action trust.Action) *snapshot.Decision {
		return w.s.Last(func(d snapshot.Decision) bool { return d.Action == action })
	}
	has := func(status snapshot.GateStatus) bool {
		return slices.ContainsFunc(w.s.Gates, func(g snapshot.Gate) bool { return g.Status == status })
	}
	switch closed := did(trust.Close); {
	case w.s.Native() && did(trust.Arm) == nil:
		return state.ReasonStaged
	case closed != nil:
		return closed.Hold
	case has(snapshot.Declined):
		return state.ReasonDeclined
	case len(w.st.Budget.Ledger) == 0 && !has(snapshot.Approved):
		return state.ReasonStaged
	}
	return ""
}
