package importer

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/textfile"
)

// source is one document being imported. It remembers which blocks were taken,
// so that the rest can be reported without each reader having to think of it.
type source struct {
	*markdown.Document
	name  string
	root  *section
	taken map[*markdown.Block]bool // top-level blocks and the items of their lists
	// Of those, stated became criteria, and examples only look like them: a
	// template's, or the account of a defect.
	stated, examples map[*markdown.Block]bool
	ids              map[string]bool // the original ids that were taken

	words         *vocabulary
	lists         map[*markdown.Block]*markdown.Block // by item
	holdsScenario map[*markdown.Block]bool            // by list
}

// section is a heading with the blocks and sections below it. The root has no heading.
type section struct {
	heading  *markdown.Block
	title    string // as written
	key      string // by titleKey
	blocks   []*markdown.Block
	parent   *section
	children []*section
}

func parseSource(name string, raw []byte) (*source, error) {
	text, _, err := textfile.Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s := &source{Document: markdown.Parse(text), name: name, root: &section{}, taken: map[*markdown.Block]bool{}}
	if s.Err != nil {
		return nil, fmt.Errorf("%s: %w", name, s.Err)
	}
	open := []*section{s.root}
	for _, block := range s.Blocks {
		if block.Kind != markdown.Heading {
			if !s.isDecoration(block) {
				last := open[len(open)-1]
				last.blocks = append(last.blocks, block)
			}
			continue
		}
		for len(open) > 1 && open[len(open)-1].heading.Level >= block.Level {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		child := &section{heading: block, title: s.Joined(block.Lines), key: titleKey(s.Plain(block.Lines)), parent: parent}
		parent.children = append(parent.children, child)
		open = append(open, child)
	}
	return s, nil
}

// use readies the source for a reader, which needs to know where its scenarios are.
func (s *source) use(words *vocabulary) {
	s.words, s.ids, s.lists = words, map[string]bool{}, map[*markdown.Block]*markdown.Block{}
	s.stated, s.examples, s.holdsScenario = map[*markdown.Block]bool{}, map[*markdown.Block]bool{}, map[*markdown.Block]bool{}
	for _, list := range s.Blocks {
		if list.Kind != markdown.List {
			continue
		}
		for _, item := range list.Children {
			s.lists[item] = list
			s.holdsScenario[list] = s.holdsScenario[list] || s.isScenario(item)
		}
	}
}

// titleKey is [artifact.Key] of a title without its number, and without a remark
// in brackets such as "(mandatory)".
func titleKey(title string) string {
	if at := strings.IndexAny(title, "(（"); at > 0 {
		title = title[:at]
	}
	return strings.TrimLeft(artifact.Key(title), "0123456789 ")
}

// isDecoration is true of a rule, and of a comment that ends where its block does.
func (s *source) isDecoration(block *markdown.Block) bool {
	text := strings.TrimSpace(s.Text(block.Span))
	return block.Kind == markdown.Break ||
		block.Kind == markdown.HTMLBlock && strings.HasPrefix(text, "<!--") && strings.HasSuffix(text, "-->")
}

// isBare is true of a heading with nothing under it, whose title is all it has to say.
func (sec *section) isBare() bool {
	return sec.heading != nil && len(sec.blocks)+len(sec.children) == 0
}

// all yields the section and everything below it, in order.
func (sec *section) all() iter.Seq[*section] {
	return func(yield func(*section) bool) { sec.walk(yield) }
}

func (sec *section) walk(yield func(*section) bool) bool {
	if !yield(sec) {
		return false
	}
	for _, child := range sec.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// isNamed reports whether a section's title is one of the keys, in any known language.
func (sec *section) isNamed(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return sec.key == key || slices.Contains(translations(key), sec.key) })
}

// named yields the sections of those names that are not yet taken.
func (s *source) named(keys ...string) iter.Seq[*section] {
	return func(yield func(*section) bool) {
		for sec := range s.root.all() {
			if !s.taken[sec.heading] && sec.isNamed(keys...) && !yield(sec) {
				return
			}
		}
	}
}

// top returns the section of the document's title, or nil.
func (s *source) top() *section {
	if len(s.root.children) == 0 || s.root.children[0].heading.Level != 1 {
		return nil
	}
	return s.root.children[0]
}

// title returns the name after the title's label, as in "Feature Specification: name", or "".
func (s *source) title() string {
	if s.top() == nil {
		return ""
	}
	_, name, _ := strings.Cut(strings.Replace(s.top().title, "：", ":", 1), ":")
	return strings.TrimSpace(name)
}

// opening returns a section's first paragraph without taking it, or "".
func (s *source) opening(sec *section) string {
	if len(sec.blocks) == 0 || sec.blocks[0].Kind != markdown.Paragraph || s.taken[sec.blocks[0]] {
		return ""
	}
	return s.copyOf(sec.blocks[0])
}

func (s *source) line(block *markdown.Block) int {
	return s.LineNumber(block.Start)
}

// parts yields the blocks of a section, a list item by item.
func (sec *section) parts() iter.Seq[*markdown.Block] {
	return func(yield func(*markdown.Block) bool) {
		for _, block := range sec.blocks {
			parts := []*markdown.Block{block}
			if block.Kind == markdown.List {
				parts = block.Children
			}
			for _, part := range parts {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// untaken yields the parts of a section that are still free.
func (s *source) untaken(sec *section) iter.Seq[*markdown.Block] {
	return func(yield func(*markdown.Block) bool) {
		for part := range sec.parts() {
			if !s.taken[part] && !yield(part) {
				return
			}
		}
	}
}
