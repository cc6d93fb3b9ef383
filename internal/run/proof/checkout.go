package proof

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/record"
)

// Here returns a prover for one command outside the engine, and a function that
// removes its jobs. Its workspaces and outcomes stay, for the next.
func Here(ctx context.Context, store *record.Store, setup string) (*Prover, func() error) {
	jobs := job.NewLocal(store.Repo)
	// No run's slug starts with an underscore.
	p := &Prover{Store: store, Jobs: jobs, Owner: "_prove", Setup: setup, Occasion: rand.Text()}
	return p, func() error {
		errs := []error{jobs.Close()}
		for _, id := range p.started {
			errs = append(errs, job.Forget(context.WithoutCancel(ctx), store.Repo, id))
			_ = os.Remove(job.LogPath(store.Repo, id)) // a job that never started has none
		}
		return errors.Join(errs...)
	}
}

// WorkTree stores the files of the checkout, untracked ones included, and returns
// their commit: HEAD itself if nothing differs. The index and the refs stay as they are.
func WorkTree(ctx context.Context, repo *git.Repo) (string, error) {
	head, err := repo.Resolve("HEAD")
	if err != nil {
		return "", err
	}
	index, err := repo.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "stile-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, "index")
	// With the index's own time, git still knows which files it must read again.
	if err := copyWithTime(index, scratch); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	env := []string{"GIT_INDEX_FILE=" + scratch}
	if _, err := repo.Exec(ctx, git.Cmd{Env: env, Args: []string{"add", "--all"}}); err != nil {
		return "", err
	}
	out, err := repo.Exec(ctx, git.Cmd{Env: env, Args: []string{"write-tree"}})
	if err != nil {
		return "", err
	}
	tree := strings.TrimSpace(string(out))
	if same, err := repo.Resolve(head + "^{tree}"); err != nil || same == tree {
		return head, err
	}
	return repo.Commit(ctx, git.CommitRequest{Tree: tree, Parents: []string{head}, Message: "Uncommitted changes", Author: record.Bot()})
}

func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
