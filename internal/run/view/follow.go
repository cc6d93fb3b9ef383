package view

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
)

// Follower is told what a run does, on the goroutine that follows it.
type Follower struct {
	// Events is given the history so far, and then each addition to it.
	Events func([]Event)
	// Line is given each line that a job prints, which is anyone's text.
	Line func(id, text string)
}

// Follow reports a run's history and its live jobs' output until it rests or
// ctx ends. A job that had finished before is left out.
func (v *Viewer) Follow(ctx context.Context, log Log, to Follower) error {
	const poll, fetchEvery = 150 * time.Millisecond, 20
	tails := tails{}
	to.Events(log.Events)
	for _, entry := range log.ledger {
		if next.Live(entry) {
			tails.add(entry.Job)
		}
	}
	for tick := 1; ; tick++ {
		for _, live := range job.Running(v.store.Repo) {
			if strings.HasPrefix(live.ID, log.Slug+"/") {
				tails.add(live.ID)
			}
		}
		newer, err := v.advance(ctx, log, tick%fetchEvery == 0)
		if err != nil {
			return err
		}
		// A job can start and end between two looks.
		for _, entry := range newer.ledger[min(len(log.ledger), len(newer.ledger)):] {
			tails.add(entry.Job)
		}
		for _, id := range slices.Sorted(maps.Keys(tails)) {
			tails[id].read(job.LogPath(v.store.Repo, id), newer.resting, func(text string) { to.Line(id, text) })
		}
		if newer.commit != log.commit {
			to.Events(added(log.Events, newer.Events))
		}
		if log = newer; log.resting {
			return nil
		}
		select {
		case <-time.After(poll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// advance reads a log again if its run has moved.
func (v *Viewer) advance(ctx context.Context, log Log, fetch bool) (Log, error) {
	if fetch {
		if err := v.store.Sync(ctx); err != nil && !errors.Is(err, record.ErrUnreachable) {
			return log, err
		}
	}
	place, found, err := v.store.Locate(ctx, log.Slug)
	if err != nil || found && place.Commit == log.commit {
		return log, err
	}
	// Landing deletes the branch, and the run is then on a newer default branch.
	store, err := v.store.Reload(ctx)
	if err != nil {
		return log, err
	}
	return v.With(store).Log(ctx, log.Slug)
}

// added returns the commits of one history that an earlier one lacks.
func added(before, after []Event) []Event {
	seen := map[string]bool{"": true}
	for _, event := range before {
		seen[event.Commit] = true
	}
	return slices.DeleteFunc(slices.Clone(after), func(e Event) bool { return seen[e.Commit] })
}
