package markdown

import (
	"bytes"
	"fmt"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// Each line costs the parser a step for every open container, and each table
// row a node for every column. These limits keep both linear in the input.
const (
	MaxNesting = 100 // lists and quotations within each other
	MaxColumns = 100 // of a table

	maxMissingCells = 1000
)

// breach is the first limit that a parse ran into.
type breach struct {
	offset int
	what   string
}

var breachKey = parser.NewContextKey()

func recordBreach(ctx parser.Context, offset int, format string, limit int) {
	if ctx.Get(breachKey) == nil {
		ctx.Set(breachKey, breach{offset, fmt.Sprintf(format, limit)})
	}
}

func exceeded(ctx parser.Context, d *Document) error {
	b, ok := ctx.Get(breachKey).(breach)
	if !ok {
		return nil
	}
	line, _ := d.Position(d.FrontMatter.End + b.offset)
	return fmt.Errorf("line %d: %s", line, b.what)
}

// depthLimit opens no container once a limit has been passed.
type depthLimit struct{ parser.BlockParser }

func depthLimited(p parser.BlockParser) parser.BlockParser { return depthLimit{p} }

func (l depthLimit) Open(parent ast.Node, reader text.Reader, ctx parser.Context) (ast.Node, parser.State) {
	if ctx.Get(breachKey) != nil {
		return nil, parser.NoChildren
	}
	_, at := reader.Position()
	node, state := l.BlockParser.Open(parent, reader, ctx)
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
		recordBreach(ctx, at.Start, "lists and quotations nest deeper than the limit of %d", MaxNesting)
	}
	return node, state
}

// tableLimit drops a paragraph before it becomes a table that has too many
// columns, or whose short rows would be padded to many times its size.
type tableLimit struct{}

func (tableLimit) Transform(p *ast.Paragraph, reader text.Reader, ctx parser.Context) {
	lines, source := p.Source(), reader.Source()
	for i, segment := range lines {
		if c := source[segment.Start]; i == 0 || c != '|' && c != '-' && c != ':' {
			continue
		}
		line := bytes.Trim(source[segment.Start:segment.Stop], "| \t\n")
		if len(bytes.TrimLeft(line, "|-: \t")) > 0 {
			continue
		}
		columns, size := bytes.Count(line, []byte("|"))+1, lines[len(lines)-1].Stop-lines[0].Start
		switch {
		case columns > MaxColumns:
			recordBreach(ctx, segment.Start, "a table has more columns than the limit of %d", MaxColumns)
		case columns*len(lines)-size > maxMissingCells:
			recordBreach(ctx, segment.Start, "a table's rows lack more cells than the limit of %d", maxMissingCells)
		default:
			continue
		}
		p.Parent().RemoveChild(p)
		return
	}
}
