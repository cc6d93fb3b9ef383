package view

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/run/snapshot"
)

// unreviewed returns, by task, the files that have changed since its reviewer's
// last verdict. A file that several tasks cover needs only one of their reviewers
// to have seen it, and one that no task covers is every reviewer's.
func (v *Viewer) unreviewed(ctx context.Context, s *snapshot.Snapshot) (map[string][]string, error) {
	changed := map[string][]string{}
	if s.Run.Landed {
		return changed, nil // the default branch has moved on with other work
	}
	for _, task := range s.TaskIDs() {
		judged := s.Units[task].Chain.LastJudged()
		known, err := v.hasCommit(judged)
		if known {
			changed[task], err = v.changedByRun(ctx, s, judged)
		}
		if err != nil {
			return nil, err
		}
	}
	covers := func(task, path string) bool {
		return TaskOf(s, path) == "" || surface.Surface(s.Units[task].Item.Surface).Covers(path)
	}
	seen := func(path string) bool {
		for task, paths := range changed {
			if covers(task, path) && !slices.Contains(paths, path) {
				return true
			}
		}
		return false
	}
	unseen := map[string][]string{}
	for task, paths := range changed {
		for _, path := range paths {
			if covers(task, path) && !seen(path) {
				unseen[task] = append(unseen[task], path)
			}
		}
	}
	return unseen, nil
}

// changedByRun lists the code that the run's own commits have changed since one
// of them. A merge of the base counts only for the conflicts that it resolved.
func (v *Viewer) changedByRun(ctx context.Context, s *snapshot.Snapshot, commit string) ([]string, error) {
	differing, err := v.store.CodeChanges(commit, s.Run.Commit)
	if err != nil || len(differing) == 0 {
		return nil, err
	}
	args := []string{"log", "--format=", "--name-only", "-z", "--no-renames", "--no-show-signature", "--diff-merges=remerge", s.Run.Commit, "^" + commit}
	if base, err := v.store.BaseTip(ctx, s.State.Base); err == nil {
		args = append(args, "^"+base)
	}
	out, err := v.store.Repo.Run(ctx, append(args, "--")...)
	touched := map[string]bool{}
	for path := range strings.SplitSeq(out, "\x00") {
		touched[path] = true
	}
	var paths []string
	for _, e := range differing {
		if touched[e.Path] {
			paths = append(paths, e.Path)
		}
	}
	return paths, err
}

// workedOnSinceVerified reports whether a task has been built or reviewed since
// the verifier last gave a verdict.
func workedOnSinceVerified(ledger []state.Entry) bool {
	for _, e := range slices.Backward(ledger) {
		switch {
		case e.Role == state.Verifier && slices.Contains([]state.Outcome{state.OutcomeLanded, state.OutcomeUnchanged, state.OutcomeEscalated}, e.Outcome):
			return false
		case e.Task != "" && e.Outcome == state.OutcomeLanded:
			return true
		}
	}
	return false
}
