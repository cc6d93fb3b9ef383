package engine

import (
	"context"
	"errors"

	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/stall"
)

// errForeign is wrapped when a person names a run that is not theirs to drive. Nothing is wrong with that run.
var errForeign = errors.New("add --all to run it and pay for its jobs")

// noteStall puts a run's error in the inbox. An engine whose repository has moved
// can do nothing more, and must make way for one in the new place.
func (l *loop) noteStall(slug string, err error) {
	repo := l.store().Repo
	if repo.CheckPresent() != nil {
		l.Drain()
	}
	if errors.Is(err, errForeign) {
		return
	}
	if run, found, _ := l.store().Locate(context.Background(), slug); found {
		l.stalledAt[slug] = run.Commit
	}
	stall.Note(repo, slug, err)
}

// clearStall takes a run's error out of the inbox, unless this engine met it
// and the run has not moved since. A resident engine's retries then do not make it flicker.
func (l *loop) clearStall(run record.Run) {
	if l.stalledAt[run.Slug] != run.Commit {
		stall.Clear(l.store().Repo, run.Slug)
	}
}
