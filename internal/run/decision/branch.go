package decision

import (
	"context"
	"strings"

	"github.com/stile/stile/internal/fault"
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
