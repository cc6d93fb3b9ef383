package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// ErrDirty is wrapped when a branch cannot move because someone is working in
// a checkout of it.
var ErrDirty = errors.New("uncommitted changes")

// PlanMove checks that a branch can go from one commit to another, and returns
// the function that moves it. A clean checkout of the branch moves along; a
// dirty one is refused.
func (s *Store) PlanMove(ctx context.Context, branch, from, to string) (func(context.Context) error, error) {
	ref := localRefs + branch
	dir, err := s.Checkout(ctx, branch)
	if err != nil {
		return nil, err
	}
	if dir == "" || from == "" {
		return func(ctx context.Context) error { return s.Repo.UpdateRef(ctx, ref, to, from) }, nil
	}
	in := func(ctx context.Context, args ...string) ([]byte, error) {
		return s.Repo.Exec(ctx, git.Cmd{Dir: dir, Args: args})
	}
	changed, err := in(ctx, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	if now, err := s.Repo.Lookup(ref); err != nil || now != from {
		return nil, errors.Join(err, ErrMoved)
	}
	if len(changed) > 0 {
		return nil, fault.Refusedf("%s is checked out in %s with %w; commit or stash them first", branch, dir, ErrDirty)
	}
	// A file that was touched but not changed would otherwise count as in the way.
	if _, err := in(ctx, "update-index", "-q", "--refresh", "--ignore-submodules"); err != nil && git.ExitCode(err) != 1 {
		return nil, err
	}
	if _, err := in(ctx, "read-tree", "--dry-run", "-m", "-u", from, to); err != nil {
		return nil, fault.Refusedf("%s is checked out in %s, and %w are in the way: %w", branch, dir, ErrDirty, err)
	}
	return func(ctx context.Context) error {
		// Once the ref has moved, the files must follow whatever happens.
		ctx = context.WithoutCancel(ctx)
		if err := s.Repo.UpdateRef(ctx, ref, to, from); err != nil {
			return err
		}
		if _, err := in(ctx, "read-tree", "-m", "-u", from, to); err != nil {
			return fmt.Errorf("update the checkout in %s: %w", dir, s.retreat(ctx, dir, ref, from, to, err))
		}
		return nil
	}, nil
}

// retreat takes back a move whose checkout could not follow. Git stops where a
// disk is full, with some files new, some cut short and its index as it was.
func (s *Store) retreat(ctx context.Context, dir, ref, from, to string, cause error) error {
	failed, ok := errors.AsType[*git.Error](cause)
	if !ok || !strings.Contains(failed.Stderr, "unable to write") && !strings.Contains(failed.Stderr, "No space left") {
		return errors.Join(cause, s.Repo.UpdateRef(ctx, ref, from, to))
	}
	changes, err := s.Repo.Diff(to, from)
	if err != nil {
		return errors.Join(cause, err)
	}
	// Deleting comes first, as it makes the room for the rest.
	var former strings.Builder
	for _, entry := range slices.Backward(changes) {
		for name := entry.Path; name != "." && os.Remove(filepath.Join(dir, name)) == nil; {
			name = path.Dir(name)
		}
		if entry.ID != "" {
			former.WriteString(entry.Path + "\x00")
		}
	}
	err = s.Repo.UpdateRef(ctx, ref, from, to)
	if err == nil {
		_, err = s.Repo.Exec(ctx, git.Cmd{Dir: dir, Args: []string{"checkout-index", "--quiet", "--force", "-z", "--stdin"}, Stdin: strings.NewReader(former.String())})
	}
	if err != nil {
		return fmt.Errorf(`its files cannot be written, nor put back (%w); make room on the disk, then "git reset --hard" mends it`, err)
	}
	return errors.New("its files cannot be written, so nothing was changed; is the disk full?")
}
