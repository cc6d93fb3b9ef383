package decision

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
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
	r.Hold = strings.TrimSpace(r.Hold)
	s, err := d.decide(ctx, r.Slug, trust.Resolve, func(w *draft) error { return w.resolve(ctx, r) })
	if err != nil || r.Hold != "" || len(s.OpenEscalations()) > 0 {
		return s, err
	}
	if reason := s.State.PausedReason; reason == state.ReasonEscalation || reason == state.ReasonRoundCap {
		return d.Resume(ctx, Resumption{Slug: r.Slug})
	}
	return s, nil
}

func (w *draft) resolve(ctx context.Context, r Resolution) (err error) {
	slug := w.s.Run.Slug
	if r.Index < 0 || r.Index >= len(w.st.Escalations) {
		return fault.Usagef(`%s has no escalation %d; "stile inbox" gives the index`, slug, r.Index)
	}
	e := &w.st.Escalations[r.Index]
	if !slices.Contains(w.s.OpenEscalations(), r.Index) {
		return fault.Refusedf("escalation %d of %s is already resolved, by %s", r.Index, slug, e.ResolvedBy)
	}
	if err := w.routable(*e, r); err != nil {
		return err
	}
	line := &w.line
	line.Index, line.Note, line.Disposition, line.Answer, line.Hold = &r.Index, r.Note, r.Disposition, r.Answer, r.Hold
	switch {
	case e.Task != "":
		line.Tasks = []string{e.Task}
	case e.Rule == "":
		line.Tasks, _ = w.tasks(nil, e.Reason)
	default:
		line.Tasks, _ = w.tasks(nil, r.Note)
	}
	if e.Rule == next.RuleSetup {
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
	w.follow = w.st.Phase != state.PhasePaused && snapshot.Reopens(*line) != ""
	return nil
}

// routable refuses an answer or a disposition that the escalation has no use for.
func (w *draft) routable(e state.Escalation, r Resolution) error {
	extension := e.Rule == acceptance.RuleExtension
	building, task := w.s.WorkPhase() == state.PhaseImplement, w.st.Task(e.Task)
	switch {
	case extension && r.Answer == "":
		return fault.Usagef("escalation %d is an extension, and needs --answer grow, close or narrow", r.Index)
	case extension && r.Disposition != "":
		return fault.Usagef("escalation %d is an extension, which --answer routes; leave out --disposition", r.Index)
	case !extension && r.Answer != "":
		return fault.Usagef("--answer is for extensions, and escalation %d is not one", r.Index)
	case r.Disposition == state.RePlan && snapshot.Before(w.s.WorkPhase(), state.PhasePlan):
		return fault.Refusedf("%s has no plan yet; leave out --disposition", r.Slug)
	case r.Disposition != "" && r.Disposition != state.RePlan && !building && e.Rule != "":
		return fault.Refusedf("%s is not being built, so %s does not apply", r.Slug, r.Disposition)
	case r.Disposition == state.ReReview && task != nil && !task.Built():
		return fault.Refusedf("no work on task %s has landed, so there is nothing to review; leave out --disposition", e.Task)
	}
	return nil
}

// amend changes the contract as an owner's answer says. The answer is itself a
// person's decision on that change, so the gates that it touches record their
// new digests instead of going stale.
func (w *draft) amend(ctx context.Context, e state.Escalation, r Resolution) error {
	unit := w.s.Units[e.Task]
	if unit == nil {
		return fault.Refusedf("task %s is no longer in the plan; answer close", e.Task)
	}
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
