package next

import (
	"fmt"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
)

// Faults returns the blocking findings of a gate's packet. A review that no
// engine of Stile's took in is held only to the sections that its own tool asked for.
func Faults(s *snapshot.Snapshot, id state.GateID) []agc.Finding {
	var faults []agc.Finding
	for _, name := range s.PacketFiles(id) {
		found := s.Blocking(name)
		if snapshot.IsReview(name) && !s.Native() {
			found = slices.DeleteFunc(found, func(f agc.Finding) bool { return f.Class != "missing-section" })
		}
		faults = append(faults, found...)
	}
	return faults
}

// Unready says why a gate's packet cannot be approved, or returns "". A
// snapshot that was only skimmed gets no complaint about its documents.
func Unready(s *snapshot.Snapshot, id state.GateID) string {
	if name := Missing(s, id); name != "" {
		return name + " is missing"
	}
	if id == state.G2 {
		if len(s.State.Tasks) == 0 {
			return "no task has been built"
		}
		for _, task := range s.State.Tasks {
			if !task.Status.Complete() {
				return fmt.Sprintf("task %s is %s", task.ID, task.Status)
			}
		}
	}
	if faults := Faults(s, id); len(faults) > 0 {
		return summarize(faults)
	}
	return ""
}

// Missing names the first file that a gate's packet lacks, or returns "".
func Missing(s *snapshot.Snapshot, id state.GateID) string {
	stage := s.State.Profile.Stage(id)
	var needed []string
	for _, part := range slices.Backward(stage.Parts) {
		if slices.Contains(stage.Packet, part.Owes) {
			needed = append(needed, part.Owes)
		}
	}
	for _, pattern := range append(needed, stage.Needs...) {
		switch {
		case len(s.Matching(pattern)) > 0:
		case pattern == state.WorkItems:
			return "a work item under " + snapshot.TasksDir
		case pattern == state.Reviews:
			return "a review"
		default:
			return pattern
		}
	}
	return ""
}

func summarize(findings []agc.Finding) string {
	text := fmt.Sprintf("%s: %s", agc.ParseLocation(findings[0].Location).Path, findings[0].What)
	if len(findings) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(findings)-1)
	}
	return text
}

// offer rests at a gate, or at the file that keeps its packet from being approved.
func (r *run) offer(gate *snapshot.Gate) Step {
	for _, name := range r.PacketFiles(gate.ID) {
		if faults := r.Blocking(name); len(faults) > 0 && len(Faults(r.Snapshot, gate.ID)) > 0 {
			return rest(Item{Kind: KindMalformed, Gate: gate.ID, Summary: summarize(faults), Moves: []Move{{Action: MoveEdit, File: name}, {Action: MoveDecline, Gate: gate.ID}}})
		}
	}
	if why := Unready(r.Snapshot, gate.ID); why != "" {
		return rest(Item{Kind: KindMalformed, Gate: gate.ID, Summary: why, Moves: []Move{checkout}})
	}
	return rest(r.gateItem(gate))
}

// Outstanding says what the engine has yet to do before a ready packet may be
// approved, or returns "". Commits made by hand after G2 are the exception: the
// person is shown the difference, and may approve it as it stands.
func Outstanding(s *snapshot.Snapshot, id state.GateID) string {
	r := &run{Snapshot: s}
	switch {
	case r.busy():
		return "a job is running"
	case id != state.G2 || s.State.Code == "" || s.Units == nil || state.PhaseImplement.Before(s.State.Phase):
		return ""
	case s.State.Code != s.Code:
		return "the branch has commits that have not been checked and reviewed"
	}
	for _, id := range s.TaskIDs() {
		if task := s.State.Task(id); task == nil || task.Basis != "" && task.Basis != s.Units[id].Basis {
			return fmt.Sprintf("task %s has not been built as it is now planned", id)
		}
	}
	switch {
	case s.Units[acceptance.RunUnit].Report() == nil:
		return "the checks have not run on the whole change"
	case s.State.Profile.Stage(id).Has(state.Verifier) && r.reviewedSince(r.lastGood(state.Verifier, "")):
		return "the latest work has not been verified"
	}
	return ""
}
