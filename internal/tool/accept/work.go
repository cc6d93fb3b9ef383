package accept

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// CheckedOut returns the run whose branch is checked out, or nil.
func CheckedOut(ctx context.Context, store *record.Store) (*snapshot.Snapshot, error) {
	branch, err := store.Repo.CurrentBranch(ctx)
	slug, isRun := strings.CutPrefix(branch, store.Layout.BranchPrefix)
	if err != nil || !isRun {
		return nil, err
	}
	run, found, err := store.Locate(ctx, slug)
	if err != nil || !found {
		return nil, err
	}
	s, err := snapshot.NewLoader(store).Load(ctx, run)
	switch {
	case errors.Is(err, snapshot.ErrNoState):
		return nil, nil
	case err == nil && s.Problem != "":
		return nil, fmt.Errorf("run %s is malformed: %s", slug, s.Problem)
	}
	return s, err
}

// Work is what has been done in a run's checkout.
type Work struct {
	// Code changes whenever the code does, committed or not.
	Code string
	// Standards are those of the tasks that the work touches. There are none
	// before G1 is approved, or once the run has ended.
	Standards []*Standard
}

// WorkOn looks at the checkout of a run.
func WorkOn(ctx context.Context, store *record.Store, s *snapshot.Snapshot) (Work, error) {
	args := []string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--"}
	out, err := store.Repo.Exec(ctx, git.Cmd{Args: append(args, store.Layout.CodeOnly()...)})
	if err != nil {
		return Work{}, err
	}
	var changed []string
	parts := []string{s.Code}
	for _, entry := range splitNUL(out) {
		name := entry[len("XY "):]
		content, _ := fingerprintFile(filepath.Join(store.Repo.Dir, name)) // a deleted file has none
		changed, parts = append(changed, name), append(parts, name, content)
	}
	work := Work{Code: record.Digest(parts...)}
	if !sealed(s) || s.Terminal() {
		return work, nil
	}
	_, committed, err := snapshot.NewLoader(store).Changes(ctx, s)
	if err != nil {
		return work, err
	}
	pinned, tasks := s.Sources.File.Pinned(), s.TaskIDs()
	for _, entry := range committed {
		if !slices.Contains(pinned, entry.Path) {
			changed = append(changed, entry.Path)
		}
	}
	for _, task := range tasks {
		if len(tasks) > 1 && !slices.ContainsFunc(changed, surface.Surface(s.Units[task].Item.Surface).Covers) {
			continue
		}
		standard, err := ofUnit(store, s, task)
		if err != nil {
			return work, err
		}
		work.Standards = append(work.Standards, standard)
	}
	return work, nil
}
