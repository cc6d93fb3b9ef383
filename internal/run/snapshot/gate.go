package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/trust"
)

// GateStatus is what a gate's entry is worth now.
type GateStatus string

// The statuses of a gate.
const (
	Undecided GateStatus = "undecided"
	Approved  GateStatus = "approved"
	Declined  GateStatus = "declined"
	Stale     GateStatus = "stale"     // approved, but for content that has changed since
	Untrusted GateStatus = "untrusted" // decided, but by nobody who may
)

// Gate is one gate of a run.
type Gate struct {
	ID     state.GateID
	Status GateStatus
	// Why explains a stale or untrusted gate, as a clause.
	Why string
	// Decision is nil for an undecided gate, and for one that Gateline recorded.
	Decision *Decision
	// Seen is the commit whose content the approval stands for.
	Seen string
	// Changed names the parts of the packet that differ from those approved.
	Changed []string

	now Parts // the packet as it is, if that was needed to tell whether the approval holds
}

// Gate returns a gate of the run's profile, or nil.
func (s *Snapshot) Gate(id state.GateID) *Gate {
	if i := slices.IndexFunc(s.Gates, func(g Gate) bool { return g.ID == id }); i >= 0 {
		return &s.Gates[i]
	}
	return nil
}

// Frontier returns the first gate whose approval does not hold, or nil.
func (s *Snapshot) Frontier() *Gate {
	if i := slices.IndexFunc(s.Gates, func(g Gate) bool { return g.Status != Approved }); i >= 0 {
		return &s.Gates[i]
	}
	return nil
}

// WorkPhase returns the phase in which the frontier is decided.
func (s *Snapshot) WorkPhase() state.Phase {
	if gate := s.Frontier(); gate != nil {
		return gate.ID.Phase()
	}
	return state.PhaseDone
}

// Reopens returns the phase to which a decision sends the run back, or "".
func Reopens(d trust.Decision) state.Phase {
	switch {
	case d.Action == trust.Revise:
		return state.Phase(d.To)
	case d.Action == trust.Resolve && (d.Disposition == state.RePlan || d.Answer == state.Close):
		return state.PhasePlan
	case d.Action == trust.Update && len(d.Paths) > 0:
		return state.PhaseImplement
	}
	return ""
}

func (l *Loader) loadGates(ctx context.Context, s *Snapshot) error {
	s.Sealed, s.Offered = l.Offered(), l.Offered()
	if d := s.sealing(); d != nil {
		s.Sealed = Commands{d.Test, d.Setup}
	}
	for _, id := range s.State.Profile.Gates() {
		gate, err := l.loadGate(ctx, s, id)
		if err != nil {
			return err
		}
		if earlier := s.Frontier(); earlier != nil && gate.Status == Approved && !s.Run.Landed {
			gate.Status, gate.Why = Stale, fmt.Sprintf("%s is %s", earlier.ID, earlier.Status)
		}
		s.Gates = append(s.Gates, gate)
	}
	return nil
}

// seals reports whether a decision on G1 fixes the standing commands. Resolving
// a failed setup or base does, as mending it means changing them.
func seals(d Decision) bool { return d.Action == trust.Approve || d.Action == trust.Resolve }

// Offered returns the commands that an approval of G1 would seal now.
func (l *Loader) Offered() Commands { return Commands{l.Store.Manifest.Test, l.Store.Manifest.Setup} }

func (l *Loader) loadGate(ctx context.Context, s *Snapshot, id state.GateID) (Gate, error) {
	entry := s.State.Gates[id]
	gate, action := Gate{ID: id, Status: Approved}, trust.Approve
	switch {
	case entry.Declined():
		gate.Status, action = Declined, trust.Decline
	case !entry.Approved:
		return Gate{ID: id, Status: Undecided}, nil
	}
	at := s.lastIndex(func(d Decision) bool { return d.Gate == id && (d.Action == trust.Approve || d.Action == trust.Decline) })
	if at >= 0 && s.Decisions[at].Action == action && s.Decisions[at].By == entry.By {
		gate.Decision = &s.Decisions[at]
	}
	switch {
	case gate.Decision == nil && (s.Native() || entry.Packet != ""):
		gate.Status, gate.Why = Untrusted, "it is not in the decision log"
	case gate.Decision == nil && s.Guarded && !s.Run.Landed:
		gate.Status, gate.Why = Untrusted, "it is not signed"
	case gate.Decision != nil && gate.Decision.Doubt != "":
		gate.Status, gate.Why = Untrusted, gate.Decision.Doubt
	}
	// Once a run has landed, its base moves on and there is nothing left to stop.
	if gate.Status != Approved || s.Run.Landed {
		return gate, nil
	}
	return gate, l.age(ctx, s, &gate, at)
}

// age makes an approved gate stale if the run was sent back, or its packet has
// changed, since the decision at the given index.
func (l *Loader) age(ctx context.Context, s *Snapshot, gate *Gate, at int) error {
	for _, d := range s.Decisions[at+1:] {
		if to := Reopens(d.Decision); to != "" && d.Doubt == "" && !gate.ID.Phase().Before(to) {
			gate.Status, gate.Why = Stale, fmt.Sprintf("%s sent the run back to %s", d.By, to)
		}
	}
	if gate.Decision == nil {
		return nil
	}
	var bound Parts
	bound, gate.Seen = s.Bound(gate.ID)
	now, err := l.Rebind(ctx, s, gate.ID)
	if err != nil {
		return err
	}
	gate.now, gate.Changed = now, bound.Differences(now)
	if len(gate.Changed) > 0 {
		gate.Status, gate.Why = Stale, describe(gate.Changed)+" changed since it was approved"
	}
	return nil
}

// Bound returns the parts that a gate's last approval binds, after any answer
// to an extension that recorded new digests, and the commit that was approved.
func (s *Snapshot) Bound(id state.GateID) (parts Parts, seen string) {
	for _, d := range s.Decisions {
		if d.Action == trust.Approve && d.Gate == id {
			parts, seen = d.Bound, d.Commit
		} else if again, ok := d.Rebound[id]; ok && d.Doubt == "" && d.Action == trust.Resolve {
			parts = again.Bound
		}
	}
	return parts, seen
}

// approvedCommands returns the commands in G1's packet as it was last approved.
func (s *Snapshot) approvedCommands() Commands {
	if d := s.Last(func(d Decision) bool { return d.Action == trust.Approve && d.Gate == state.G1 }); d != nil {
		return Commands{d.Test, d.Setup}
	}
	return Commands{}
}

func describe(parts []string) string {
	const shown = 3
	names := make([]string, 0, shown)
	for _, part := range parts[:min(len(parts), shown)] {
		switch {
		case part == partDiff:
			part = "the code"
		case part == partBase:
			part = "the base branch"
		case part == partCommands:
			part = "the commands"
		case strings.HasPrefix(part, partGate):
			part = "the packet of " + strings.TrimPrefix(part, partGate)
		}
		names = append(names, strings.TrimPrefix(part, partPin))
	}
	if len(parts) > shown {
		names = append(names, fmt.Sprintf("%d more", len(parts)-shown))
	}
	return strings.Join(names, ", ")
}
