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
//
// One that cannot be found is refused: left behind by its branch, it would show
// the move's revert as staged. Only a run's is taken for deleted, as is usual.
func (s *Store) checkouts(ctx context.Context, branch string) (dirs []string, err error) {
	for _, w := range s.Repo.Worktrees() {
		if on, err := w.Branch(ctx); err != nil {
			return nil, err
		} else if on != branch {
			continue
		}
		switch dir, lost, err := w.Dir(ctx); {
		case err != nil:
			return nil, err
		case lost && s.Layout.SlugOf(branch) == "":
			return nil, fault.Refusedf(`%s is checked out in a worktree that git cannot find (%s); run Stile from there, or "git worktree prune" if it was deleted`, branch, w.GitDir)
		case dir != "":
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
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
	main, _, err := s.Repo.Worktrees()[0].Dir(ctx)
	if err != nil {
		return "", err
	}
	main = cmp.Or(main, filepath.Clean(strings.TrimSuffix(s.Repo.Dir, ".git")))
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
	if own, err := s.holdsOwnFiles(ctx, dir); err != nil || own || dir == s.Repo.Dir {
		return dir, false, err
	}
	_, kept := s.Repo.Run(ctx, "worktree", "remove", dir)
	return dir, kept == nil, nil
}

// holdsOwnFiles reports whether a worktree may have the only copy of something.
// Git would remove ignored files without a word, and edits that it was told not to look at.
func (s *Store) holdsOwnFiles(ctx context.Context, dir string) (bool, error) {
	changed, err := s.Repo.Run(ctx, "-C", dir, "status", "--porcelain", "--ignored", "--untracked-files=normal")
	if err != nil || changed != "" {
		return true, err
	}
	tracked, err := s.Repo.Run(ctx, "-C", dir, "ls-files", "-v", "-z")
	for entry := range strings.SplitSeq(tracked, "\x00") {
		// "H" tags a file that is neither assume-unchanged nor skip-worktree. A sparse checkout lacks its skipped files.
		if tag, name, ok := strings.Cut(entry, " "); ok && tag != "H" {
			if _, absent := os.Lstat(filepath.Join(dir, name)); absent == nil {
				return true, nil
			}
		}
	}
	return false, err
}
