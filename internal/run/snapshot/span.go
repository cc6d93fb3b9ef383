package snapshot

import (
	"context"
	"io"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// mergeBase returns the commit from which the run's own changes start.
func (l *Loader) mergeBase(ctx context.Context, s *Snapshot) (string, error) {
	if l.Onto != "" {
		return l.Store.Repo.MergeBase(ctx, l.Onto, s.Run.Commit)
	}
	tip, err := l.Store.BaseTip(ctx, s.State.Base)
	if err != nil {
		return "", err
	}
	// Once the base has the run, only the base as the run found it shows the run's changes.
	if d := s.Last(func(Decision) bool { return true }); d != nil && d.Action == trust.Land && record.IsObjectID(d.Onto) {
		if onto, _ := l.Store.Repo.Lookup(d.Onto); onto != "" {
			tip = onto
		}
	}
	return l.Store.Fork(ctx, s.Run, s.State.Base.Commit, tip)
}

// Span returns the commits between which the run's changes lie. For a run that
// is read from the default branch, those are the two sides of the commit that
// brought its record there.
func (l *Loader) Span(ctx context.Context, s *Snapshot) (from, to string, err error) {
	if s.Run.Landed && s.Run.Commit == l.Store.Default.Commit {
		landings, err := l.Store.Repo.Log(ctx, append([]string{"--first-parent", s.Run.Commit, "--"}, record.Literal(s.Run.Path(record.StateFile), s.Run.Path(record.LogFile))...)...)
		if err != nil || len(landings) == 0 {
			return s.Run.Commit, s.Run.Commit, err
		}
		// A fast-forward brings every commit of the run along, the first of them too.
		first, last := landings[len(landings)-1], landings[0]
		if len(first.Parents) == 0 {
			return last.ID, last.ID, nil
		}
		// It also brings what the run had merged from its base, which is not the run's.
		if recorded := s.State.Base.Commit; first.ID != last.ID && record.IsObjectID(recorded) {
			if newer, _ := l.Store.Repo.IsAncestor(ctx, first.Parents[0], recorded); newer {
				return recorded, last.ID, nil
			}
		}
		return first.Parents[0], last.ID, nil
	}
	if from, err = l.mergeBase(ctx, s); err == nil && from == "" {
		err = fault.Usagef("%s shares no history with its base; fetch more of it", s.Run.Branch)
	}
	return from, s.Run.Commit, err
}

// WriteDiff writes the run's changes outside the runs folder, as a patch.
func (l *Loader) WriteDiff(ctx context.Context, s *Snapshot, w io.Writer, options ...string) error {
	from, to, err := l.Span(ctx, s)
	if err != nil {
		return err
	}
	return l.Store.WriteDiff(ctx, w, from, to, options, l.Store.Layout.CodeOnly()...)
}

// diffDigest identifies the run's diff.
func (l *Loader) diffDigest(ctx context.Context, s *Snapshot) (string, error) {
	from, to, err := l.Span(ctx, s)
	if err != nil {
		return "", err
	}
	return l.Store.DiffDigest(ctx, from, to)
}

// Diff returns the digest of the diff in a packet of G2.
func (p Parts) Diff() string { return p[partDiff] }

// Changes lists what the run has changed outside the runs folder.
func (l *Loader) Changes(ctx context.Context, s *Snapshot) (base string, changes []git.Entry, err error) {
	base, to, err := l.Span(ctx, s)
	if err != nil {
		return "", nil, err
	}
	changes, err = l.Store.CodeChanges(base, to)
	return base, changes, err
}
