package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/stall"
)

// Tidy deletes the job results, logs and workspaces of the runs that have been
// closed, merged by whatever means, or deleted. It touches no branch, and leaves a
// run whose job is running or has yet to be recorded.
func Tidy(ctx context.Context, store *record.Store) error {
	slugs, err := job.Slugs(ctx, store.Repo)
	if err != nil {
		return err
	}
	var errs []error
	for _, slug := range slugs {
		if state.ValidSlug(slug) != nil || !isOver(ctx, store, slug) {
			continue
		}
		stall.Clear(store.Repo, slug)
		if err := job.Remove(ctx, store.Repo, slug); !errors.Is(err, job.ErrRunning) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// isOver reports whether nobody will come back for a run's jobs. In doubt it says no.
func isOver(ctx context.Context, store *record.Store, slug string) bool {
	run, found, err := store.Locate(ctx, slug)
	if err != nil {
		return false
	}
	if !found {
		// It may be a sweep, or a run under another branch_prefix.
		branches, err := store.Repo.Refs(ctx, "refs/heads", "refs/remotes")
		return err == nil && !slices.ContainsFunc(branches, func(b git.Ref) bool {
			return strings.HasSuffix(strings.ReplaceAll(b.Name, "/", "-"), slug)
		})
	}
	s, err := snapshot.NewLoader(store).Skim(ctx, run)
	return err == nil && s.Problem == "" && (s.State.Phase == state.PhaseClosed || s.Landed()) && !slices.ContainsFunc(s.State.Budget.Ledger, next.Live)
}

// tidy is [Tidy] for an engine, whose work does not depend on it.
func (e *Engine) tidy(ctx context.Context) {
	if err := Tidy(ctx, e.store()); err != nil && ctx.Err() == nil && e.store().Repo.CheckPresent() == nil {
		e.observe(Event{Text: "could not clean up after finished runs: " + err.Error()})
	}
}
