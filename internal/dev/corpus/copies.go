package corpus

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/host/git"
)

// Original is a run as it stood at some commit.
type Original struct{ Slug, Commit string }

// CopyRuns adds n runs to a repository, each on its own branch, taking the
// originals in turn. A copy differs from its original in its folder and in the
// slug within its state. The original's folder stays beside it, since the
// decisions bind files by path.
func CopyRuns(ctx context.Context, repo *git.Repo, n int, originals ...Original) error {
	folders, states := make([]string, len(originals)), make([][]byte, len(originals))
	for i, o := range originals {
		var err error
		if folders[i], err = repo.Resolve(o.Commit + ":runs/" + o.Slug); err != nil {
			return err
		}
		if states[i], err = repo.ReadFile(folders[i], "state.yaml"); err != nil {
			return err
		}
	}
	var stream bytes.Buffer
	for number := range n {
		i, slug := number%len(originals), fmt.Sprintf("copy-%05d", number)
		state := strings.ReplaceAll(string(states[i]), originals[i].Slug, slug)
		fmt.Fprintf(&stream, "commit refs/heads/run/%s\ncommitter corpus <corpus@stile.invalid> 1700000000 +0000\ndata 4\ncopy\nfrom %s\n", slug, originals[i].Commit)
		fmt.Fprintf(&stream, "M 040000 %s runs/%s\nM 100644 inline runs/%[2]s/state.yaml\ndata %d\n%s\n", folders[i], slug, len(state), state)
	}
	if _, err := repo.Exec(ctx, git.Cmd{Args: []string{"fast-import", "--quiet", "--depth=0"}, Stdin: &stream}); err != nil {
		return err
	}
	// This is how git's own upkeep leaves a repository.
	_, err := repo.Run(ctx, "gc", "--quiet")
	return err
}
