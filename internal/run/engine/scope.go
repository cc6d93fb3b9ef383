package engine

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// scope decides which of a job's changes are taken.
type scope struct {
	s      *snapshot.Snapshot
	layout record.Layout
	role   state.Role
	unit   *snapshot.Unit // nil unless the job has a task
	// pinned is what acceptance.yaml pins: the architect's, and nobody else's.
	pinned []string
	// conflicts are the paths that a merge left for the job to resolve.
	conflicts []string
	sweep     *Sweep // nil in a run
	// existed reports whether a path was there before the job.
	existed func(path string) bool
}

func (sc scope) takes(change git.Entry) bool {
	pinned := slices.Contains(sc.pinned, change.Path)
	if name, ok := strings.CutPrefix(change.Path, sc.s.Run.Dir+"/"); ok {
		plain := change.ID == "" || change.Mode.Regular()
		if pinned {
			return plain && sc.role == state.Architect && !snapshot.Reserved(name)
		}
		return plain && sc.takesRecord(name, change.ID == "")
	}
	switch {
	case sc.layout.Guards(change.Path) || change.Mode == git.ModeSubmodule:
		return false
	case sc.sweep != nil:
		return (change.ID == "" || change.Mode.Regular()) && sc.sweep.Covers != nil && sc.sweep.Covers(change.Path)
	case sc.role == state.Architect:
		return pinned
	case slices.ContainsFunc(sc.pinned, func(pin string) bool { return record.Touches(change.Path, pin) }):
		return false
	case sc.role == state.Implementer:
		return sc.unit != nil && surface.Surface(sc.unit.Item.Surface).Covers(change.Path) || slices.Contains(sc.conflicts, change.Path)
	case sc.role == state.Verifier:
		return change.ID != "" && testrun.KindOf(change.Path).OfTests() && !sc.existed(change.Path)
	}
	return false
}

// takesRecord is takes for a file of the run's own folder.
func (sc scope) takesRecord(name string, deleted bool) bool {
	switch {
	case state.Matches(name, sc.role.Part().Writes...):
		return !deleted || sc.role == state.Architect
	case deleted:
		return false
	case strings.HasPrefix(name, snapshot.EvidenceDir):
		return !sc.existed(sc.s.Run.Path(name))
	}
	return name == sc.unit.Own(sc.role.Part().Owes)
}

// scopeText describes a role's scope for its brief.
func scopeText(s *snapshot.Snapshot, role state.Role, task string) []string {
	var text []string
	unit, part := s.Units[task], role.Part()
	if role == state.Implementer {
		text = slices.Clone(unit.Item.Surface)
	}
	text = append(text, s.Run.Path(unit.Own(part.Owes)))
	for _, pattern := range part.Writes {
		folder, _, _ := strings.Cut(pattern, "*")
		text = append(text, s.Run.Path(folder))
	}
	return append(text, s.Run.Path(snapshot.EvidenceDir))
}
