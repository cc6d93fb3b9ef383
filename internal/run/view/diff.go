package view

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/snapshot"
)

// LargeFile is the size, in bytes, from which a changed file is pointed out.
const LargeFile = 1 << 20

// FileChange is one file of a run's diff.
type FileChange struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
	// Task is the first whose surface covers the file, or "" if none does.
	Task   string `json:"task"`
	Pinned bool   `json:"pinned,omitempty"` // the plan supplied it

	// The rest is set only in a [Change].

	Bytes int64 `json:"bytes,omitempty"`
	// Link is the target of a symbolic link. Leaves says that it is outside the
	// repository's files.
	Link   string `json:"link,omitempty"`
	Leaves bool   `json:"leaves,omitempty"`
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
	if err != nil {
		return nil, err
	}
	files, pinned := []FileChange{}, s.Sources.File.Pinned()
	for line := range strings.SplitSeq(out, "\x00") {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			file := FileChange{Path: fields[2], Binary: fields[0] == "-", Task: TaskOf(s, fields[2]), Pinned: slices.Contains(pinned, fields[2])}
			file.Added, _ = strconv.Atoi(fields[0])
			file.Deleted, _ = strconv.Atoi(fields[1])
			files = append(files, file)
		}
	}
	return files, v.measure(ctx, from, to, files)
}

// measure gives each changed file its size, and each link its target.
func (v *Viewer) measure(ctx context.Context, from, to string, files []FileChange) error {
	entries, err := v.store.CodeChanges(from, to)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return e.ID == "" || e.Mode == git.ModeSubmodule })
	ids, index := make([]string, len(entries)), map[string]int{}
	for i, e := range entries {
		ids[i], index[e.Path] = e.ID, i
	}
	blobs, err := v.store.Repo.Stat(ids)
	if err != nil {
		return err
	}
	for i := range files {
		file := &files[i]
		at, ok := index[file.Path]
		if !ok {
			continue
		}
		file.Bytes = blobs[at].Size
		if entries[at].Mode != git.ModeSymlink {
			continue
		}
		target, err := v.store.Repo.Object(ids[at])
		if err != nil {
			return err
		}
		file.Link = string(target.Data)
		if file.Leaves, err = v.leaves(ctx, to, *file); err != nil {
			return fmt.Errorf("follow the link %s: %w", file.Path, err)
		}
	}
	return nil
}

// leaves reports whether a link points out of the repository's files, by itself
// or through other links. What it points to need not exist.
func (v *Viewer) leaves(ctx context.Context, commit string, link FileChange) (bool, error) {
	top, _, _ := strings.Cut(path.Join(path.Dir(link.Path), link.Link), "/")
	if path.IsAbs(link.Link) || top == ".." || strings.EqualFold(top, ".git") {
		return true, nil
	}
	// Git answers "symlink" only for one that it has followed out of the tree.
	out, err := v.store.Repo.Exec(ctx, git.Cmd{
		Args: []string{"cat-file", "--batch-check", "--follow-symlinks", "-z"}, Stdin: strings.NewReader(commit + ":" + link.Path + "\x00"),
	})
	return strings.HasPrefix(string(out), "symlink "), err
}
