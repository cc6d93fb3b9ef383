package view

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// FileChange is one file of a run's diff.
type FileChange struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
	// Task is the first whose surface covers the file, or "" if none does.
	Task   string `json:"task"`
	Pinned bool   `json:"pinned,omitempty"` // the plan supplied it
}

// Diff writes the run's changes outside the runs folder, as a patch.
func (v *Viewer) Diff(ctx context.Context, s *snapshot.Snapshot, w io.Writer) error {
	return v.loader.WriteDiff(ctx, s, w, "--find-renames")
}

// TaskOf returns the first task whose surface covers a path, or "".
func TaskOf(s *snapshot.Snapshot, path string) string {
	for _, item := range s.Docs.Items {
		if surface.Surface(item.Surface).Covers(path) {
			return item.ID
		}
	}
	return ""
}

func (v *Viewer) fileChanges(ctx context.Context, s *snapshot.Snapshot) ([]FileChange, error) {
	from, to, err := v.loader.Span(ctx, s)
	if err != nil {
		return nil, err
	}
	out, err := v.store.Repo.Run(ctx, append([]string{"diff-tree", "-r", "-z", "--numstat", "--no-renames", "--no-textconv", from, to, "--"}, v.store.Layout.CodeOnly()...)...)
	files, pinned := []FileChange{}, s.Sources.File.Pinned()
	for line := range strings.SplitSeq(out, "\x00") {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			file := FileChange{Path: fields[2], Binary: fields[0] == "-", Task: TaskOf(s, fields[2]), Pinned: slices.Contains(pinned, fields[2])}
			file.Added, _ = strconv.Atoi(fields[0])
			file.Deleted, _ = strconv.Atoi(fields[1])
			files = append(files, file)
		}
	}
	return files, err
}

// difference returns the patch that made a gate stale. It is "" if the commit
// that was approved is gone, as after a rebase.
func (v *Viewer) difference(ctx context.Context, s *snapshot.Snapshot, gate *snapshot.Gate) (string, error) {
	paths, code := s.ChangedPaths(gate)
	if seen, err := v.store.Repo.Lookup(gate.Seen); err != nil || seen == "" || !record.IsObjectID(gate.Seen) || len(gate.Changed) == 0 {
		return "", err
	}
	if code {
		// Only the run's own files: what it has merged from the base is not its doing.
		then := *s
		then.Run.Commit = gate.Seen
		for _, at := range []*snapshot.Snapshot{s, &then} {
			_, changes, err := v.loader.Changes(ctx, at)
			if err != nil {
				return "", err
			}
			for _, change := range changes {
				paths = append(paths, change.Path)
			}
		}
	}
	pathspec := record.Literal(paths...)
	const mostArguments = 1000
	if len(paths) == 0 {
		return "", nil
	} else if len(paths) > mostArguments {
		pathspec = nil
	}
	var patch strings.Builder
	err := v.store.WriteDiff(ctx, &patch, gate.Seen, s.Run.Commit, nil, pathspec...)
	return patch.String(), err
}
