package verify

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

const mixedArrival = "that the code which landed is the code approved: other changes came with it, or to the same files"

// loadLanded reads a run whose record is on the default branch. Its files are
// taken as they are today, and its code as it was when it arrived, since the
// branch has moved on.
func (a *audit) loadLanded(ctx context.Context) error {
	repo, place := a.store.Repo, a.place
	arrivals, err := repo.Log(ctx, slices.Concat([]string{"--first-parent", a.store.Default.Commit, "--"},
		record.Literal(place.Path(record.StateFile), place.Path(record.LogFile)))...)
	if err != nil {
		return err
	}
	if len(arrivals) == 0 {
		a.s, err = a.snapshot(ctx, a.store, place, "")
		return err
	}
	if place.Folder, err = repo.Lookup(place.Commit + ":" + place.Dir); err != nil {
		return err
	}
	last := arrivals[0]
	place.Commit, a.since = last.ID, firstParent(arrivals[len(arrivals)-1])
	store, err := a.storeOnArrival(ctx, last)
	if err != nil {
		return err
	}
	// A merge or a squash brings the whole diff at once. A commit with no parent,
	// as in a shallow clone, shows none.
	a.s, err = a.snapshot(ctx, store, place, cmp.Or(firstParent(last), last.ID))
	if err != nil || !onlyCodeDiffers(a.s) {
		return err
	}
	// After a fast-forward the diff starts before the run's first commit, or at
	// the base that an update recorded. A clone need not have either.
	for _, onto := range []string{a.since, ""} {
		if again, err := a.snapshot(ctx, store, place, onto); err == nil && !onlyCodeDiffers(again) {
			a.s = again
			return nil
		}
	}
	alone, err := a.arrivedAlone(ctx, firstParent(last), last.ID)
	a.codeUnknown = len(arrivals) > 1 || !alone
	if a.codeUnknown {
		a.skip(mixedArrival)
	}
	return err
}

func firstParent(c git.Commit) string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// storeOnArrival leaves the approvers out for a run that the trusted ref took
// in before it had any.
func (a *audit) storeOnArrival(ctx context.Context, arrival git.Commit) (*record.Store, error) {
	if len(a.store.Manifest.Approvers) == 0 || len(arrival.Parents) == 0 {
		return a.store, nil
	}
	if trusted, err := a.store.Repo.IsAncestor(ctx, arrival.ID, a.trusted); err != nil || !trusted {
		return a.store, err
	}
	if then, err := a.store.AsOf(arrival.Parents[0]); err == nil && len(then.Manifest.Approvers) == 0 {
		a.skip("who made each decision: the run landed before approvers were set")
		return withApprovers(a.store, then), nil
	}
	return a.store, nil
}

// onlyCodeDiffers reports whether the run is stale for its diff or its pinned
// files, and for nothing else.
func onlyCodeDiffers(s *snapshot.Snapshot) bool {
	first := s.Frontier()
	return first != nil && len(first.Changed) > 0 &&
		!slices.ContainsFunc(s.Gates, func(g snapshot.Gate) bool { return g.RecordChanged() })
}

// arrivedAlone reports whether the commit that brought the run should show
// exactly what was approved: it brought no other run, the run's base was there
// already, and the branch had not touched the same files since.
func (a *audit) arrivedAlone(ctx context.Context, parent, arrival string) (bool, error) {
	repo, base := a.store.Repo, a.s.State.Base.Commit
	if !record.IsObjectID(base) || parent == "" {
		return false, nil
	}
	if id, err := repo.Lookup(base + "^{commit}"); err != nil || id == "" {
		return false, err
	}
	if there, err := repo.IsAncestor(ctx, base, parent); err != nil || !there {
		return false, err
	}
	meanwhile, err := a.store.CodeChanges(base, parent)
	if err != nil {
		return false, err
	}
	brought, err := repo.Diff(parent, arrival)
	if err != nil {
		return false, err
	}
	bound := map[string]bool{}
	for _, pinned := range a.s.Sources.File.Pinned() {
		bound[pinned] = true
	}
	for _, change := range brought {
		bound[change.Path] = true
		if a.store.Layout.InRuns(path.Dir(change.Path)) && !record.Touches(change.Path, a.place.Dir) {
			return false, nil
		}
	}
	return !slices.ContainsFunc(meanwhile, func(change git.Entry) bool { return bound[change.Path] }), nil
}
