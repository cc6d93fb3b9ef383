package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// takeSection takes what is left of a section and those below it, as Markdown.
// Their headings become bold lines, which cannot be mistaken for a section or an
// id of the spec.
func (s *source) takeSection(sec *section) string {
	s.taken[sec.heading] = true
	parts := []string{s.takeBlocks(sec)}
	for _, child := range sec.children {
		bare := child.isBare() && !s.taken[child.heading]
		if text := s.takeSection(child); text != "" || bare {
			parts = append(parts, "**"+child.title+"**", text)
		}
	}
	return paragraphs(parts...)
}

// takeBlocks takes what is left of a section's own blocks, as Markdown. Raw HTML
// stays behind: left open, it would swallow all that follows it in the spec.
func (s *source) takeBlocks(sec *section) string {
	var b strings.Builder
	afterItem := false
	for block := range s.untaken(sec) {
		if block.Kind == markdown.HTMLBlock {
			continue
		}
		s.taken[block] = true
		if b.Len() > 0 && (!afterItem || block.Kind != markdown.Item) {
			b.WriteByte('\n')
		}
		b.WriteString(s.copyOf(block) + "\n")
		afterItem = block.Kind == markdown.Item
	}
	return strings.TrimRight(b.String(), "\n")
}

// copyOf returns a block's source, moved to the margin so that a list before it
// in the spec cannot take it in.
func (s *source) copyOf(block *markdown.Block) string {
	text := s.withFenceClosed(block)
	if block.Kind == markdown.CodeBlock && !block.Fenced {
		return text
	}
	margin := len(text) - len(strings.TrimLeft(text, " "))
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(line[min(margin, len(line)-len(strings.TrimLeft(line, " "))):])
	}
	return b.String()
}

// withFenceClosed returns a block's whole lines. A span leaves out a closing
// fence, and the original may have none, so one is made to match the opening.
func (s *source) withFenceClosed(block *markdown.Block) string {
	text := s.Text(markdown.Span{Start: s.Line(block.Start).Start, End: s.Line(block.End).End})
	last := block
	for len(last.Children) > 0 {
		last = last.Children[len(last.Children)-1]
	}
	if !last.Fenced {
		return text
	}
	opening := s.Line(last.Start)
	indent := strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, s.Source[opening.Start:last.Start])
	fence := strings.TrimSpace(s.Source[last.Start:opening.End])
	return text + "\n" + indent + fence[:len(fence)-len(strings.TrimLeft(fence, fence[:1]))]
}

// takeStatement takes blocks as one criterion. Their prose goes on one line, as an
// acceptance contract quotes it. Code and tables cannot, so they follow it.
func (s *source) takeStatement(blocks ...*markdown.Block) criterion {
	var prose, exhibits []string
	var add func(block *markdown.Block, nested bool)
	add = func(block *markdown.Block, nested bool) {
		switch block.Kind {
		case markdown.CodeBlock, markdown.Table, markdown.HTMLBlock:
			if text := s.exhibit(block); strings.TrimSpace(text) != "" && !s.isDecoration(block) {
				exhibits = append(exhibits, text)
			}
		case markdown.List:
			for i, item := range block.Children {
				if n := len(prose); nested && i > 0 && n > 0 && strings.TrimRight(prose[n-1], ".,;:") == prose[n-1] {
					prose[n-1] += ";"
				}
				add(item, nested)
			}
		default:
			if text := s.Joined(block.Lines); text != "" {
				prose = append(prose, text)
			}
			for _, child := range block.Children {
				add(child, true)
			}
		}
	}
	for _, block := range blocks {
		s.taken[block], s.stated[block] = true, true
		add(block, false)
	}
	return criterion{statement: strings.Join(prose, " "), exhibits: exhibits}
}

// exhibit returns the lines of a code block, a table or raw HTML.
func (s *source) exhibit(block *markdown.Block) string {
	var lines []string
	for _, line := range block.Lines {
		lines = append(lines, s.Text(line))
	}
	for _, row := range block.Children {
		lines = append(lines, strings.TrimSpace(s.Text(s.Line(row.Start))))
	}
	return strings.Join(lines, "\n")
}

// takeLabelled takes each of a section's items, each line of its paragraphs and
// each row of its tables that opens with an id. The pattern's first group is the id, and the whole match
// is cut from the statement.
func (s *source) takeLabelled(sec *section, label *regexp.Regexp) []criterion {
	var found []criterion
	add := func(c criterion) {
		match := label.FindStringSubmatch(c.statement)
		c.origin, c.statement = match[1], c.statement[len(match[0]):]
		found, s.ids[c.origin] = append(found, c), true
	}
	for block := range s.untaken(sec) {
		if s.hasNewIDs(block, label) {
			s.taken[block], s.stated[block] = true, true
			header := s.cells(block.Children[0])
			for _, row := range block.Children[1:] {
				cells := s.cells(row)
				add(criterion{statement: cells[0] + " " + rowText(header[1:], cells[1:])})
			}
			continue
		}
		first := block
		if block.Kind == markdown.Item && len(block.Children) > 0 {
			first = block.Children[0]
		}
		if first.Kind != markdown.Paragraph || len(first.Lines) == 0 || !label.MatchString(s.Text(first.Lines[0])) {
			continue
		}
		if block.Kind == markdown.Item {
			add(s.takeStatement(block))
			continue
		}
		s.taken[block], s.stated[block] = true, true
		start := 0
		for end := 1; end <= len(block.Lines); end++ {
			if end == len(block.Lines) || label.MatchString(s.Text(block.Lines[end])) {
				add(criterion{statement: s.Joined(block.Lines[start:end])})
				start = end
			}
		}
	}
	return found
}

// hasNewIDs is true of a table whose every row opens with an id not seen before.
// One that repeats ids only refers to their statements.
func (s *source) hasNewIDs(table *markdown.Block, label *regexp.Regexp) bool {
	return table.Kind == markdown.Table && len(table.Children) > 1 && !slices.ContainsFunc(table.Children[1:], func(row *markdown.Block) bool {
		id := label.FindStringSubmatch(s.cells(row)[0])
		return id == nil || s.ids[id[1]]
	})
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
