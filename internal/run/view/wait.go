package view

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// since returns when an item began to wait, or "" if that is when the run last moved.
func (v *Viewer) since(s *snapshot.Snapshot, it next.Item) (at string) {
	switch {
	case it.Index != nil:
		return s.State.Escalations[*it.Index].At
	case it.Kind == next.KindReady:
		return s.State.Gates[s.Gates[len(s.Gates)-1].ID].At
	case it.Kind == next.KindHostFault:
		// Trying again, and meeting the same fault, is no new wait.
		for _, e := range slices.Backward(s.State.Budget.Ledger) {
			if e.Adapter == it.Runner && !next.Live(e) {
				if e.Outcome != state.OutcomeHostFault {
					break
				}
				at = e.At
			}
		}
	case it.Kind != next.KindMalformed && it.Kind != next.KindUntrusted:
		at = v.lastJobEnded(s)
		for _, e := range s.State.Budget.Ledger {
			at = max(at, e.At)
		}
		for _, d := range s.Decisions {
			caused := d.Action == trust.Edit && it.Kind == next.KindStale || d.Action != trust.Edit && it.Kind == next.KindPaused
			if caused || restartsWait(d.Decision) {
				at = max(at, d.At)
			}
		}
	}
	return at
}

// steering are the decisions after which a gate goes on waiting as it was. Editing
// the packet is part of deciding it, and if a request or a higher limit leads to
// more work, it is those jobs that begin a new wait.
var steering = []state.Verb{state.VerbEdited, state.VerbPaused, state.VerbResumed, state.VerbTold, state.VerbWithdrew}

// restartsWait reports whether a gate's wait is counted anew from a decision. A
// resume that names a gate reopens it.
func restartsWait(d trust.Decision) bool {
	return !slices.Contains(steering, d.Action.Verb()) || d.Action == trust.Resume && d.Gate != ""
}

// lastJobEnded returns the time of the commit that brought a run's last job note,
// or "". The ledger says only when a job began. A listing asks this of every run
// that waits, so it reads the few commits itself rather than start git log.
func (v *Viewer) lastJobEnded(s *snapshot.Snapshot) string {
	repo, notes := v.store.Repo, ":"+s.Run.Path(snapshot.JobsDir)
	now, _ := repo.Lookup(s.Run.Commit + notes)
	if now == "" || s.Run.Landed {
		return ""
	}
	for commit := s.Run.Commit; ; {
		parent, _ := repo.Lookup(commit + "^")
		if before, _ := repo.Lookup(parent + notes); parent != "" && before == now {
			commit = parent
			continue
		}
		object, _ := repo.Object(commit)
		author := regexp.MustCompile(`\nauthor .*> (\d+) `).FindSubmatch(object.Data)
		if author == nil {
			return ""
		}
		seconds, _ := strconv.ParseInt(string(author[1]), 10, 64)
		return state.Timestamp(time.Unix(seconds, 0))
	}
}
