package engine

import (
	"context"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// passagesToMend returns the passages to reword, if that is all that a launch is
// for. It returns none where a whole job is due.
func (e *Engine) passagesToMend(ctx context.Context, s *snapshot.Snapshot, la *launch) ([]lint.Passage, error) {
	file := s.Run.Path(la.Artifact)
	otherFault := func(f agc.Finding) bool { return !lint.IsStyle(f) || agc.ParseLocation(f.Location).Path != file }
	if la.Cause != next.CauseBounce || slices.ContainsFunc(la.Findings, otherFault) || !mayReword(s, la) {
		return nil, nil
	}
	blob := s.Files[la.Artifact].ID
	if la.After != "" {
		var err error
		if blob, err = e.bouncedReport(ctx, s, la); err != nil {
			return nil, err
		}
	}
	if blob == "" {
		return nil, nil
	}
	text, err := e.store().Repo.Object(blob)
	if err != nil {
		return nil, err
	}
	return s.Checker.StylePassages(file, text.Data), nil
}

// mayReword is false once a rewording has been tried on this draft, and when the
// role has a note that it has not yet been given.
func mayReword(s *snapshot.Snapshot, la *launch) bool {
	for i, entry := range slices.Backward(s.State.Budget.Ledger) {
		switch entry.Outcome {
		case state.OutcomeHostFault, state.OutcomeCancelled, state.OutcomeLost:
			continue
		}
		if entry.Role == la.Role && entry.Task == la.Task {
			unheard := len(la.Notes) > 0 && s.Last(func(d snapshot.Decision) bool { return d.Ledger > i }) != nil
			return entry.Cause != next.CauseStyle && !unheard
		}
	}
	return len(la.Notes) == 0
}

// bouncedReport returns the blob of the report that a reviewer is to mend. It is
// "" if the report is not in this clone, or if the task's code has changed since,
// as its verdict would then be taken for one on code that it never saw.
func (e *Engine) bouncedReport(ctx context.Context, s *snapshot.Snapshot, la *launch) (string, error) {
	store := e.store()
	earlier, found, err := job.Load(store.Repo, la.After)
	if err != nil || !found {
		return "", err
	}
	since, err := store.CodeChanges(earlier.Base, s.Run.Commit)
	if err != nil || slices.ContainsFunc(since, func(change git.Entry) bool {
		tasks := s.Covering(change.Path)
		return len(tasks) == 0 || slices.Contains(tasks, la.Task)
	}) {
		return "", err
	}
	h, err := e.sortFiles(ctx, s, la.Role, la.Task, earlier)
	for _, taken := range h.taken {
		if taken.Path == s.Run.Path(la.Artifact) {
			return taken.ID, err
		}
	}
	return "", err
}

// confineMend returns the tree to take from a job. Of a rewording, that is the
// tree that it began with and only such files as differ in their cited passages alone.
func (e *Engine) confineMend(s *snapshot.Snapshot, result job.Result, h *harvest) (string, error) {
	if !slices.ContainsFunc(s.State.Budget.Ledger, func(entry state.Entry) bool { return entry.Job == result.ID && entry.Cause == next.CauseStyle }) {
		return result.Tree, nil
	}
	repo := e.store().Repo
	changes, err := repo.Diff(result.Commit, result.Tree)
	if err != nil {
		return "", err
	}
	var reworded []git.Entry
	for _, change := range changes {
		before, errBefore := repo.ReadFile(result.Commit, change.Path)
		after, errAfter := repo.ReadFile(result.Tree, change.Path)
		if errBefore == nil && errAfter == nil && s.Checker.OnlyRestyled(change.Path, before, after) {
			reworded = append(reworded, change)
		} else {
			h.leftOut = append(h.leftOut, change.Path+" (changed outside the passages to reword)")
		}
	}
	began, err := repo.Resolve(result.Commit + "^{tree}")
	if err != nil {
		return "", err
	}
	return repo.EditTree(began, reworded)
}
