package decision

import (
	"context"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Resolution answers an escalation.
type Resolution struct {
	Slug        string
	Index       int
	Note        string
	Disposition state.Disposition // "" lets the work go on where it stopped
	Answer      state.Answer      // of an extension, which needs one
	Hold        string            // leaves the run paused, for this reason
}

// Resolve answers an escalation. Unless held, answering the last one also
// resumes a run that it had paused.
func (d *Desk) Resolve(ctx context.Context, r Resolution) (*snapshot.Snapshot, error) {
	if err := required("--note", &r.Note); err != nil {
		return nil, err
	}
	r.Hold = typed(r.Hold)
	resumes := false
	s, err := d.decide(ctx, r.Slug, trust.Resolve, func(w *draft) error {
		resumes = r.Hold == "" && next.Resumes(w.s, next.MoveResolve)
		return w.resolve(ctx, r)
	})
	if err != nil || !resumes {
		return s, err
	}
	return d.Resume(ctx, Resumption{Slug: r.Slug})
}

func (w *draft) resolve(ctx context.Context, r Resolution) error {
	if err := w.allows(next.Move{Index: &r.Index, Disposition: r.Disposition, Answer: r.Answer}); err != nil {
		return err
	}
	e, line := &w.st.Escalations[r.Index], &w.line
	line.Index, line.Note, line.Disposition, line.Answer, line.Hold = &r.Index, r.Note, r.Disposition, r.Answer, r.Hold
	switch {
	case e.Task != "":
		line.Tasks = []string{e.Task}
	case e.Rule == "":
		line.Tasks = router{s: w.s}.tasks(e.Reason)
	default:
		line.Tasks = router{s: w.s}.tasks(r.Note)
	}
	if e.Rule == next.RuleSetup || e.Rule == next.RuleBase {
		offered := w.loader.Offered()
		line.Gate, line.Test, line.Setup = state.G1, offered.Test, offered.Setup
	}
	e.Resolved, e.ResolvedBy, e.ResolvedAt, e.Resolution = true, line.By, line.At, r.Note
	e.Disposition, e.Answer = r.Disposition, r.Answer
	w.subject = state.Subject{Verb: state.VerbResolved, Index: r.Index, Disposition: r.Disposition, Answer: r.Answer}
	if r.Answer == state.Grow || r.Answer == state.Narrow {
		if err := w.amend(ctx, *e, r); err != nil {
			return err
		}
	}
	if r.Hold != "" {
		return w.hold(r.Hold)
	}
	w.updatePhase = w.st.Phase != state.PhasePaused && snapshot.Reopens(*line) != ""
	return nil
}

// amend changes the contract as an owner's answer says. The answer is itself a
// person's decision on that change, so the gates that it touches record their
// new digests instead of going stale.
func (w *draft) amend(ctx context.Context, e state.Escalation, r Resolution) error {
	unit := w.s.Units[e.Task]
	files, err := w.s.Sources.Answer(unit.Chain, e.Finding, r.Answer, r.Note)
	if err != nil {
		return fault.Refusedf("%s: %w", r.Answer, err)
	}
	for path, content := range files {
		w.change.Put(path, content)
	}
	after, err := w.preview(ctx)
	if err != nil {
		return err
	}
	if task := w.st.Task(e.Task); task != nil && task.Basis == unit.Basis && after.Units[e.Task] != nil {
		task.Basis = after.Units[e.Task].Basis
	}
	for _, gate := range w.s.Gates {
		if gate.Status != snapshot.Approved || gate.Decision == nil || len(after.Gate(gate.ID).Changed) == 0 || w.permitted(gate.ID) != nil {
			continue
		}
		parts, err := w.loader.Rebind(ctx, after, gate.ID)
		if err != nil {
			return err
		}
		if w.line.Rebound == nil {
			w.line.Rebound = map[state.GateID]trust.Binding{}
		}
		entry := w.st.Gates[gate.ID]
		entry.Packet = parts.Digest()
		w.st.Gates[gate.ID], w.line.Rebound[gate.ID] = entry, trust.Binding{Packet: entry.Packet, Bound: parts}
	}
	return nil
}
