package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/fault"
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

// Dir returns the worktree's folder, or "" if it has none. It is lost if it was
// deleted or moved, or if its git directory does not say where it is.
func (w Worktree) Dir(ctx context.Context) (dir string, lost bool, err error) {
	switch {
	case w.GitDir == w.repo.gitDir && !w.repo.Bare:
		return w.repo.Dir, false, nil
	case w.GitDir != w.repo.CommonDir:
		return w.linkedDir()
	}
	if bare, err := w.ask(ctx, "config", "--bool", "core.bare"); err != nil || bare == "true" {
		return "", false, err
	}
	if dir, err = w.ask(ctx, "config", "core.worktree"); err != nil {
		return "", false, err
	}
	if dir == "" && filepath.Base(w.GitDir) == ".git" {
		dir = ".."
	}
	dir = resolve(w.GitDir, dir)
	if _, absent := os.Stat(filepath.Join(dir, ".git")); absent != nil {
		return "", true, nil //nolint:nilerr // that is what lost means
	}
	return dir, false, nil
}

// linkedDir follows the link to the folder, and checks the folder's link back.
func (w Worktree) linkedDir() (dir string, lost bool, err error) {
	link := resolve(w.GitDir, w.Read("gitdir"))
	raw, absent := os.ReadFile(link)
	if absent != nil {
		return "", true, nil //nolint:nilerr // that is what lost means
	}
	dir = filepath.Dir(link)
	back, absent := os.Stat(resolve(dir, strings.TrimSpace(strings.TrimPrefix(string(raw), "gitdir:"))))
	if absent != nil {
		return "", false, fault.Refusedf(`the worktree %s does not know that the repository has moved; run "git worktree repair"`, dir)
	}
	// A copy of a repository still lists the worktrees of the original.
	if own, err := os.Stat(w.GitDir); err != nil || !os.SameFile(own, back) {
		return "", false, err
	}
	return dir, false, nil
}

// resolve returns a path in full, if it is relative to a folder.
func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}
