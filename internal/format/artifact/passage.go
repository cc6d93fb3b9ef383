package artifact

import (
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// Passage is a heading, a table, or a paragraph cut at each labelled line.
// Quotations, code and comments hold none: what they say counts for nothing.
type Passage struct {
	Block *markdown.Block
	Start int             // offset of its first marker, a bullet included
	Lines []markdown.Span // empty for a table

	Level    int    // of a heading; else 0
	Name     string // of a heading, without markup
	Improper bool   // a heading only by intent: no space follows its hashes, or a bold line stands for it

	Item    *markdown.Block // the innermost list item that holds it
	Opens   bool            // it is the first text of Item
	Ordered bool            // Item is numbered

	Label   Label
	Section int // index in Document.Sections, or -1
}

// End returns the offset after the passage's text.
func (p *Passage) End() int {
	if len(p.Lines) == 0 {
		return p.Block.End
	}
	return p.Lines[len(p.Lines)-1].End
}

// IsProse reports whether the passage is neither a heading nor a table.
func (p *Passage) IsProse() bool { return (p.Level == 0 || p.Improper) && len(p.Lines) > 0 }

// isHeading leaves out bold lines, which are headings only where the grammar expects one.
func (p *Passage) isHeading() bool { return p.Level > 0 && p.Level != boldLevel }

// boldLevel is the Level of a bold line that stands alone.
const boldLevel = 7

// countLeaves estimates how many passages blocks hold.
func countLeaves(blocks []*markdown.Block) int {
	const preambleLines = 8
	n := preambleLines
	for _, b := range blocks {
		if n++; b.Kind == markdown.List {
			n += len(b.Children) * 3 / 2
		}
	}
	return n
}

func (d *Document) addPassages(blocks []*markdown.Block, item *markdown.Block, ordered bool) {
	for i, b := range blocks {
		p := Passage{Block: b, Start: b.Start, Lines: b.Lines, Item: item, Ordered: ordered}
		switch {
		case b.Kind == markdown.List:
			for _, child := range b.Children {
				d.addPassages(child.Children, child, b.Ordered)
			}
		case b.Kind == markdown.Table:
			d.Passages = append(d.Passages, p)
		case b.Kind == markdown.Heading && !d.proseAboveRule(b):
			p.Level, p.Name = b.Level, d.Markdown.Plain(b.Lines)
			d.Passages = append(d.Passages, p)
		case b.Kind == markdown.Paragraph || b.Kind == markdown.Heading:
			p.Opens = item != nil && i == 0
			if p.Opens {
				p.Start = item.Start
			}
			d.addParagraph(p)
		}
	}
}

// proseAboveRule knows that a labelled line is no heading either.
func (d *Document) proseAboveRule(b *markdown.Block) bool {
	return d.Markdown.IsProseAboveRule(b) || d.Markdown.Source[b.Start] != '#' && len(b.Lines) > 0 && d.lexLabel(b.Lines[0]).Bold
}

// addParagraph cuts a paragraph before each line that starts something of its own.
func (d *Document) addParagraph(p Passage) {
	lines := p.Lines
	hidden := d.hiddenLines(lines)
	p.Label = d.lexLabel(lines[0])
	from := 0
	flush := func(to int) {
		p.Lines = lines[from:to:to]
		if len(p.Lines) == 1 {
			d.markImproperHeading(&p)
		}
		d.Passages = append(d.Passages, p)
	}
	for i := 1; i < len(lines); i++ {
		label := d.lexLabel(lines[i])
		cut := label.Key != "" || d.standsAlone(lines[i], p.Item) ||
			from == i-1 && d.looksLikeHeading(lines[from], p.Item)
		if !cut || hidden(lines[i].Start) {
			continue
		}
		flush(i)
		from = i
		p = Passage{Block: p.Block, Start: lines[i].Start, Item: p.Item, Ordered: p.Ordered, Label: label}
		if d.atMargin(lines[i].Start) {
			p.Item = nil // only lazy continuation put it in the item
		}
	}
	flush(len(lines))
}

func (d *Document) atMargin(offset int) bool {
	return offset == 0 || d.Markdown.Source[offset-1] == '\n'
}

// standsAlone reports whether a paragraph's later line is meant as a heading, a criterion or a table row.
func (d *Document) standsAlone(line markdown.Span, item *markdown.Block) bool {
	if item != nil && !d.atMargin(line.Start) {
		return false
	}
	text := d.Markdown.Text(line)
	h, isCriterion := lexHead(text, "AC")
	return isCriterion && h.separator != "" || strings.HasPrefix(text, "|") || d.looksLikeHeading(line, item)
}

func (d *Document) looksLikeHeading(line markdown.Span, item *markdown.Block) bool {
	text := d.Markdown.Text(line)
	if item != nil && !d.atMargin(line.Start) {
		return false
	}
	if rest := strings.TrimLeft(text, "#"); len(text)-len(rest) >= 2 && len(text)-len(rest) <= 6 {
		return rest != ""
	}
	inner, ok := strings.CutPrefix(text, "**")
	return ok && len(inner) > 2 && strings.Index(inner, "**") == len(inner)-2
}

func (d *Document) markImproperHeading(p *Passage) {
	line := p.Lines[0]
	if !d.looksLikeHeading(line, p.Item) || p.Label.Value(d) != "" {
		return
	}
	text := d.Markdown.Text(line)
	p.Level, p.Improper = boldLevel, true
	if hashes := len(text) - len(strings.TrimLeft(text, "#")); hashes > 0 {
		p.Level, p.Lines = hashes, []markdown.Span{{Start: line.Start + hashes, End: line.End}}
	}
	p.Name = strings.Trim(text, "*# ")
	if strings.ContainsAny(p.Name, "`_[<&") {
		p.Name = d.Markdown.Plain(p.Lines)
	}
}

// hiddenLines returns a test for offsets inside a comment or code span that
// began on an earlier line. Few paragraphs need it, so it parses on first use.
func (d *Document) hiddenLines(lines []markdown.Span) func(offset int) bool {
	var runs []markdown.Inline
	suspect, seen := false, 0
	return func(offset int) bool {
		for ; !suspect && lines[seen].Start < offset; seen++ {
			text := d.Markdown.Text(lines[seen])
			suspect = strings.Contains(text, "<!--") || strings.Count(text, "`")%2 == 1 || strings.Contains(text, "``")
		}
		if !suspect {
			return false
		}
		if runs == nil {
			runs = d.Markdown.Inlines(lines)
		}
		return d.Markdown.Verbatim(runs, offset)
	}
}

// Text returns the passage's lines after its label, if it has one.
func (p *Passage) Text() []markdown.Span {
	if p.Label.Key == "" {
		return p.Lines
	}
	if p.Label.Rest.Start == p.Label.Rest.End {
		return p.Lines[1:]
	}
	return append([]markdown.Span{p.Label.Rest}, p.Lines[1:]...)
}
