package markdown

import (
	"bytes"
	"fmt"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Each line costs the parser a step for every open container, each table row a
// node for every column, and each block about a kilobyte. These limits keep time
// linear in the input, and memory within a few hundred megabytes.
const (
	MaxNesting = 100     // lists and quotations within each other
	MaxColumns = 100     // of a table
	MaxBlocks  = 250_000 // paragraphs, headings, items, cells and the like
	MaxLines   = 500_000 // a blank one counts again for each list around it

	maxMissingCells = 1000
)

// breach is the limit that a parse ran into. It is thrown as a panic, since
// goldmark has no other way to stop, and Parse catches it.
type breach struct {
	offset int
	format string
	limit  int
}

// catchBreach is deferred, and turns a breach into the document's error.
func (d *Document) catchBreach() {
	switch b := recover().(type) {
	case nil:
	case breach:
		d.Err = fmt.Errorf("line %d: "+b.format, d.LineNumber(d.FrontMatter.End+b.offset), b.limit)
	default:
		panic(b)
	}
}

// tally is what a parse has used of the limits.
type tally struct{ blocks, lines int }

var tallyKey = parser.NewContextKey()

func tallyOf(ctx parser.Context) *tally {
	t, _ := ctx.Get(tallyKey).(*tally)
	return t
}

func (t *tally) addBlocks(n, offset int) {
	if t.blocks += n; t.blocks > MaxBlocks {
		panic(breach{offset, "the text has more paragraphs, items and cells than the limit of %d", MaxBlocks})
	}
}

// counted is a block parser that keeps to MaxBlocks.
type counted struct{ parser.BlockParser }

func count(p parser.BlockParser) parser.BlockParser { return counted{p} }

func (c counted) Open(parent ast.Node, reader text.Reader, ctx parser.Context) (ast.Node, parser.State) {
	node, state := c.BlockParser.Open(parent, reader, ctx)
	if node != nil {
		_, at := reader.Position()
		tallyOf(ctx).addBlocks(1, at.Start)
	}
	return node, state
}

// container is a parser of lists or quotations that keeps to MaxNesting and MaxLines.
type container struct{ parser.BlockParser }

func nest(p parser.BlockParser) parser.BlockParser { return container{count(p)} }

func (c container) Open(parent ast.Node, reader text.Reader, ctx parser.Context) (ast.Node, parser.State) {
	_, at := reader.Position()
	node, state := c.BlockParser.Open(parent, reader, ctx)
	if node == nil {
		return node, state
	}
	depth := 1
	for n := parent; n != nil; n = n.Parent() {
		if kind := n.Kind(); kind == ast.KindList || kind == ast.KindBlockquote {
			depth++
		}
	}
	if depth > MaxNesting {
		panic(breach{at.Start, "lists and quotations nest deeper than the limit of %d", MaxNesting})
	}
	return node, state
}

// Continue counts blank lines only. Any other pays for each container with its
// own indentation or marks.
func (c container) Continue(node ast.Node, reader text.Reader, ctx parser.Context) parser.State {
	if line, at := reader.PeekLine(); len(line) > 0 && line[len(line)-1] <= ' ' && util.IsBlank(line) {
		t := tallyOf(ctx)
		if t.lines++; t.lines > MaxLines {
			panic(breach{at.Start, "the text has more lines than the limit of %d, counting a blank one for each list around it", MaxLines})
		}
	}
	return c.BlockParser.Continue(node, reader, ctx)
}

// tableLimit stops at a paragraph that would become a table with too many
// columns or cells, or whose short rows would be padded to many times its size.
type tableLimit struct{}

func (tableLimit) Transform(p *ast.Paragraph, reader text.Reader, ctx parser.Context) {
	lines, source := p.Source(), reader.Source()
	widest := 0
	for i, segment := range lines {
		if c := source[segment.Start]; i == 0 || c != '|' && c != '-' && c != ':' {
			continue
		}
		line := bytes.Trim(source[segment.Start:segment.Stop], "| \t\n")
		if len(bytes.TrimLeft(line, "|-: \t")) > 0 {
			continue
		}
		columns, size := bytes.Count(line, []byte("|"))+1, lines[len(lines)-1].Stop-lines[0].Start
		switch widest = max(widest, columns); {
		case columns > MaxColumns:
			panic(breach{segment.Start, "a table has more columns than the limit of %d", MaxColumns})
		case columns*len(lines)-size > maxMissingCells:
			panic(breach{segment.Start, "a table's rows lack more cells than the limit of %d", maxMissingCells})
		}
	}
	if widest > 0 {
		tallyOf(ctx).addBlocks((widest+1)*len(lines), lines[0].Start)
	}
}
