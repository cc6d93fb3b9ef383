package next

import (
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

// OnTable reports whether a gate is the one to be decided, ready or not.
func OnTable(s *snapshot.Snapshot, id state.GateID) bool {
	return Unmovable(s, MoveApprove) == nil && onTable(s, id) == nil
}
