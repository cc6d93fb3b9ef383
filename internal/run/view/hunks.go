package view

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// MaxPatch is the size of the largest patch that is read into lines.
const MaxPatch = 32 << 20

// FileDiff is one file of a patch, line by line.
type FileDiff struct {
	FileChange
	// Note says what else befell the file: it is new, deleted, renamed or has another mode.
	Note string `json:"note,omitempty"`
	// Digest changes whenever the file's part of the patch does.
	Digest string     `json:"digest"`
	Lines  []DiffLine `json:"lines"`
}

// DiffLine is a line of a patch. Old and New are its numbers, zero on a side that lacks it.
type DiffLine struct {
	Kind LineKind `json:"kind"`
	Old  int64    `json:"old,omitempty"`
	New  int64    `json:"new,omitempty"`
	Text string   `json:"text"`
}

// LineKind sorts the lines of a patch.
type LineKind string

// The kinds of line.
const (
	HunkLine    LineKind = "hunk"
	KeptLine    LineKind = "kept"
	AddedLine   LineKind = "added"
	DeletedLine LineKind = "deleted"
)

// FileDiffs returns the run's diff in the order of its tasks, after the files
// that no task declared and before those that only the plan supplied.
func (v *Viewer) FileDiffs(ctx context.Context, s *snapshot.Snapshot) ([]FileDiff, error) {
	var patch boundedPatch
	err := v.Diff(ctx, s, &patch)
	if patch.over {
		return nil, fault.Refusedf(`the diff is over %d MiB; "stile show %s --diff" prints it`, MaxPatch>>20, s.Run.Slug)
	} else if err != nil {
		return nil, err
	}
	files, err := ParsePatch(&patch.text)
	pinned := s.Sources.File.Pinned()
	for i := range files {
		files[i].Task, files[i].Pinned = TaskOf(s, files[i].Path), slices.Contains(pinned, files[i].Path)
	}
	slices.SortStableFunc(files, func(a, b FileDiff) int {
		if a.Pinned != b.Pinned {
			return cmp.Compare(rank(a.Pinned), rank(b.Pinned))
		}
		return strings.Compare(a.Task, b.Task)
	})
	return files, err
}

func rank(last bool) int {
	if last {
		return 1
	}
	return 0
}

// boundedPatch holds a patch, and stops its writer beyond [MaxPatch].
type boundedPatch struct {
	text bytes.Buffer
	over bool
}

func (b *boundedPatch) Write(p []byte) (int, error) {
	b.over = b.over || b.text.Len()+len(p) > MaxPatch
	if b.over {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}

// ParsePatch reads a patch of git's into files and lines.
func ParsePatch(patch io.Reader) ([]FileDiff, error) {
	parsed, _, err := gitdiff.Parse(patch)
	if err != nil {
		return nil, fmt.Errorf("read the diff: %w", err)
	}
	files := make([]FileDiff, len(parsed))
	for i, f := range parsed {
		files[i] = FileDiff{FileChange: FileChange{Path: cmp.Or(f.NewName, f.OldName), Binary: f.IsBinary}, Note: fileNote(f), Digest: record.Digest(f.String()), Lines: []DiffLine{}}
		for _, hunk := range f.TextFragments {
			files[i].addHunk(hunk)
		}
	}
	return files, nil
}

// ParseExcerpt reads the Patch of a [Point]: hunks, each file's after a line
// "--- NAME", and cut off anywhere. A line that is no code is kept as a heading.
func ParseExcerpt(excerpt string) []FileDiff {
	files := []FileDiff{{}}
	var before, after, oldLeft int64
	for text := range strings.SplitSeq(excerpt, "\n") {
		line := DiffLine{Kind: HunkLine, Text: text}
		switch name, named := strings.CutPrefix(text, "--- "); {
		case named && oldLeft <= 0: // within a hunk it is a deleted line that starts with "-- "
			files, line.Text = append(files, FileDiff{FileChange: FileChange{Path: name}}), name
		case strings.HasPrefix(text, "@@"):
			_, _ = fmt.Sscanf(text, "@@ -%d,%d +%d", &before, &oldLeft, &after)
		case strings.HasPrefix(text, "+"):
			line, after = DiffLine{AddedLine, 0, after, text[1:]}, after+1
		case strings.HasPrefix(text, "-"):
			line, before, oldLeft = DiffLine{DeletedLine, before, 0, text[1:]}, before+1, oldLeft-1
		case strings.HasPrefix(text, " "):
			line, before, after, oldLeft = DiffLine{KeptLine, before, after, text[1:]}, before+1, after+1, oldLeft-1
		}
		last := &files[len(files)-1]
		last.Lines = append(last.Lines, line)
	}
	return files
}

func fileNote(f *gitdiff.File) string {
	const plain, link = 0o100644, 0o120000
	var notes []string
	switch {
	case f.IsNew:
		notes = append(notes, "new")
	case f.IsDelete:
		notes = append(notes, "deleted")
	case f.IsRename:
		notes = append(notes, "renamed from "+f.OldName)
	}
	if f.NewMode == link {
		notes = append(notes, "symbolic link")
	} else if f.NewMode != 0 && f.NewMode != cmp.Or(f.OldMode, plain) {
		notes = append(notes, fmt.Sprintf("mode %o", f.NewMode))
	}
	return strings.Join(notes, ", ")
}

func (f *FileDiff) addHunk(hunk *gitdiff.TextFragment) {
	f.Added, f.Deleted = f.Added+int(hunk.LinesAdded), f.Deleted+int(hunk.LinesDeleted)
	f.Lines = append(f.Lines, DiffLine{Kind: HunkLine, Text: strings.TrimSpace(hunk.Header())})
	before, after := hunk.OldPosition, hunk.NewPosition
	for _, l := range hunk.Lines {
		line := DiffLine{KeptLine, before, after, strings.TrimSuffix(l.Line, "\n")}
		switch l.Op {
		case gitdiff.OpAdd:
			line.Kind, line.Old = AddedLine, 0
		case gitdiff.OpDelete:
			line.Kind, line.New = DeletedLine, 0
		}
		if l.Old() {
			before++
		}
		if l.New() {
			after++
		}
		f.Lines = append(f.Lines, line)
	}
}

// FileSince is [Viewer.Since] for one file of the run's folder.
func (v *Viewer) FileSince(ctx context.Context, s *snapshot.Snapshot, name, commit string) (patch string, known bool, err error) {
	if !s.Has(name) {
		return "", false, fault.Usagef("%s has no file %q", s.Run.Slug, name)
	}
	return v.patch(ctx, s, commit, []string{s.Run.Path(name)}, false)
}
