package web

import (
	"fmt"
	"html/template"
	"slices"

	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

type changedFile struct {
	view.FileDiff
	// Omitted says that the lines must be asked for by path.
	Omitted bool `json:"omitted,omitempty"`

	requests []snapshot.Standing // that were made as comments on its old side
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

// Content changes whenever anything that is drawn of the file does.
func (f changedFile) Content() string { return short(record.Digest(f.Digest, fmt.Sprint(f.requests))) }

// OneSided reports whether the file is all new or all gone, so that one of two columns would be empty.
func (f changedFile) OneSided() bool {
	has := func(side func(view.DiffLine) int64) bool {
		return slices.ContainsFunc(f.Lines, func(l view.DiffLine) bool { return side(l) > 0 })
	}
	return !has(func(l view.DiffLine) int64 { return l.Old }) || !has(func(l view.DiffLine) int64 { return l.New })
}

// block is a run of lines that are all changed or all not. Side by side, the
// deleted lines of a block face its added ones.
type block struct {
	Changed  bool
	Rows     []row
	Requests []snapshot.Standing // shown below it
}

type row struct {
	view.DiffLine
	HTML template.HTML
}

// Blocks lays a file's lines out. A request follows the block that has its last
// line, or else comes first.
func (c *changes) Blocks(f changedFile) []block {
	blocks, waiting := []block{{}}, slices.Clone(f.requests)
	for i, html := range c.painter.Diff(f.Path, f.Lines) {
		line, last := f.Lines[i], &blocks[len(blocks)-1]
		changed := line.Kind == view.AddedLine || line.Kind == view.DeletedLine
		if i == 0 || changed != last.Changed || !changed && len(last.Requests) > 0 {
			blocks = append(blocks, block{Changed: changed})
			last = &blocks[len(blocks)-1]
		}
		last.Rows = append(last.Rows, row{line, html})
		waiting = slices.DeleteFunc(waiting, func(r snapshot.Standing) bool {
			here := int64(max(r.Line, r.End)) == line.Old
			if here {
				last.Requests = append(last.Requests, r)
			}
			return here
		})
	}
	if c.Paging == nil || c.Paging.Page == 1 {
		blocks[0].Requests = waiting
	}
	return blocks
}

// excerpt lays out the part of a diff that a packet quotes.
func excerpt(text string) (blocks []block) {
	c := new(changes).with(view.ParseExcerpt(text), nil)
	for _, file := range c.Files {
		blocks = append(blocks, c.Blocks(file)...)
	}
	return blocks
}
