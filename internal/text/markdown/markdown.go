// Package markdown reads CommonMark with GFM tables and front matter into a
// small tree of source spans. Blocks are parsed at once; the inline content of a
// block only when asked for, since most of a document's prose is never judged.
package markdown

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Span is a range of bytes in a document's Source.
type Span struct{ Start, End int }

// Kind is the sort of a block.
type Kind uint8

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	List // of Items
	Item
	Quote
	CodeBlock
	HTMLBlock // comments too
	Table     // of Rows, the header first
	Row       // of Cells
	Cell
	Break      // a thematic break
	Definition // a link reference definition
)

// Block is a node of the block tree.
type Block struct {
	Kind    Kind
	Level   int  // of a Heading
	Ordered bool // a numbered List
	Fenced  bool // a CodeBlock between fences
	// Span runs from the block's marker to the end of its last content, without
	// a closing fence or a heading's underline.
	Span
	// Lines hold a leaf's content, without markers, indentation and line ends.
	Lines    []Span
	Children []*Block
}

// Document is a parsed text. It is never changed, so goroutines may share it.
type Document struct {
	// Source is the text, with each no-break space made an ordinary one: people
	// cannot see the difference. Input maps its offsets back.
	Source      string
	FrontMatter Span // empty if there is none
	Blocks      []*Block
	// Err names a limit that the text exceeds. Blocks is then empty.
	Err error

	spaces     []int // offsets in Source of the no-break spaces
	lineStarts func() []int
}

// Text returns the source of a span.
func (d *Document) Text(s Span) string { return d.Source[s.Start:s.End] }

// Input maps a span of Source to the text that was given to Parse.
func (d *Document) Input(s Span) Span {
	before, _ := slices.BinarySearch(d.spaces, s.Start)
	within, _ := slices.BinarySearch(d.spaces, s.End)
	return Span{s.Start + before, s.End + within}
}

// InputText returns a span as the text given to Parse had it.
func (d *Document) InputText(s Span) string {
	var b strings.Builder
	first, _ := slices.BinarySearch(d.spaces, s.Start)
	for _, at := range d.spaces[first:] {
		if at >= s.End {
			break
		}
		b.WriteString(d.Source[s.Start:at] + noBreakSpace)
		s.Start = at + 1
	}
	return b.String() + d.Text(s)
}

// Position returns the line and the column, in characters, of an offset. Both start at 1.
func (d *Document) Position(offset int) (line, col int) {
	line = d.LineNumber(offset)
	return line, utf8.RuneCountInString(d.Source[d.lineStarts()[line-1]:offset]) + 1
}

// LineNumber is Position without the column, whose cost grows with the line.
func (d *Document) LineNumber(offset int) int {
	line, _ := slices.BinarySearch(d.lineStarts(), offset+1)
	return line
}

// Line returns the line that holds an offset, without its line end.
func (d *Document) Line(offset int) Span {
	start := strings.LastIndexByte(d.Source[:offset], '\n') + 1
	if n := strings.IndexByte(d.Source[offset:], '\n'); n >= 0 {
		return Span{start, offset + n}
	}
	return Span{start, len(d.Source)}
}

// IsProseAboveRule reports whether a Heading is a paragraph, which CommonMark
// takes for a heading only because its author drew a line right below it.
func (d *Document) IsProseAboveRule(b *Block) bool {
	return d.Source[b.Start] != '#' && (len(b.Lines) > 1 || strings.HasSuffix(d.Text(b.Span), "."))
}

// Joined returns lines as one, a space between each two.
func (d *Document) Joined(lines []Span) string {
	if len(lines) == 1 {
		return d.Text(lines[0])
	}
	parts := make([]string, len(lines))
	for i, line := range lines {
		parts[i] = d.Text(line)
	}
	return strings.Join(parts, " ")
}

// Walk yields blocks and all their descendants, in document order.
func Walk(blocks []*Block) iter.Seq[*Block] {
	return func(yield func(*Block) bool) { walk(blocks, yield) }
}

func walk(blocks []*Block, yield func(*Block) bool) bool {
	for _, b := range blocks {
		if !yield(b) || !walk(b.Children, yield) {
			return false
		}
	}
	return true
}

func findLineStarts(source string) []int {
	starts := make([]int, 1, strings.Count(source, "\n")+1)
	for at := 0; ; {
		n := strings.IndexByte(source[at:], '\n')
		if n < 0 {
			return starts
		}
		at += n + 1
		starts = append(starts, at)
	}
}
