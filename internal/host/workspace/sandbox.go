package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/host/proc"
)

// Sandbox returns a sandbox of the given kind for programs in the workspace. They
// can read the real repository, its checkouts and other workspaces but not write
// them, and cannot see the user's signing key or what Stile keeps for itself.
func (w *Workspace) Sandbox(ctx context.Context, kind string) (proc.Sandbox, error) {
	sandbox := proc.Sandbox{Kind: kind}
	if !sandbox.Confines() {
		return sandbox, nil
	}
	sandbox.Writable = []string{w.Dir, w.Scratch}
	sandbox.ReadOnly = []string{w.repo.Dir, w.repo.CommonDir, filepath.Dir(w.slot.files)}
	worktrees, err := w.top.source.git(ctx, "worktree", "list", "--porcelain", "-z")
	for _, line := range splitNUL(worktrees) {
		if dir, ok := strings.CutPrefix(line, "worktree "); ok {
			sandbox.ReadOnly = append(sandbox.ReadOnly, dir)
		}
	}
	if !strings.HasPrefix(w.Dir, w.repo.StileDir()) {
		sandbox.Hidden = []string{w.repo.StileDir()}
	}
	// A key that this repository overrides still signs for the user elsewhere.
	for _, setting := range w.top.source.config {
		if setting.key != "user.signingkey" || setting.value == "" {
			continue
		}
		key := setting.value
		if rest, ok := strings.CutPrefix(key, "~/"); ok {
			key = filepath.Join(os.Getenv("HOME"), rest)
		} else if !filepath.IsAbs(key) {
			key = filepath.Join(w.repo.Dir, key)
		}
		sandbox.Hidden = append(sandbox.Hidden, key, strings.TrimSuffix(key, ".pub"))
	}
	return sandbox, err
}
