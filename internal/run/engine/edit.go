package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
)

// Edit is a job outside any run, in which an agent edits one file.
type Edit struct {
	Owner string // stands for a run's slug in the job's id, so [Tidy] clears the job away
	Path  string
	Text  []byte
	Brief string
}

// EditFile runs an edit in a workspace that holds only the file, and returns the
// file as the agent left it. The job goes to the analyst's runner, which is given
// no shell. It counts towards the daily limit, and the entry says what it cost:
// it has no Job if none was started.
func (e *Engine) EditFile(ctx context.Context, edit Edit) ([]byte, state.Entry, error) {
	store := e.store()
	route, err := store.Manifest.Route(state.Analyst, e.opts.Runner)
	if err == nil {
		err = e.preflight(ctx)
	}
	if err != nil {
		return nil, state.Entry{}, err
	}
	commit, err := commitFile(ctx, store.Repo, edit)
	if err != nil {
		return nil, state.Entry{}, err
	}
	entry := e.newEntry(edit.Owner, 1, state.Analyst, route)
	spec := e.agentSpec(record.Run{Commit: commit}, entry, route, edit.Brief, edit.Path)
	spec.Copy = nil

	today, err := new(DayMeter).Used(ctx, store)
	if err != nil {
		return nil, state.Entry{}, err
	}
	estimate := next.Estimate(nil, entry.Role, nil)
	if why := today.Forbids(store.Manifest, estimate); why != "" {
		return nil, state.Entry{}, fault.Refusedf("%s", why)
	}
	if limit := store.Manifest.DailyBudgetUSD; limit > 0 && !spec.Agent.Subscription {
		spec.Agent.MaxUSD = limit - today.USD
	}
	// The day is charged first, so that a crash cannot hide the job.
	if err := ChargeRepair(store.Repo, next.DayUse{Day: today.Day, USD: estimate, Jobs: 1}); err != nil {
		return nil, state.Entry{}, err
	}
	var result job.Result
	if err = e.jobs.Start(ctx, spec); err == nil {
		result, _, err = e.wait(ctx, spec.ID)
	}
	closeEntry(&entry, result, store.Manifest, estimate)
	correction := next.DayUse{Day: today.Day, USD: *entry.CostUSD - estimate}
	if entry.Refused {
		correction.Jobs = -1
	}
	if today.Day == next.Day(time.Now()) {
		err = errors.Join(err, ChargeRepair(store.Repo, correction))
	}
	switch {
	case err != nil:
		return nil, entry, err
	case result.Status != job.OK:
		return nil, entry, fault.Refusedf("%s did not finish: %s; its log is %s", route, cmp.Or(result.Error, "the job was lost"), job.LogPath(store.Repo, spec.ID))
	case len(result.Leaks) > 0:
		return nil, entry, fault.Refusedf("%s wrote a secret into a file, so its work is not used", route)
	}
	text, err := store.Repo.ReadFile(result.Tree, edit.Path)
	if err != nil {
		return nil, entry, fault.Refusedf("read what %s left: %w", route, err)
	}
	return text, entry, nil
}

// commitFile stores a commit that holds the file alone, and is on no branch.
func commitFile(ctx context.Context, repo *git.Repo, edit Edit) (string, error) {
	blob, err := repo.WriteBlob(edit.Text)
	if err != nil {
		return "", err
	}
	tree, err := repo.EditTree("", []git.Entry{{Path: edit.Path, Mode: git.ModeFile, ID: blob}})
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, git.CommitRequest{Tree: tree, Message: fmt.Sprintf("%s: %s before the job", edit.Owner, edit.Path), Author: record.Bot()})
}
