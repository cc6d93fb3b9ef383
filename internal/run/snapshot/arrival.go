package snapshot

import (
	"context"
	"fmt"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// Arrival returns what the history of a run's base says of it.
func (l *Loader) Arrival(ctx context.Context, s *Snapshot) (record.Arrival, error) {
	tip, err := l.Store.BaseTip(ctx, s.State.Base)
	if err != nil {
		return record.Arrival{}, err
	}
	// An update after a revert moves the recorded base past the landing.
	since := s.State.Base.Commit
	if s.Last(func(d Decision) bool { return d.Action == trust.Update }) != nil && s.Decisions[0].Action == trust.Stage {
		if first, _ := l.Store.Repo.Lookup(s.Decisions[0].Commit); first != "" {
			since = first
		}
	}
	return l.Store.Arrival(ctx, s.Run, since, tip)
}

// loadArrival corrects Run.Landed by the base's history, for a run that may have
// landed: one whose record is kept elsewhere brings no folder, and a revert need
// not take the folder away.
func (l *Loader) loadArrival(ctx context.Context, s *Snapshot) error {
	landing := s.Last(func(d Decision) bool { return d.Action == trust.Land })
	if l.Audit || !s.Run.Landed && s.Run.Kept == "" && landing == nil && s.State.Phase != state.PhaseDone {
		return nil
	}
	arrival, err := l.Arrival(ctx, s)
	if err != nil {
		return err
	}
	s.Revert = arrival.Revert
	if s.Revert == nil {
		s.Run.Landed = s.Run.Landed || s.Run.Kept != "" && arrival.To != ""
		if s.Landed() && !s.Run.Landed && arrival.To == "" {
			s.TakenOff, err = l.Store.TakenOff(ctx, s.Run, s.State.Base)
		}
		return err
	}
	// Work goes on from the run's own code, which the default branch has lost.
	if s.Run.Commit == l.Store.Default.Commit {
		merged, err := l.Store.Repo.Stat([]string{arrival.To + "^2", arrival.To + "^2:" + s.Run.Dir})
		if err != nil || merged[1].ID != s.Run.Folder {
			return err
		}
		s.Run.Commit = merged[0].ID
	}
	s.Run.Landed = false
	return nil
}

// CodeMessage returns the message for the code that is recorded under a subject
// of the engine's: what the work is for, and then which job did it.
func (s *Snapshot) CodeMessage(subject state.Subject) string {
	if len(subject.Jobs) == 0 {
		return ""
	}
	job, title := subject.Jobs[0], s.Title()
	if unit := s.Units[job.Task]; unit != nil && unit.Item != nil && unit.Item.Title != "" {
		title = unit.Item.Title
	}
	switch {
	case s.Sweep != nil:
		title = "Bring the documents up to date"
	case job.Role == state.Architect:
		title = "Add tests for: " + title
	case s.State != nil && s.State.Task(job.Task) != nil && s.State.Task(job.Task).Built():
		title = "Revise: " + title
	}
	return fmt.Sprintf("%s\n\nWritten by the %s of %s.", report.Line(title), job, s.Run.Branch)
}
