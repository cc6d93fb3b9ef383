package view

import (
	"context"
	"slices"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// Packet is all that a person needs to decide a gate. It is read in this order:
// Decisions, Return, Doubts, Lead, Change, Reading, Plan. Requests go with the
// Return if there is one, and else after the Doubts.
type Packet struct {
	Slug    string              `json:"slug"`
	Title   string              `json:"title"`
	Gate    state.GateID        `json:"gate"`
	Subject string              `json:"subject"` // what the gate decides, in a few words
	Status  snapshot.GateStatus `json:"status"`
	Why     string              `json:"why,omitempty"` // it is stale or untrusted
	By      string              `json:"by,omitempty"`
	// Signature is that of the gate's decision, if the log has it.
	Signature Signature `json:"signature,omitempty"`
	// Digest identifies the packet. A decision that quotes it is refused once the packet differs.
	Digest string `json:"digest"`
	Commit string `json:"commit"` // the run's tip, from which the packet was made
	// Open says that the gate is the one to be decided. Obstacle then says why the
	// reader cannot approve it yet, if they cannot.
	Open     bool   `json:"open"`
	Obstacle string `json:"obstacle,omitempty"`
	// Moves are what the reader can do about an open gate, approving and declining first.
	Moves    []next.Move   `json:"moves"`
	Findings []agc.Finding `json:"findings"` // on its files; the blocking ones first

	// Decisions are those made at this gate so far, oldest first.
	Decisions []Decision `json:"decisions"`
	// Return is set when the gate is back after a decision. Difference is then a
	// patch from what was decided on to what is there now.
	Return     *Return `json:"return,omitempty"`
	Difference string  `json:"difference,omitempty"`

	Doubts   []Doubt             `json:"doubts"`
	Requests []snapshot.Standing `json:"requests,omitempty"` // with Change
	LeftOut  []string            `json:"left_out,omitempty"` // changes of its jobs that were not taken

	Documents []Document `json:"documents"`
	// Lead and Reading are Documents as a person should read them: the section
	// that is likeliest to be disagreed with, and then all the rest. At a patch
	// run's G2, Reading also has the brief that the change is to meet.
	Lead    *Section   `json:"-"`
	Reading []Document `json:"-"`
	// Files are those of the run's folder that the gate binds, and Pinned those
	// of the repository. [Viewer.File] reads both.
	Files       []string          `json:"files"`
	Pinned      []string          `json:"pinned,omitempty"`
	Definitions map[string]string `json:"definitions"`

	Plan   *Plan   `json:"plan,omitempty"`   // where the gate binds the work items
	Change *Change `json:"change,omitempty"` // where it binds the code
}

// plans reports whether a stage's gate binds the work items and their checks.
func plans(stage state.Stage) bool { return slices.Contains(stage.Packet, state.WorkItems) }

// builds reports whether a stage's gate binds the code.
func builds(stage state.Stage) bool { return slices.Contains(stage.Packet, state.Reviews) }

// Packet returns a gate's packet, for whoever git knows.
func (v *Viewer) Packet(ctx context.Context, s *snapshot.Snapshot, id state.GateID) (*Packet, error) {
	gate, stage := s.Gate(id), s.State.Profile.Stage(id)
	if gate == nil {
		return nil, fault.Usagef("%s is a %s run, which has no %s", s.Run.Slug, s.State.Profile, id)
	}
	parts, err := v.loader.Packet(ctx, s, id)
	if err != nil {
		return nil, err
	}
	p := &Packet{
		Slug: s.Run.Slug, Title: s.Title(), Gate: id, Subject: stage.Subject, Status: gate.Status, Why: gate.Why,
		By: s.State.Gates[id].By, Digest: parts.Digest(), Commit: s.Run.Commit, Open: next.OnTable(s, id), Moves: []next.Move{},
		Findings: findings(s, id), Decisions: decisionsAt(s, id), LeftOut: v.leftOut(s, stage),
		Documents: documents(s, id), Files: append([]string{}, s.PacketFiles(id)...), Definitions: Definitions(s),
	}
	if gate.Decision != nil {
		p.Signature = SignatureOf(gate.Decision)
	}
	if p.Open {
		p.Moves = v.gateMoves(ctx, s, id)
		p.Obstacle = p.Moves[0].Obstacle
	}
	if p.Return, p.Difference, err = v.returning(ctx, s, gate); err != nil {
		return nil, err
	}
	switch {
	case plans(stage):
		standing := v.loader.Offered()
		if gate.Status == snapshot.Approved {
			standing = s.Sealed
		}
		p.Plan, p.Pinned = plan(s, standing), s.Sources.File.Pinned()
	case builds(stage):
		p.Requests = v.loader.Standings(s)
		if p.Change, err = v.change(ctx, s, p.Requests); err != nil {
			return nil, err
		}
	}
	p.Doubts = v.doubts(ctx, s, stage, p)
	reading := p.Documents
	if p.Change != nil && slices.ContainsFunc(criteria(s), func(c aac.Criterion) bool { return abridged(s, c) }) {
		reading = append(slices.Clip(reading), document(s, s.Docs.Brief.Document))
	}
	p.Lead, p.Reading = arrange(p, reading)
	return p, nil
}

// gateMoves returns approving and declining, and then the other moves of the
// gate's inbox item, if it has one.
func (v *Viewer) gateMoves(ctx context.Context, s *snapshot.Snapshot, id state.GateID) []next.Move {
	policy := v.policy(ctx)
	moves := []next.Move{{Action: next.MoveApprove, Gate: id}, {Action: next.MoveDecline, Gate: id}}
	for i, move := range moves {
		if err := next.Obstacle(s, policy.Person, move); err != nil {
			moves[i].Obstacle = err.Error()
		}
	}
	for _, item := range next.Derive(s, policy).Items {
		for _, move := range item.Moves {
			if item.Gate == id && move.Action != next.MoveApprove && move.Action != next.MoveDecline {
				moves = append(moves, move)
			}
		}
	}
	return moves
}

func findings(s *snapshot.Snapshot, id state.GateID) []agc.Finding {
	list := append([]agc.Finding{}, next.Faults(s, id)...)
	for _, name := range s.PacketFiles(id) {
		list = append(list, slices.DeleteFunc(slices.Clone(s.Findings[name]), agc.Finding.Blocks)...)
	}
	return list
}

// leftOut gathers what was not taken from the jobs of a stage.
func (v *Viewer) leftOut(s *snapshot.Snapshot, stage state.Stage) []string {
	var paths []string
	for _, entry := range s.State.Budget.Ledger {
		if entry.Job != "" && stage.Has(entry.Role) && entry.Outcome != state.OutcomeConflict {
			paths = append(paths, v.loader.Note(s, entry.Job).LeftOut...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
