package record

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// Checkout returns the worktree that has a branch checked out, or "".
func (s *Store) Checkout(ctx context.Context, branch string) (string, error) {
	dirs, err := s.checkouts(ctx, branch)
	return cmp.Or(dirs...), err
}

// checkouts returns every worktree of a branch. With --force git allows several.
func (s *Store) checkouts(ctx context.Context, branch string) (dirs []string, err error) {
	if !s.mayBeCheckedOut(branch) {
		return nil, nil
	}
	out, err := s.Repo.Run(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	dir := ""
	for field := range strings.SplitSeq(out, "\x00") {
		if path, ok := strings.CutPrefix(field, "worktree "); ok {
			dir = path
		} else if field == "branch "+localRefs+branch {
			if _, err := os.Stat(dir); err == nil {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs, nil
}

// mayBeCheckedOut spares nearly every write a git process. A reftable
// repository keeps its HEADs elsewhere and names ".invalid" in the files.
func (s *Store) mayBeCheckedOut(branch string) bool {
	dirs := []string{s.Repo.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(s.Repo.CommonDir, "worktrees"))
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(s.Repo.CommonDir, "worktrees", entry.Name()))
	}
	for _, dir := range dirs {
		head, err := os.ReadFile(filepath.Join(dir, "HEAD"))
		name := strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: "+localRefs)
		if err != nil || name == branch || name == ".invalid" {
			return true
		}
	}
	return false
}

// AddCheckout returns a worktree of a run's branch, making one if there is none:
// in dir, or else beside the repository.
func (s *Store) AddCheckout(ctx context.Context, run Run, dir string) (string, error) {
	if run.Local != run.Commit {
		move, err := s.PlanMove(ctx, run.Branch, run.Local, run.Commit)
		if err == nil {
			err = move(ctx)
		}
		if err != nil {
			return "", err
		}
	}
	if existing, err := s.Checkout(ctx, run.Branch); existing != "" || err != nil {
		return existing, err
	}
	dir, err := s.checkoutPath(ctx, run, dir)
	if err != nil {
		return "", err
	}
	// Force lets git forget a worktree of the branch whose folder was deleted.
	_, failure := s.Repo.Run(ctx, "worktree", "add", "--quiet", "--force", dir, run.Branch)
	// Git keeps a worktree after one failure only: that of its last step, the hook.
	if made, err := s.Checkout(ctx, run.Branch); made == "" {
		return "", fault.Refusedf("%w", cmp.Or(failure, err))
	}
	mark, err := s.markOf(ctx, dir)
	if err == nil {
		err = os.WriteFile(mark, nil, 0o666)
	}
	if err == nil && failure != nil {
		err = fault.Refusedf("the worktree %s is made, but your post-checkout hook failed in it (%w)", dir, failure)
	}
	return dir, err
}

// checkoutPath returns dir in full, or for "" a folder beside the main worktree.
// Beside a submodule is inside its parent, so there it is beside the outermost one.
func (s *Store) checkoutPath(ctx context.Context, run Run, dir string) (string, error) {
	if dir != "" {
		return filepath.Abs(dir)
	}
	main, gitDir := filepath.Split(s.Repo.CommonDir)
	if gitDir != ".git" { // a bare repository, a submodule, or a git directory that is kept apart
		main = strings.TrimSuffix(s.Repo.Dir, ".git")
	}
	main = filepath.Clean(main)
	name := filepath.Base(main) + "-" + run.Slug
	for {
		parent, _ := s.Repo.Run(ctx, "-C", main, "rev-parse", "--show-superproject-working-tree") // a bare one has none
		if parent == "" {
			return filepath.Join(filepath.Dir(main), name), nil
		}
		main = parent
	}
}

// markOf names the file, in a worktree's own git directory, which says that
// Stile made the worktree and so may remove it.
func (s *Store) markOf(ctx context.Context, dir string) (string, error) {
	own, err := s.Repo.Run(ctx, "-C", dir, "rev-parse", "--absolute-git-dir")
	return filepath.Join(own, "stile-checkout"), err
}

// RemoveCheckout removes the worktree that [Store.AddCheckout] made for a run,
// and returns where it was, or "" if there is none. It keeps one that holds
// changed, untracked or ignored files, and the one that Stile was started in.
func (s *Store) RemoveCheckout(ctx context.Context, run Run) (dir string, removed bool, err error) {
	if dir, err = s.Checkout(ctx, run.Branch); dir == "" {
		return "", false, err
	}
	mark, err := s.markOf(ctx, dir)
	if _, unmarked := os.Stat(mark); err != nil || unmarked != nil {
		return "", false, err
	}
	// Git would remove ignored files without a word, and one may be the only copy of its data.
	own, err := s.Repo.Run(ctx, "-C", dir, "status", "--porcelain", "--ignored", "--untracked-files=normal")
	if err != nil || own != "" || filepath.Clean(dir) == s.Repo.Dir {
		return dir, false, err
	}
	_, kept := s.Repo.Run(ctx, "worktree", "remove", dir)
	return dir, kept == nil, nil
}
