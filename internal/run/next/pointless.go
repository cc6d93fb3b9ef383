package next

import (
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Pointless lists the running jobs that a later decision has overtaken. The
// engine ends them, and the role's next job continues from their files.
func Pointless(s *snapshot.Snapshot) []string {
	var ids []string
	for i, job := range s.State.Budget.Ledger {
		overtakes := func(d snapshot.Decision) bool { return d.Doubt == "" && d.Ledger > i && ends(d.Decision, job) }
		if Live(job) && (s.State.Phase == state.PhaseClosed || s.Last(overtakes) != nil) {
			ids = append(ids, job.Job)
		}
	}
	return ids
}

func ends(d trust.Decision, job state.Entry) bool {
	switch d.Action {
	case trust.Pause:
		return d.Now
	case trust.Revise, trust.Tell:
		otherTask := job.Task != "" && len(d.Tasks) > 0 && !slices.Contains(d.Tasks, job.Task)
		return !otherTask && !job.Role.Stage().Phase.Before(state.Phase(d.To))
	}
	return false
}
