package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Worktree is the main or a linked worktree of a repository.
//
// "git worktree list" cannot stand in for this type. It gives the git directory
// as the folder of a submodule, and the old folder of a worktree that was moved.
type Worktree struct {
	GitDir string // its own git directory
	repo   *Repo
}

// Worktrees lists the worktrees, the main one first. A bare repository has that
// one too, without files.
func (r *Repo) Worktrees() []Worktree {
	list := []Worktree{{r.CommonDir, r}}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // without the folder there are none
	for _, entry := range linked {
		list = append(list, Worktree{filepath.Join(r.CommonDir, "worktrees", entry.Name()), r})
	}
	return list
}

// Read returns a file of the worktree's git directory, trimmed, or "".
func (w Worktree) Read(file string) string {
	raw, _ := os.ReadFile(filepath.Join(w.GitDir, file))
	return strings.TrimSpace(string(raw))
}

// ask returns git's answer about the worktree, or "" if it has none.
func (w Worktree) ask(ctx context.Context, args ...string) (string, error) {
	out, err := w.repo.Run(ctx, append([]string{"--git-dir", w.GitDir}, args...)...)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return out, err
}

// Branch returns the branch that is checked out, or "" for a detached HEAD.
func (w Worktree) Branch(ctx context.Context) (_ string, err error) {
	head := strings.TrimPrefix(w.Read("HEAD"), "ref: ")
	if head == "refs/heads/.invalid" { // a reftable keeps HEAD elsewhere
		head, err = w.ask(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	if branch, ok := strings.CutPrefix(head, "refs/heads/"); ok {
		return branch, nil
	}
	return "", err
}

// Dir returns the worktree's folder. That is "" if the repository is bare, and
// also if the folder is lost: deleted, moved, or not known to its git directory.
func (w Worktree) Dir(ctx context.Context) (dir string, lost bool, err error) {
	switch {
	case w.GitDir == w.repo.gitDir && !w.repo.Bare:
		return w.repo.Dir, false, nil
	case w.GitDir != w.repo.CommonDir:
		dir = filepath.Dir(w.Read("gitdir"))
	default:
		if bare, err := w.ask(ctx, "config", "--bool", "core.bare"); err != nil || bare == "true" {
			return "", false, err
		}
		if dir, err = w.ask(ctx, "config", "core.worktree"); err != nil {
			return "", false, err
		}
		if dir == "" && filepath.Base(w.GitDir) == ".git" {
			dir = ".."
		}
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(w.GitDir, dir)
	}
	if _, absent := os.Stat(filepath.Join(dir, ".git")); absent != nil {
		return "", true, nil //nolint:nilerr // that is what lost means
	}
	return filepath.Clean(dir), false, nil
}
