package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

// A page holds this many lines of a diff, so that a browser lays it out at once.
// The rest is fetched when asked for.
const diffPageSize = 1500

// changes is as much of a diff as fits a page.
type changes struct {
	Files []changedFile `json:"files"`
	// Paging is set when one file was asked for, and pages its lines.
	Paging *paging `json:"paging,omitempty"`

	Problem string `json:"-"` // why there is nothing to show
	Grouped bool   `json:"-"` // by task

	slug, since string
}

// FileLink returns the address of a page of one file's lines.
func (c *changes) FileLink(path string, page int) string {
	query := url.Values{"path": {path}, "page": {strconv.Itoa(page)}}
	if c.since != "" {
		query.Set("since", c.since)
	}
	return "/runs/" + c.slug + "/diff?" + query.Encode()
}

// NextPage returns the page that follows this one of a file's lines, or zero.
func (c *changes) NextPage() int {
	if c.Paging == nil || c.Paging.Page == c.Paging.Pages {
		return 0
	}
	return c.Paging.Page + 1
}

type changedFile struct {
	view.FileDiff
	// Omitted says that the lines must be asked for by path.
	Omitted bool `json:"omitted,omitempty"`
}

// Group names what accounts for a file.
func (f changedFile) Group() string {
	switch {
	case f.Pinned:
		return "Pinned by the plan"
	case f.Task == "":
		return "Declared by no task"
	}
	return f.Task
}

// fitted keeps the lines of each file that still fits the page. A diff that
// cannot be read leaves the rest of a packet to be shown.
func fitted(slug, since string, files []view.FileDiff, err error) *changes {
	if err != nil {
		return &changes{Problem: err.Error()}
	}
	const lineWidth = 160
	c, room := &changes{Files: make([]changedFile, len(files)), Grouped: since == "", slug: slug, since: since}, diffPageSize
	for i, file := range files {
		rows := 0
		for _, line := range file.Lines {
			rows += 1 + len(line.Text)/lineWidth
		}
		if c.Files[i].FileDiff = file; rows > room {
			c.Files[i].Lines, c.Files[i].Omitted = []view.DiffLine{}, true
		} else {
			room -= rows
		}
	}
	return c
}

// diff is the run's diff or, with "since", what made a gate stale.
func (v *visit) diff() (*changes, error) {
	s, err := v.readable()
	if err != nil {
		return nil, err
	}
	since, path := v.FormValue("since"), v.FormValue("path")
	files, err := v.fileDiffs(s, since)
	if err != nil {
		return nil, err
	}
	if path == "" {
		return fitted(s.Run.Slug, since, files, nil), nil
	}
	at := slices.IndexFunc(files, func(f view.FileDiff) bool { return f.Path == path })
	if at < 0 {
		return nil, missing{fault.Usagef("the diff has no file %q", path)}
	}
	file := changedFile{FileDiff: files[at]}
	var p paging
	file.Lines, p, err = paged(v, file.Lines, diffPageSize)
	return &changes{Files: []changedFile{file}, Paging: &p, slug: s.Run.Slug, since: since}, err
}

func (v *visit) fileDiffs(s *snapshot.Snapshot, since string) ([]view.FileDiff, error) {
	if since == "" {
		return v.viewer.FileDiffs(v.Context(), s)
	}
	gate, err := state.ParseGate(since)
	if err != nil {
		return nil, err
	}
	p, err := v.viewer.Packet(v.Context(), s, gate)
	if err != nil {
		return nil, err
	}
	return view.ParsePatch(strings.NewReader(p.Difference))
}
