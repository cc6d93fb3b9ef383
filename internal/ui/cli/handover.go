package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/terminal"
)

// runOrFollow is runEngine for a run that may be handed to an engine which is
// running already. If that engine ends first, this one takes over.
func (d *driver) runOrFollow(ctx context.Context, store *record.Store, slugs []string) (outcomes []engine.Outcome, stopped bool, err error) {
	for {
		outcomes, stopped, err = d.runEngine(ctx, store, slugs)
		if !d.handsOver || !errors.Is(err, engine.ErrBusy) {
			return outcomes, stopped, err
		}
		if outcomes, err = d.follow(ctx, store, slugs[0]); outcomes != nil || err != nil {
			return outcomes, false, err
		}
	}
}

// follow hands a run to the running engine, and reports its jobs until it rests.
// It returns no outcome if the engine ends before that.
func (d *driver) follow(ctx context.Context, store *record.Store, slug string) ([]engine.Outcome, error) {
	withdraw, err := engine.HandOver(store.Repo, slug, d.options.Runner)
	if err != nil {
		return nil, err
	}
	defer withdraw()
	progress, viewer := terminal.NewProgress(printer(d.Err), false), view.New(store)
	progress.Say("Another engine is running here and takes " + slug + " on. This command follows it; Ctrl-C leaves the run going.")
	for engine.Alive(store.Repo) {
		// Only the list of all runs knows whether the day's budget holds this one.
		runs, err := viewer.Runs(ctx)
		if err != nil {
			return nil, err
		}
		s, err := viewer.Readable(ctx, slug)
		if err != nil {
			return nil, err
		}
		reportJobs(progress, d.reported, s.State.Budget.Ledger)
		d.reported = s.State.Budget.Ledger
		if slices.ContainsFunc(runs, func(r view.Run) bool { return r.Slug == slug && (r.Action == next.Rest || r.Waits()) }) {
			return []engine.Outcome{{Slug: slug, State: s.State, Step: next.Derive(s, next.PolicyOf(store.Manifest)), Moved: true}}, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(300 * time.Millisecond):
		}
	}
	return nil, nil
}

// reportJobs reports the jobs that have started or ended between two states of a ledger.
func reportJobs(progress *terminal.Progress, before, now []state.Entry) {
	for i, entry := range now {
		if i >= len(before) {
			progress.Observe(engine.Event{Kind: engine.JobStarted, Job: entry.Job, Entry: entry})
		}
		if !entry.Open() && entry.CostUSD != nil && (i >= len(before) || before[i].Open()) {
			progress.Observe(engine.Event{Kind: engine.JobEnded, Job: entry.Job, Entry: entry, Text: entry.Note})
		}
	}
}
