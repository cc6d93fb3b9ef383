package record

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// operation is a rebase, merge or the like that a worktree is in the middle of.
type operation struct{ name, gitDir, dir string }

// busyError is an [ErrDirty] with words of its own.
type busyError struct{ error }

func (e busyError) Unwrap() []error { return []error{e.error, ErrDirty} }

// RefuseBusy refuses while any worktree is in the middle of an operation of
// git's. Ending one can set a branch back to where it was at the start.
func (s *Store) RefuseBusy() error { return s.refuseBusy(func(operation) bool { return true }) }

func (s *Store) refuseBusy(matters func(operation) bool) error {
	marks := []struct{ file, name string }{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"}, {"MERGE_HEAD", "merge"},
		{"REVERT_HEAD", "revert"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"sequencer/todo", "cherry-pick or revert"}, {"BISECT_START", "bisect"},
	}
	linked, _ := os.ReadDir(filepath.Join(s.Repo.CommonDir, "worktrees"))
	places := []operation{{gitDir: s.Repo.CommonDir, dir: strings.TrimSuffix(s.Repo.CommonDir, string(filepath.Separator)+".git")}}
	for _, entry := range linked {
		o := operation{gitDir: filepath.Join(s.Repo.CommonDir, "worktrees", entry.Name())}
		o.dir = filepath.Dir(strings.TrimSpace(o.read("gitdir")))
		if !filepath.IsAbs(o.dir) {
			o.dir = filepath.Join(o.gitDir, o.dir)
		}
		// Nobody can end the operation of a worktree whose folder was deleted.
		if _, err := os.Stat(o.dir); err == nil {
			places = append(places, o)
		}
	}
	for _, o := range places {
		for _, mark := range marks {
			o.name = mark.name
			if _, err := os.Stat(filepath.Join(o.gitDir, mark.file)); err == nil && matters(o) {
				return busyError{fault.Refusedf("a git %s is under way in %s; finish or abort it first", o.name, o.dir)}
			}
		}
	}
	return nil
}

func (o operation) read(file string) string {
	raw, _ := os.ReadFile(filepath.Join(o.gitDir, file))
	return string(raw)
}

// holds reports whether the operation is on a branch, or will move it or return to it.
func (o operation) holds(branch string) bool {
	return slices.ContainsFunc([]string{"HEAD", "rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START"}, func(file string) bool {
		names := strings.Fields(o.read(file))
		return slices.Contains(names, localRefs+branch) || slices.Contains(names, branch)
	})
}
