package engine

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
)

// assessBuild lands an implementer's work only if the task's checks pass on it.
// Otherwise the work stays with its job, for the next one to continue.
func (l *recording) assessBuild(ctx context.Context) error {
	writing := context.WithoutCancel(ctx)
	if l.escalates() || l.onto == "" && l.nothingBuilt() {
		return nil
	}
	work := record.Change{Entries: l.taken}
	if l.onto != "" {
		marked, err := l.merge(writing, &work)
		if err != nil {
			return err
		}
		if len(marked) > 0 {
			return l.stop(state.OutcomeFailed, "conflict markers remain in "+strings.Join(marked, ", "))
		}
	}
	// A merge is compared with the base that it brings in.
	trial := work
	if l.onto != "" {
		trial.State = l.s.State.Clone()
		trial.State.Base.Commit = l.onto
	}
	candidate, err := l.preview(writing, l.s.Run, trial)
	if err != nil {
		return err
	}
	unit := candidate.Units[l.task.ID]
	if unit == nil || unit.Err != nil {
		return l.stop(state.OutcomeFailed, "the task has no acceptance contract as the run now stands")
	}
	apart, err := l.apart(writing)
	if err != nil {
		return err
	}
	c, err := l.check(ctx, candidate, unit.Name, apart)
	if err != nil {
		return err
	}
	c.store(&l.change)
	if !c.Passed() {
		return l.stop(state.OutcomeChecksFailed, failures(c.Report))
	}
	l.change.Entries, l.change.Tree, l.change.Merge = work.Entries, work.Tree, work.Merge
	if l.onto != "" {
		l.change.State.Base.Commit = l.onto
	}
	return l.stop(state.OutcomeLanded, c.Summary())
}

// apart returns a commit of the job's work on the code that it started from, if
// other tasks have landed since, and otherwise "". Checking that, and the merged
// code once at the end, keeps each landing from undoing the checks of the others.
func (l *recording) apart(ctx context.Context) (string, error) {
	start, store := l.s.Run, l.store()
	start.Commit = l.result.Base
	code, err := store.Code(start.Commit)
	// Commits by hand, and a base that was merged in, are no other task's.
	if err != nil || l.onto != "" || code == l.s.Code || l.s.State.Code != l.s.Code {
		return "", err
	}
	if same, err := store.Repo.IsAncestor(ctx, l.s.State.Base.Commit, start.Commit); !same {
		return "", err
	}
	work, err := l.draft(ctx, start, record.Change{Entries: l.taken})
	return work.Commit, err
}

// nothingBuilt ends a job that changed no code, unless its notes answer a
// review, which is then for the judge to consider.
func (l *recording) nothingBuilt() bool {
	if slices.ContainsFunc(l.taken, func(e git.Entry) bool { return !l.store().Layout.InRuns(e.Path) }) {
		return false
	}
	unit := l.s.Units[l.task.ID]
	round := unit.Chain.LastRound()
	landed := func(e state.Entry) bool { return e.Task == l.task.ID && e.Outcome == state.OutcomeLanded }
	switch cause := l.entry.Cause; {
	case cause == next.CauseDecline || cause == next.CauseRevise:
		// The note was for some other task. This one stands as it was approved.
		l.change.Entries = l.taken
		l.end(state.OutcomeUnchanged, "")
	case round == nil && l.task.ReviewRounds == 0 && !slices.ContainsFunc(l.s.State.Budget.Ledger, landed) || cause == next.CauseFix && len(l.taken) == 0:
		l.end(state.OutcomeEmpty, "it changed no file on the task's surface")
	default:
		return false
	}
	return true
}

// merge makes work a merge of the base, and returns the paths that it leaves unresolved.
func (l *recording) merge(ctx context.Context, work *record.Change) (marked []string, err error) {
	repo := l.store().Repo
	var conflicts []string
	if work.Tree, conflicts, err = l.store().Merge(ctx, l.s.Run, l.onto); err != nil {
		return nil, err
	}
	work.Merge = l.onto
	tree, err := repo.EditTree(work.Tree, work.Entries)
	if err != nil {
		return nil, err
	}
	for _, path := range conflicts {
		// A file that is gone has no markers.
		content, _ := repo.ReadFile(tree, path)
		if content = append([]byte("\n"), content...); bytes.Contains(content, []byte("\n<<<<<<< ")) || bytes.Contains(content, []byte("\n>>>>>>> ")) {
			marked = append(marked, path)
		}
	}
	return marked, nil
}

// failures says in a line what a report does not pass.
func failures(report acceptance.Report) string {
	var parts []string
	for _, f := range report.Findings() {
		label := f.Location
		if acceptance.Class(f.Class).Explain() != "" {
			label = f.Class + ":"
		}
		parts = append(parts, label+" "+strings.TrimSuffix(f.What, "."))
	}
	return strings.Join(parts, "; ")
}
