package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/stile/stile/internal/host/git"
)

// pinPrefix has a ref for each workspace in use. A workspace borrows its objects,
// and its commit may be on no branch, so "git gc" would otherwise be free to delete them.
const pinPrefix = "refs/stile/workspaces/"

func (s *slot) pinRef() string { return pinPrefix + filepath.Base(s.records) }

func (s *slot) pin(ctx context.Context, commit string) error {
	id, err := s.repo.Resolve(commit)
	if err != nil {
		return err
	}
	left, err := s.repo.Lookup(s.pinRef())
	if err != nil {
		return err
	}
	return s.repo.UpdateRef(ctx, s.pinRef(), id, left)
}

// unpin does its best: a ref that stays is replaced by the next owner, or found by [UnpinStrays].
func (s *slot) unpin() {
	if id, _ := s.repo.Lookup(s.pinRef()); id != "" {
		_ = s.repo.UpdateRef(context.Background(), s.pinRef(), "", id)
	}
}

// UnpinStrays deletes the refs of workspaces that no longer exist.
func UnpinStrays(ctx context.Context, repo *git.Repo) error {
	refs, err := repo.Refs(ctx, pinPrefix)
	for _, ref := range refs {
		s := &slot{repo: repo, records: filepath.Join(poolDir(repo), path.Base(ref.Name))}
		if _, err := os.Stat(s.records); errors.Is(err, fs.ErrNotExist) {
			s.unpin()
		}
	}
	return err
}
