package decision

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
)

// CheckBranch returns an error if git could not make the branch of a run, here or
// on the remote, because another branch's name is in the way.
func CheckBranch(ctx context.Context, store *record.Store, slug string) error {
	branch := store.Layout.BranchPrefix + slug
	places := []string{"refs/heads/"}
	if store.Manifest.Push {
		places = append(places, "refs/remotes/"+record.Remote+"/")
	}
	for _, place := range places {
		ref, err := store.Repo.Obstacle(ctx, place+branch)
		if err != nil {
			return err
		}
		if ref != "" {
			name := strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/")
			return fault.Refusedf("git cannot have a branch %s beside the branch %s; rename that one, or set branch_prefix in stile.yaml to another, such as stile/", branch, name)
		}
	}
	return nil
}

// checkFolder returns an error if a new run's folder would replace something of its base.
func (d *Desk) checkFolder(run record.Run, base state.Base) error {
	if id, err := d.store.Repo.Lookup(base.Commit + ":" + run.Dir); err != nil || id != "" {
		return cmp.Or(err, fault.Refusedf("the slug %s is taken: %s has the folder %s; choose another with --slug", run.Slug, base.Ref, run.Dir))
	}
	for dir := path.Dir(run.Dir); dir != "."; dir = path.Dir(dir) {
		if entry, err := d.store.Repo.Find(base.Commit, dir); err != nil || entry.ID != "" && entry.Mode != git.ModeTree {
			return cmp.Or(err, fault.Refusedf("%s has a file, link or submodule %s, where the records need a folder; set runs_dir in stile.yaml to another", base.Ref, dir))
		}
	}
	return nil
}
