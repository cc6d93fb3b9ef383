package decision

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/run/record"
)

// RefuseJob returns an error if this process descends from a job of the store's
// repository, or of a clone with which the store shares its runs. A job may use
// Stile on any other repository.
func RefuseJob(ctx context.Context, store *record.Store) error {
	sharesRuns := func(gitDir string) bool {
		own := roots(ctx, store.Repo.CommonDir)
		return slices.ContainsFunc(roots(ctx, gitDir), func(root string) bool { return slices.Contains(own, root) })
	}
	if proc.InJobOf(store.Repo.CommonDir) || store.Manifest.Push && slices.ContainsFunc(proc.Origins(), sharesRuns) {
		return fault.Refusedf("this command was started inside one of the repository's jobs, and only people decide; an agent that needs a decision returns \"verdict: escalate\"")
	}
	return nil
}

// roots returns the commits at which a repository's branches begin, which all its clones have.
func roots(ctx context.Context, gitDir string) []string {
	out, _ := git.Exec(ctx, git.Cmd{Args: []string{"--git-dir=" + gitDir, "rev-list", "--max-parents=0", "--branches"}}) // one that is gone has none
	return strings.Fields(string(out))
}
