package lint

import (
	"slices"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
)

// anchorAt names the section that holds an offset, or returns "".
func (s *subject) anchorAt(offset int) string {
	i, found := slices.BinarySearchFunc(s.doc.Sections, offset, func(section artifact.Section, at int) int {
		return section.Heading.Start - at
	})
	if !found {
		i--
	}
	if i < 0 {
		return ""
	}
	return s.doc.Sections[i].Name
}

// codeAndComments returns a test for offsets in the code spans and comments of
// lines. It parses them on first use, which for most blocks is never.
func (s *subject) codeAndComments(lines []markdown.Span) func(offset int) bool {
	var runs []markdown.Inline
	return func(offset int) bool {
		if runs == nil {
			runs = s.doc.Markdown.Inlines(lines)
		}
		return s.doc.Markdown.Verbatim(runs, offset)
	}
}
