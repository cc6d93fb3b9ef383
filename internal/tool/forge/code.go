package forge

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// codeCommit returns the commit that proposes a run's code alone. The record goes
// to origin first, so that a check on the pull request finds it there.
func (l *link) codeCommit(ctx context.Context, s *snapshot.Snapshot, branch string, into record.Branch) (string, error) {
	previous, err := l.pushed(branch)
	if err == nil && previous != "" {
		err = l.losesNothing(ctx, s, previous, into)
	}
	if err != nil {
		return "", err
	}
	desk, err := decision.Open(ctx, l.store)
	if err != nil {
		return "", err
	}
	commit, err := desk.ProposeCode(ctx, s, into.Commit, previous)
	if err == nil {
		err = desk.KeepRecord(ctx, s)
	}
	if err == nil {
		err = desk.PushRecords(ctx)
	}
	return commit, err
}

// losesNothing refuses to follow a proposed commit with the run's code, if that
// would undo what people have added on the forge: a suggestion, or a newer base.
func (l *link) losesNothing(ctx context.Context, s *snapshot.Snapshot, previous string, into record.Branch) error {
	repo := l.store.Repo
	commits, err := repo.Log(ctx, "--first-parent", previous, "^"+into.Commit, "--")
	if err != nil {
		return err
	}
	// git cherry marks with a plus each commit whose change the run does not have.
	cherry, err := repo.Run(ctx, "cherry", s.Run.Commit, previous, into.Commit)
	if err != nil {
		return err
	}
	var missing []string
	for _, c := range commits {
		if slices.Contains(record.Trailers(c.Body, record.RunTrailer), s.Run.Slug) {
			break
		}
		if strings.Contains(cherry, "+ "+c.ID) {
			missing = slices.Insert(missing, 0, c.ID[:12])
		}
	}
	if len(missing) > 0 {
		return fault.Refusedf(`the pull request of %s has commits that the run lacks; after "stile checkout %[1]s", take them in with "git cherry-pick %s"`,
			s.Run.Slug, strings.Join(missing, " "))
	}
	fork, err := l.store.Fork(ctx, s.Run, s.State.Base.Commit, into.Commit)
	if err != nil {
		return err
	}
	theirs, err := repo.MergeBase(ctx, previous, into.Commit)
	if err != nil {
		return err
	}
	// Where the run's fork is not on the target, its code is put on the target's tip.
	onFork, _ := repo.IsAncestor(ctx, fork, into.Commit)
	if has, _ := repo.IsAncestor(ctx, theirs, fork); onFork && !has && s.Revert == nil {
		return fault.Refusedf(`the pull request of %s was brought up to date with %s; "stile update %[1]s" does that for the run`, s.Run.Slug, into.Name)
	}
	return nil
}
