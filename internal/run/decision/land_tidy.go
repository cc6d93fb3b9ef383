package decision

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// Tidying deletes the branches of runs that have landed.
type Tidying struct {
	Remote bool // on the remote as well
	DryRun bool
}

// Tidied is what became of one branch.
type Tidied struct {
	Branch string
	// Stays says why the branch was not deleted, or is "".
	Stays string
	// Kept is set if the run's history was first put on [record.RecordBranch].
	Kept bool
}

// Tidy deletes the branches of the runs that have landed. A history that the
// base does not hold goes to the record branch first, and reaches the remote
// before a branch there is deleted.
func (d *Desk) Tidy(ctx context.Context, t Tidying) ([]Tidied, error) {
	if t.Remote {
		if err := d.store.Fetch(ctx, d.store.Layout.BranchPrefix+"*", record.RecordBranch+"*"); err != nil {
			return nil, err
		}
	}
	runs, err := d.skimAll(ctx)
	if err != nil {
		return nil, err
	}
	var done []Tidied
	var gone, keep []record.Run
	for _, s := range runs {
		if !s.Landed() || !s.Terminal() || s.Run.Local == "" && (!t.Remote || s.Run.Remote == "") {
			continue
		}
		tidied, err := d.planTidy(ctx, s, t.Remote)
		if err != nil {
			return nil, err
		}
		done = append(done, tidied)
		if tidied.Stays == "" {
			gone = append(gone, s.Run)
		}
		if tidied.Kept {
			keep = append(keep, s.Run)
		}
	}
	if t.DryRun {
		return done, nil
	}
	if _, err := d.keep(ctx, keep...); err != nil {
		return nil, err
	}
	if t.Remote {
		if err := d.deleteRemote(ctx, gone); err != nil {
			return nil, err
		}
	}
	for _, run := range gone {
		if run.Local != "" {
			if err := d.store.Repo.UpdateRef(ctx, "refs/heads/"+run.Branch, "", run.Local); err != nil {
				return nil, err
			}
		}
	}
	return done, nil
}

// planTidy finds out whether a landed run's branch can go, and what must be kept first.
func (d *Desk) planTidy(ctx context.Context, s *snapshot.Snapshot, remote bool) (t Tidied, err error) {
	repo, run := d.store.Repo, s.Run
	t.Branch = run.Branch
	base, err := d.store.BaseBranch(ctx, s.State.Base)
	if err != nil {
		return t, err
	}
	if base.Commit == "" {
		base = d.store.Default
	}
	t.Stays, err = d.inUse(ctx, s, base, remote)
	if t.Stays != "" || err != nil {
		return t, err
	}
	merged, err := repo.IsAncestor(ctx, run.Commit, base.Commit)
	// Only the default branch's folders are found without the run's branch.
	if err != nil || merged && run.Landed && run.Kept == "" {
		return t, err
	}
	folders, err := repo.Stat([]string{run.Commit + ":" + run.Dir, cmp.Or(run.Kept, "-") + ":" + run.Dir, d.store.Default.Commit + ":" + run.Dir})
	if err != nil || folders[0].ID == folders[1].ID {
		return t, err
	}
	heads, err := d.store.KeptHeads(ctx)
	if err != nil {
		return t, err
	}
	lost, err := d.holdsLost(ctx, s, append(heads, base.Commit))
	t.Kept = !lost
	if lost && folders[0].ID != folders[2].ID {
		t.Stays = "it has the only copy of the record, and holds commits that " + base.Name + " has lost"
	}
	return t, err
}

// inUse says what a landed run's branch is still needed for, or returns "".
func (d *Desk) inUse(ctx context.Context, s *snapshot.Snapshot, base record.Branch, remote bool) (string, error) {
	repo, run := d.store.Repo, s.Run
	if dir, err := d.store.Checkout(ctx, run.Branch); err != nil || dir != "" {
		return "it is checked out in " + dir, err
	}
	if err := d.store.RefuseHeld(ctx, run.Branch); errors.Is(err, record.ErrDirty) {
		return "it is being rebased or bisected", nil
	} else if err != nil {
		return "", err
	}
	if d.undone(ctx, s) {
		if folder, err := repo.Lookup(base.Commit + ":" + run.Dir); err != nil || folder == "" {
			return base.Name + " does not have the run", err
		}
	}
	tips := []string{run.Local}
	if remote {
		tips = append(tips, run.Remote)
	}
	for _, tip := range slices.DeleteFunc(tips, func(tip string) bool { return tip == "" }) {
		if included, err := repo.IsAncestor(ctx, tip, run.Commit); err != nil || !included {
			return "it has diverged from the run's record", err
		}
	}
	if run.Commit != d.store.Default.Commit {
		// Each write of Stile's ends in a commit to the record.
		last, err := repo.Stat([]string{run.Commit + ":" + run.Dir, run.Commit + "^:" + run.Dir})
		if merged, _ := repo.IsAncestor(ctx, run.Commit, base.Commit); err != nil || last[0].ID == last[1].ID && !merged && run.Commit != run.Kept {
			return "it has commits that did not land", err
		}
	}
	if remote && run.Remote != "" {
		shared := "refs/remotes/" + record.Remote + "/" + base.Name
		if pushed, _ := repo.IsAncestor(ctx, base.Commit, shared); !pushed {
			return base.Name + " has not been pushed", nil
		}
	}
	return "", nil
}

// deleteRemote pushes the records, and then deletes runs' branches on the remote
// unless they have moved since the fetch.
func (d *Desk) deleteRemote(ctx context.Context, runs []record.Run) error {
	if err := d.PushRecords(ctx); err != nil {
		return err
	}
	var request []string
	for _, run := range runs {
		if ref := "refs/heads/" + run.Branch; run.Remote != "" {
			request = append(request, "--force-with-lease="+ref+":"+run.Remote, ":"+ref)
		}
	}
	if len(request) == 0 {
		return nil
	}
	return d.store.PushRefs(ctx, request...)
}
