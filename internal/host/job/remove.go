package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/workspace"
)

// Forget deletes a job's result, or the memory that it was lost, so that its id
// can run again. Its log stays. A running job is refused.
func Forget(ctx context.Context, repo *git.Repo, id string) error {
	if err := unclaim(ctx, repo, id); err != nil {
		return err
	}
	ref := RefPrefix + id
	commit, err := repo.Lookup(ref)
	if err != nil || commit == "" {
		return err
	}
	// If the ref has moved, someone else has forgotten that result.
	if err := repo.UpdateRef(ctx, ref, "", commit); !errors.Is(err, git.ErrMoved) {
		return err
	}
	return nil
}

// Slugs returns, sorted, the first parts of the ids of all jobs that have left a result or a log.
func Slugs(ctx context.Context, repo *git.Repo) ([]string, error) {
	refs, err := repo.Refs(ctx, RefPrefix)
	slugs := idsIn(logsDir(repo), logSuffix)
	for _, ref := range refs {
		slugs = append(slugs, strings.TrimPrefix(ref.Name, RefPrefix))
	}
	for i, id := range slugs {
		slugs[i], _, _ = strings.Cut(id, "/")
	}
	slices.Sort(slugs)
	return slices.Compact(slugs), err
}

// Remove deletes the results and logs of a run's jobs, and the workspaces that they
// were the last to use. A run with a running job is refused.
func Remove(ctx context.Context, repo *git.Repo, slug string) error {
	if err := checkID(slug + "/job"); err != nil {
		return err
	}
	ofRun := func(id string) bool { return strings.HasPrefix(id, slug+"/") }
	for _, id := range idsIn(claimsDir(repo), "") {
		if ofRun(id) {
			if err := unclaim(ctx, repo, id); err != nil {
				return err
			}
		}
	}
	errs := []error{
		repo.DeleteRefs(ctx, RefPrefix+slug+"/"),
		workspace.Drop(repo, func(owner string, _ bool) bool { return ofRun(owner) }),
	}
	for _, id := range idsIn(logsDir(repo), logSuffix) {
		if ofRun(id) {
			errs = append(errs, os.RemoveAll(LogPath(repo, id)))
		}
	}
	return errors.Join(errs...)
}

// unclaim deletes all that a job which died has left.
func unclaim(ctx context.Context, repo *git.Repo, id string) error {
	c, err := idleClaim(ctx, repo, id)
	if err != nil {
		return fmt.Errorf("forget job %s: %w", id, err)
	}
	defer c.release()
	if _, started := readLive(c.dir); !started {
		return nil
	}
	if err := c.clear(); err != nil {
		return err
	}
	return c.end()
}
