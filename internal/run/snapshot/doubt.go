package snapshot

import (
	"cmp"
	"context"
	"fmt"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// NeedsApprover reports whether an action counts only from an approver, where
// approvers are set. Anyone may stage, arm, pause, edit or update a run: none of
// these lets work past a gate or raises what it may spend.
func NeedsApprover(d trust.Decision) bool {
	switch d.Action {
	case trust.Approve, trust.Decline, trust.Resolve, trust.Revise, trust.Tell, trust.Withdraw, trust.Close, trust.Reopen:
		return true
	case trust.Resume:
		return d.Gate != "" || d.LimitUSD != nil || d.JobLimit != 0
	}
	return false
}

// markDoubts says of each line whether it counts. One that today's approvers do not
// allow still counts if those of the commit it names did: removing an approver
// does not void what they signed.
func (l *Loader) markDoubts(ctx context.Context, log trust.Log) []Decision {
	today := trust.Approvers(l.Store.Manifest.Approvers)
	decisions := make([]Decision, len(log))
	for i, line := range log {
		decisions[i].Line = line
		if len(today) == 0 || !NeedsApprover(line.Decision) {
			continue
		}
		if doubt := allows(today, line); doubt != nil && !l.wasAllowed(ctx, line, log[:i]) {
			decisions[i].Doubt = doubt.Error()
		}
	}
	return decisions
}

// allows holds a line to every gate that it decides or binds anew.
func allows(approvers trust.Approvers, line trust.Line) error {
	for gate := range line.Rebound {
		if err := approvers.Allows(line, gate); err != nil {
			return err
		}
	}
	return approvers.Allows(line, line.Gate)
}

// wasAllowed reports whether the signer was an approver at the commit that the
// line names. As a line can name any commit, it does not count if the run
// already shows a later one, at which the signer had been removed.
func (l *Loader) wasAllowed(ctx context.Context, line trust.Line, earlier trust.Log) bool {
	if then := l.approversAt(ctx, line.Trust); !line.Signed || len(then) == 0 || allows(then, line) != nil {
		return false
	}
	for _, before := range earlier {
		if since := l.approversAt(ctx, before.Trust); len(since) > 0 && allows(since, line) != nil {
			if older, _ := l.Store.Repo.IsAncestor(ctx, line.Trust, before.Trust); older {
				return false
			}
		}
	}
	return true
}

// approversAt returns the approvers of a commit on the default branch. Any
// other commit, or one that cannot be read, has none.
func (l *Loader) approversAt(ctx context.Context, commit string) trust.Approvers {
	if !record.IsObjectID(commit) {
		return nil
	}
	approvers, _ := l.approvers.get(commit, func() (trust.Approvers, error) {
		if ok, err := l.Store.Repo.IsAncestor(ctx, commit, cmp.Or(l.Trusted, l.Store.Default.Commit)); !ok {
			return nil, err
		}
		m, err := l.Store.ManifestAt(commit)
		if err != nil {
			return nil, err
		}
		return m.Approvers, nil
	})
	return approvers
}

// contradiction says how the state undoes a decision in a way that no gate
// would show, or returns "". A lighter profile drops gates, and a closure that
// is taken out sets the run going again.
func (s *Snapshot) contradiction() string {
	for _, d := range s.Decisions {
		if d.Doubt == "" && s.State.Profile.Lighter(state.Profile(d.Profile)) {
			return fmt.Sprintf("%s says profile %s, but %s made this a %s run, and a profile never gets lighter", record.StateFile, s.State.Profile, d.By, d.Profile)
		}
	}
	if d := s.Closing(); d != nil && s.State.Phase != state.PhaseClosed {
		return fmt.Sprintf("%s says phase %s, but %s closed the run, and no decision that counts has reopened it", record.StateFile, s.State.Phase, d.By)
	}
	return ""
}

// Closing returns the decision by which the run stands closed, or nil.
func (s *Snapshot) Closing() *Decision {
	d := s.Last(func(d Decision) bool { return d.Doubt == "" && (d.Action == trust.Close || d.Action == trust.Reopen) })
	if d == nil || d.Action == trust.Reopen {
		return nil
	}
	return d
}
