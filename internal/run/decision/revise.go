package decision

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Revision sends a run back to an earlier phase.
type Revision struct {
	Slug    string
	To      state.Phase
	Note    string
	Tasks   []string      // as in [Refusal], for a return to implement
	Profile state.Profile // a heavier one, or ""
}

// Revise sends a run back with a note for the role of that phase. The phase's
// gate and the later ones go stale. A task whose work item and criteria come
// through unchanged stays complete.
func (d *Desk) Revise(ctx context.Context, r Revision) (*snapshot.Snapshot, error) {
	if !slices.Contains([]state.Phase{state.PhaseSpec, state.PhasePlan, state.PhaseImplement}, r.To) {
		return nil, fault.Usagef("--to is spec, plan or implement, not %q", r.To)
	}
	if r.To != state.PhaseImplement && len(r.Tasks) > 0 {
		return nil, fault.Usagef("--task goes with --to implement")
	}
	if err := required("--note", &r.Note); err != nil {
		return nil, err
	}
	return d.decide(ctx, r.Slug, trust.Revise, func(w *draft) (err error) {
		if err := w.started(); err != nil {
			return err
		}
		if err := w.upgrade(r); err != nil {
			return err
		}
		switch {
		case w.s.Landed():
			return fault.Refusedf("%s has landed; start a new run for further work", r.Slug)
		case r.To == state.PhaseSpec && w.st.Profile == state.Patch:
			return fault.Refusedf("a patch run has no spec; add --profile standard to give it one")
		case snapshot.Before(w.s.WorkPhase(), r.To):
			return fault.Refusedf("%s has not reached %s: %s is %s", r.Slug, r.To, w.s.Frontier().ID, w.s.Frontier().Status)
		}
		if r.To == state.PhaseImplement {
			if w.line.Tasks, err = w.tasks(r.Tasks, r.Note); err != nil {
				return err
			}
		}
		// The note takes the place of a decline that was being held.
		for _, gate := range w.s.Gates {
			if gate.Status == snapshot.Declined {
				w.st.Gates[gate.ID] = state.Gate{}
			}
		}
		w.line.To, w.line.Note = string(r.To), r.Note
		w.subject = state.Subject{Verb: state.VerbRevised, Phase: r.To}
		w.goOn()
		return nil
	})
}

func (w *draft) upgrade(r Revision) error {
	weight := func(p state.Profile) int { return slices.Index(state.Profiles(), p) }
	switch {
	case r.Profile == "" || r.Profile == w.st.Profile:
		return nil
	case weight(r.Profile) < weight(w.st.Profile):
		return fault.Refusedf("a run can only move to a heavier profile, and %s is %s", r.Slug, w.st.Profile)
	case w.st.Profile == state.Patch && r.To != state.PhaseSpec:
		return fault.Usagef("a %s run starts from a spec, so this needs --to spec", r.Profile)
	}
	w.st.Profile, w.line.Profile = r.Profile, string(r.Profile)
	for _, id := range r.Profile.Gates() {
		if _, ok := w.st.Gates[id]; !ok {
			w.st.Gates[id] = state.Gate{}
		}
	}
	return nil
}
