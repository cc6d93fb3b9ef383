package record

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// busyError is an [ErrDirty] with words of its own.
type busyError struct{ error }

func (e busyError) Unwrap() []error { return []error{e.error, ErrDirty} }

// RefuseBusy refuses while any worktree is in the middle of an operation of
// git's. Ending one can set a branch back to where it was at the start.
func (s *Store) RefuseBusy(ctx context.Context) error {
	return s.refuseBusy(ctx, func(git.Worktree) bool { return true })
}

// RefuseHeld is [Store.RefuseBusy] for the operations that involve one branch.
func (s *Store) RefuseHeld(ctx context.Context, branch string) error {
	return s.refuseBusy(ctx, func(w git.Worktree) bool { return holdsBranch(w, branch) })
}

func (s *Store) refuseBusy(ctx context.Context, matters func(git.Worktree) bool) error {
	for _, w := range s.Repo.Worktrees() {
		name := operationIn(w)
		if name == "" || !matters(w) {
			continue
		}
		// Nobody can end the operation of a linked worktree whose folder was deleted.
		if dir, _, err := w.Dir(ctx); err != nil {
			return err
		} else if dir != "" || w.GitDir == s.Repo.CommonDir {
			return busyError{fault.Refusedf("a git %s is under way in %s; finish or abort it first", name, cmp.Or(dir, w.GitDir))}
		}
	}
	return nil
}

// operationIn names the rebase, merge or the like that a worktree is in the middle of, or returns "".
func operationIn(w git.Worktree) string {
	for _, mark := range []struct{ file, name string }{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"}, {"MERGE_HEAD", "merge"},
		{"REVERT_HEAD", "revert"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"sequencer/todo", "cherry-pick or revert"}, {"BISECT_START", "bisect"},
	} {
		if _, err := os.Stat(filepath.Join(w.GitDir, mark.file)); err == nil {
			return mark.name
		}
	}
	return ""
}

// holdsBranch reports whether a worktree's operation is on a branch, or will move it or return to it.
func holdsBranch(w git.Worktree, branch string) bool {
	return slices.ContainsFunc([]string{"HEAD", "rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START"}, func(file string) bool {
		names := strings.Fields(w.Read(file))
		return slices.Contains(names, localRefs+branch) || slices.Contains(names, branch)
	})
}
