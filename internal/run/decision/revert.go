package decision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// Revert takes a landed run's code out of its base with a new commit, once the
// tests pass without it, and returns the base as it then stands. The record
// stays as it is: the base's history is what says that a run was reverted.
func (d *Desk) Revert(ctx context.Context, slug, reason string, check TreeChecker) (base record.Branch, err error) {
	if err := required("--reason", &reason); err != nil {
		return base, err
	}
	s, err := d.loader.Find(ctx, slug)
	switch {
	case err != nil:
		return base, err
	case s.Problem != "":
		return base, fault.Refusedf("%s cannot be read: %s", s.Run.Slug, s.Problem)
	case s.Revert != nil:
		return base, fault.Refusedf("%s was reverted already, by %.7s", s.Run.Slug, s.Revert.ID)
	case !s.Landed() || d.undone(ctx, s):
		return base, fault.Refusedf("%s has not landed, so there is nothing to revert", s.Run.Slug)
	}
	if base, err = d.store.Target(ctx, s.Run, s.State.Base); err != nil {
		return base, err
	}
	move, err := d.startMove(ctx, base)
	if err == nil {
		move.To, err = d.revertCommit(ctx, s, base, reason)
	}
	if err == nil {
		err = checkRevert(ctx, s, move.To, base, check)
	}
	if err == nil {
		err = d.moveBase(ctx, move)
	}
	if errors.Is(err, record.ErrMoved) {
		err = fault.Refusedf("%s moved while the checks ran; revert again", base.Name)
	}
	base.Commit = move.To
	return base, err
}

func checkRevert(ctx context.Context, s *snapshot.Snapshot, commit string, base record.Branch, check TreeChecker) error {
	checked, err := check(ctx, s, commit, base.Commit)
	if err == nil && !checked.Passed() {
		err = fault.Refusedf("without %s, %s fails its tests, so nothing was changed; revert what relies on it first:%s", s.Run.Slug, base.Name, failures(checked))
	}
	return err
}

// revertCommit stores the commit that undoes what a run brought to its base.
func (d *Desk) revertCommit(ctx context.Context, s *snapshot.Snapshot, base record.Branch, reason string) (string, error) {
	arrival, err := d.loader.Arrival(ctx, s)
	if err == nil && arrival.To == "" {
		arrival.From, arrival.To, err = d.loader.Span(ctx, s)
	}
	if err != nil {
		return "", err
	}
	without, err := d.store.Graft(arrival.From, d.store.Layout.RunsDir, arrival.To)
	if err != nil {
		return "", err
	}
	sides, err := d.store.NewSides(ctx, arrival.To, base.Commit, without)
	if err != nil {
		return "", err
	}
	merged, err := d.store.MergeBy(ctx, sides, func(c record.Conflict) (string, bool) {
		text, ok := keepNeighbours(c)
		return text, ok && (s.Sealed.Test != "" || isProse(c.Path))
	})
	if err != nil {
		return "", err
	}
	dropped, err := d.store.OneSided(ctx, sides, merged.Tree)
	if changed := slices.Concat(dropped, merged.Conflicts); err != nil || len(changed) > 0 {
		return "", cmp.Or(err, fault.Refusedf(`%s has changed the lines of %s in %s since; revert that work first, or resolve it by hand after "git revert -m 1 %.7s"`,
			base.Name, s.Run.Slug, strings.Join(changed, ", "), arrival.To))
	}
	if same, err := d.store.Repo.Lookup(base.Commit + "^{tree}"); err != nil || same == merged.Tree {
		return "", cmp.Or(err, fault.Refusedf("%s has none of the code of %s", base.Name, s.Run.Slug))
	}
	return d.store.Repo.Commit(ctx, git.CommitRequest{
		Tree: merged.Tree, Parents: []string{base.Commit}, Author: d.Person, Sign: d.signCommits,
		Message: fmt.Sprintf("Revert \"%s\"\n\n%s\n\n%s %s.\n\n%s: %s",
			report.Line(s.Title()), report.Safe(d.secrets(base.Commit).Mask(reason)), record.RevertWords, arrival.To, record.RevertTrailer, s.Run.Slug),
	})
}

// keepNeighbours resolves a place where the run only added lines, and later work
// only added lines next to them, as in a changelog.
func keepNeighbours(c record.Conflict) (string, bool) {
	before, after, found := strings.Cut("\n"+c.Ours, "\n"+c.Fork)
	return (before + "\n")[1:] + after, found && c.Theirs == "" && c.Fork != ""
}
