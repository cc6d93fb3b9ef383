package decision

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Revision sends a run back to an earlier phase.
type Revision struct {
	Slug string
	To   state.Phase
	Note string
	// Comments are on lines of the change, for a return to implement. With any, Note may be empty.
	Comments []trust.Comment
	Tasks    []string      // as in [Refusal], for a return to implement
	Profile  state.Profile // a heavier one, or ""
}

// Revise sends a run back with a note for the role of that phase. The phase's
// gate and the later ones go stale. A task whose work item and criteria come
// through unchanged stays complete. A note for the builders joins the contract,
// as a request.
func (d *Desk) Revise(ctx context.Context, r Revision) (*snapshot.Snapshot, error) {
	if !slices.Contains(next.Revisable(), r.To) {
		return nil, fault.Usagef("--to is spec, plan or implement, not %q", r.To)
	}
	if r.To != state.PhaseImplement && len(r.Tasks) > 0 {
		return nil, fault.Usagef("--task goes with --to implement")
	}
	if err := required("--note", &r.Note); err != nil && len(r.Comments) == 0 {
		return nil, err
	}
	return d.decide(ctx, r.Slug, trust.Revise, func(w *draft) error {
		if err := w.allows(next.Move{To: r.To, Profile: r.Profile}); err != nil {
			return err
		}
		w.upgrade(r.Profile)
		w.line.To, w.line.Note = string(r.To), r.Note
		if r.To == state.PhaseImplement {
			if err := w.request(ctx, r.Note, r.Comments, r.Tasks); err != nil {
				return err
			}
		}
		// The note takes the place of a decline that was being held.
		for _, gate := range w.s.Gates {
			if gate.Status == snapshot.Declined {
				w.st.Gates[gate.ID] = state.Gate{}
			}
		}
		w.subject = state.Subject{Verb: state.VerbRevised, Phase: r.To}
		w.goOn()
		return nil
	})
}

// upgrade moves the run to a heavier profile, if one is given.
func (w *draft) upgrade(profile state.Profile) {
	if !w.st.Profile.Lighter(profile) {
		return
	}
	w.st.Profile, w.line.Profile = profile, string(profile)
	for _, id := range profile.Gates() {
		if _, ok := w.st.Gates[id]; !ok {
			w.st.Gates[id] = state.Gate{}
		}
	}
}
