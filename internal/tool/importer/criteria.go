package importer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// evidence is why some text is thought to be a criterion, the strongest reason first.
type evidence int

const (
	labelled evidence = iota // it stands under a heading or line such as "Acceptance Criteria"
	shaped                   // it reads Given, When, Then
	numbered                 // it is only an item of a numbered list
)

// candidate is text that may be one criterion or, if it is a table, one for each row.
type candidate struct {
	evidence evidence
	sec      *section
	label    *markdown.Block // the line that introduces it, or nil
	blocks   []*markdown.Block
}

// candidates returns those among a section's own blocks.
func (s *source) candidates(sec *section) []candidate {
	var found []candidate
	var label *markdown.Block
	underLabel := s.isUnderLabel(sec)
	parts := slices.Collect(s.untaken(sec))
	for i := 0; i < len(parts); i++ {
		part := parts[i]
		c := candidate{sec: sec, label: label, blocks: parts[i : i+s.stepsAt(parts[i:])]}
		isShaped := s.isScenario(c.blocks...)
		isListed := part.Kind == markdown.Item || part.Kind == markdown.Table
		switch list := s.lists[part]; {
		case (underLabel || label != nil) && (isShaped || isListed):
			c.evidence = labelled
		case isShaped || list != nil && list.Ordered && s.holdsScenario[list]:
			c.evidence = shaped
		case list != nil && list.Ordered:
			c.evidence = numbered
		default:
			if s.isLabel(part) {
				label = part
			} else if next := parts[i+1:]; !s.isTitle(part) || len(next) == 0 || !s.isScenario(next[:s.stepsAt(next)]...) {
				label = nil
			}
			continue
		}
		if isShaped && i > 0 && s.isTitle(parts[i-1]) {
			c.blocks = parts[i-1 : i+len(c.blocks)]
			i--
		}
		found = append(found, c)
		i += len(c.blocks) - 1
	}
	return found
}

// candidatesBelow returns those of a section and of all below it.
func (s *source) candidatesBelow(parent *section) []candidate {
	var found []candidate
	for sec := range parent.all() {
		found = append(found, s.candidates(sec)...)
	}
	return found
}

// strongest keeps the candidates whose evidence is at least enough or, if there
// is none, those with the best evidence that there is.
func strongest(all []candidate, enough evidence) []candidate {
	best := numbered
	for _, c := range all {
		best = min(best, c.evidence)
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return c.evidence > max(best, enough) })
}

// takeCriteria takes the candidates. Each origin is the criterion's number, and
// then its heading, if it has one of its own below the owner's.
func (s *source) takeCriteria(owner *section, candidates []candidate) []criterion {
	var criteria []criterion
	number := 0
	for _, c := range candidates {
		if c.label != nil && len(c.label.Lines) == 1 {
			s.taken[c.label] = true
		}
		last := c.blocks[len(c.blocks)-1]
		var taken []criterion
		if last.Kind == markdown.Table && len(c.blocks) == 1 {
			taken = s.takeRows(last)
		} else {
			taken = []criterion{s.takeStatement(c.blocks...)}
		}
		// A list may skip numbers, or give every item the same one.
		marker := strings.TrimSpace(s.Text(last.Span))
		written := 0
		if last.Kind == markdown.Item && len(c.blocks) == 1 {
			written, _ = strconv.Atoi(strings.TrimSuffix(marker, strings.TrimLeft(marker, "0123456789")))
		}
		for _, one := range taken {
			number = max(written, number+1)
			one.origin = strconv.Itoa(number)
			if c.sec != owner && c.sec.heading != nil && !s.isLabelHeading(c.sec) && c.evidence != numbered && !s.isTranslatedLabel(c) {
				one.origin += ", " + c.sec.title
			}
			criteria = append(criteria, one)
		}
	}
	return criteria
}

// isTranslatedLabel is true if a candidate's heading is the only one below its
// parent, as "Acceptance Criteria" is in any language.
func (s *source) isTranslatedLabel(c candidate) bool {
	return c.evidence == shaped && len(c.sec.parent.children) == 1 && s.lists[c.blocks[0]] != nil && s.lists[c.blocks[0]].Ordered
}

