package terse

import (
	"fmt"
	"sort"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/textfile"
)

type span = markdown.Span

// class is what a line is, as far as the rules care.
type class uint8

const (
	spacer      class = iota // blank, or nothing but Markdown's own punctuation
	prose                    // a line of a paragraph
	markup                   // text within an HTML block
	frontMatter              // its fences too
	code                     // its fences too
	comment
	heading
	table
	definition // of a link reference
	ledger     // - **Name**: value | **Name**: value
	protocol   // PRAETOR_NAME=value
	pointer    // evidence: PATH sha256:HEX lines:N
)

type line struct {
	span
	content int // where the line's text starts, past list and quote markers
	class   class
	off     bool // within an off region, its markers included
}

// passage is a run of text that a sentence or a code span cannot leave: a
// paragraph, a heading or a cell.
type passage struct {
	lines []span
	class class
	off   bool
}

type codeBlock struct {
	start    int
	fence    string // empty if the block is indented
	language string // in lower case
	lines    []span
	unclosed bool // the text ends inside it
	off      bool
}

// document is a parsed text, with every line classed. All offsets are into src.
type document struct {
	md       *markdown.Document
	src      string
	lines    []line
	passages []passage
	code     []codeBlock
	offSince int // offset of the marker that opened the current off region, or -1
}

// parse reads text that has LF line ends.
func parse(text string) (*document, error) {
	if len(text) > textfile.MaxSize {
		return nil, fmt.Errorf("text is larger than the limit of %d MiB", textfile.MaxSize>>20)
	}
	md := markdown.Parse(text)
	if md.Err != nil {
		return nil, md.Err
	}
	d := &document{md: md, src: md.Source, offSince: -1}
	d.lines = make([]line, 0, strings.Count(d.src, "\n")+1)
	d.passages = make([]passage, 0, cap(d.lines)/2)
	at := 0
	for text := range strings.Lines(d.src) {
		d.lines = append(d.lines, line{span: span{Start: at, End: at + len(strings.TrimSuffix(text, "\n"))}, content: at})
		at += len(text)
	}
	var header []span
	for i := 0; i < len(d.lines) && d.lines[i].Start < md.FrontMatter.End; i++ {
		header = append(header, d.lines[i].span)
	}
	d.addText(header, frontMatter)
	for b := range markdown.Walk(md.Blocks) {
		d.addBlock(b)
	}
	if d.offSince >= 0 {
		d.switchOn(len(d.lines) - 1)
	}
	return d, nil
}

func (d *document) text(s span) string { return d.src[s.Start:s.End] }

// content returns a line without the markers of the lists and quotations around it.
func (d *document) content(l line) string { return d.src[l.content:l.End] }

// lineAt returns the index of the line that holds an offset.
func (d *document) lineAt(offset int) int {
	return sort.Search(len(d.lines), func(i int) bool { return d.lines[i].Start > offset }) - 1
}

func (d *document) addBlock(b *markdown.Block) {
	switch b.Kind {
	case markdown.Paragraph:
		d.addText(b.Lines, prose)
	case markdown.Heading:
		if d.md.IsProseAboveRule(b) {
			d.addText(b.Lines, prose)
		} else {
			d.lines[d.lineAt(b.Start)].class = heading
			d.addText(b.Lines, heading)
		}
	case markdown.HTMLBlock:
		if strings.HasPrefix(strings.TrimSpace(d.text(b.Span)), "<!--") {
			d.addText(b.Lines, comment)
		} else {
			d.addText(b.Lines, markup)
		}
	case markdown.Row:
		d.lines[d.lineAt(b.Start)].class = table
	case markdown.Cell:
		d.addPassage(b.Lines, table)
	case markdown.Definition:
		l := &d.lines[d.lineAt(b.Start)]
		l.class, l.content = definition, min(b.Start, l.End)
	case markdown.CodeBlock:
		d.addCode(b)
	}
}

// addText classes the lines of a block, and makes a passage of each run of
// lines that read on from one another.
func (d *document) addText(lines []span, blockClass class) {
	if len(lines) == 0 {
		return
	}
	from := 0
	for i, n := 0, d.lineAt(lines[0].Start); i < len(lines); i++ {
		for n+1 < len(d.lines) && d.lines[n+1].Start <= lines[i].Start {
			n++
		}
		l := &d.lines[n]
		l.content = min(lines[i].Start, l.End)
		text := strings.TrimSpace(d.content(*l))
		l.class = blockClass
		if blockClass == prose || blockClass == markup {
			l.class = structure(d.src[l.Start:l.content], text, blockClass)
		}
		marker := offMarker(text)
		if l.class == blockClass && text != "" && marker == "" {
			continue
		}
		d.addPassage(lines[from:i], blockClass)
		from = i + 1
		if marker != "" {
			l.class = comment
		}
		if marker == "off" && d.offSince < 0 {
			d.offSince = l.content
		}
		d.addPassage(lines[i:from], l.class)
		if marker == "on" && d.offSince >= 0 {
			d.switchOn(n)
		}
	}
	d.addPassage(lines[from:], blockClass)
}

func (d *document) addPassage(lines []span, c class) {
	if len(lines) > 0 && lines[0].Start < lines[len(lines)-1].End {
		d.passages = append(d.passages, passage{lines, c, d.offSince >= 0})
	}
}

// switchOn ends the open off region with the line of that index.
func (d *document) switchOn(last int) {
	for i := d.lineAt(d.offSince); i <= last; i++ {
		d.lines[i].off = true
	}
	if offMarker(strings.TrimSpace(d.content(d.lines[last]))) == "on" {
		d.offSince = -1
	}
}

func (d *document) addCode(b *markdown.Block) {
	block := codeBlock{start: b.Start, lines: b.Lines, off: d.offSince >= 0}
	first := d.lineAt(b.Start)
	last := d.lineAt(b.End)
	if b.Fenced {
		opener := strings.TrimSpace(d.src[min(b.Start, d.lines[first].End):d.lines[first].End])
		info := strings.TrimLeft(opener, "`~")
		block.fence, block.language = opener[:len(opener)-len(info)], language(info)
		last = min(first+len(b.Lines), len(d.lines)-1)
		if last+1 < len(d.lines) && closesFence(d.text(d.lines[last+1].span), block.fence) {
			last++
		} else {
			block.unclosed = strings.TrimSpace(d.src[d.lines[last].End:]) == ""
		}
	}
	for i := first; i <= last; i++ {
		d.lines[i].class = code
	}
	d.code = append(d.code, block)
}

func closesFence(text, fence string) bool {
	text = strings.TrimSpace(strings.TrimLeft(text, "> \t"))
	return strings.HasPrefix(text, fence) && strings.Trim(text, fence) == ""
}

// language returns the first word of a fence's info string.
func language(info string) string {
	info = strings.TrimLeft(info, " \t{.")
	if end := strings.IndexAny(info, " \t,{}"); end >= 0 {
		info = info[:end]
	}
	return strings.ToLower(info)
}