func (s *source) isLabelHeading(sec *section) bool {
	return sec.heading != nil && sec != s.top() && s.words.acceptance.MatchString(sec.title)
}

func (s *source) isUnderLabel(sec *section) bool {
	return sec != nil && (s.isLabelHeading(sec) || s.isUnderLabel(sec.parent))
}

// isLabel is true of a paragraph whose last line introduces criteria.
func (s *source) isLabel(block *markdown.Block) bool {
	n := len(block.Lines)
	return block.Kind == markdown.Paragraph && n > 0 && s.words.acceptance.MatchString(s.Text(block.Lines[n-1]))
}

// isTitle is true of a bold line that could name the scenario below it.
func (s *source) isTitle(block *markdown.Block) bool {
	if block.Kind != markdown.Paragraph || len(block.Lines) != 1 || s.isLabel(block) || s.isScenario(block) {
		return false
	}
	text := strings.TrimRight(s.prose(block), ":： ")
	return strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") && !s.words.step.MatchString(text)
}

// stepsAt returns how many of the parts make one statement: several, where each
// step of a scenario has a bullet or a paragraph to itself.
func (s *source) stepsAt(parts []*markdown.Block) int {
	first := s.prose(parts[0])
	if !s.words.given.MatchString(first) && !s.words.when.MatchString(first) || s.isScenario(parts[0]) {
		return 1
	}
	n, concluded := 1, false
	for ; n < len(parts); n++ {
		text := s.prose(parts[n])
		if !s.words.step.MatchString(text) || s.words.given.MatchString(text) || concluded && s.words.when.MatchString(text) {
			break
		}
		concluded = concluded || s.words.then.MatchString(text)
	}
	if !concluded {
		return 1
	}
	return n
}

// isScenario reports whether blocks, read together, have the steps of a scenario.
func (s *source) isScenario(blocks ...*markdown.Block) bool {
	first := blocks[0]
	switch {
	case len(blocks) > 1: // stepsAt has seen the steps
		return true
	case first.Kind == markdown.Table:
		header := s.cells(first.Children[0])
		return slices.ContainsFunc(header, func(h string) bool { return s.words.then.MatchString(h + " ") }) &&
			slices.ContainsFunc(header, func(h string) bool { return s.words.given.MatchString(h+" ") || s.words.when.MatchString(h+" ") })
	case first.Kind == markdown.Item:
		return s.words.steps.MatchString(s.prose(first))
	case first.Kind != markdown.Paragraph && first.Kind != markdown.Quote && !first.Fenced:
		return false
	}
	// Running text may use the words too, so here a step has to open a line.
	text, offset := s.prose(first), 0
	for line := range strings.Lines(text) {
		if (s.words.given.MatchString(line) || s.words.when.MatchString(line)) && s.words.steps.MatchString(text[offset:]) {
			return true
		}
		offset += len(line)
	}
	return false
}

// prose returns the lines of a block and of all in it, without list markers.
func (s *source) prose(block *markdown.Block) string {
	var lines []string
	for b := range markdown.Walk([]*markdown.Block{block}) {
		for _, line := range b.Lines {
			lines = append(lines, strings.TrimSpace(s.Text(line)))
		}
	}
	return strings.Join(lines, "\n")
}

func (s *source) cells(row *markdown.Block) []string {
	cells := make([]string, len(row.Children))
	for i, cell := range row.Children {
		cells[i] = s.Joined(cell.Lines)
	}
	return cells
}

// takeRows takes a table as one criterion for each row, every cell after its column's name.
func (s *source) takeRows(table *markdown.Block) []criterion {
	s.taken[table], s.stated[table] = true, true
	header := s.cells(table.Children[0])
	var criteria []criterion
	for _, row := range table.Children[1:] {
		criteria = append(criteria, criterion{statement: rowText(header, s.cells(row))})
	}
	return criteria
}

func rowText(header, cells []string) string {
	var parts []string
	for i, cell := range cells[:min(len(cells), len(header))] {
		if cell != "" {
			parts = append(parts, strings.TrimPrefix(header[i]+": "+cell, ": "))
		}
	}
	return strings.Join(parts, "; ")
}
