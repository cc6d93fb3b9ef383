package markdown

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// Each line costs the parser a step for every open container, and each table
// row a node for every column. These limits keep both linear in the input.
const (
	MaxNesting = 100 // lists and quotations within each other
	MaxColumns = 100 // of a table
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

// tableLimit drops a paragraph before it becomes a table with too many columns.
type tableLimit struct{}

func (tableLimit) Transform(p *ast.Paragraph, reader text.Reader, ctx parser.Context) {
	for _, segment := range p.Source() {
		if segment.Len() < 2*MaxColumns || !strings.Contains("|-:", string(reader.Source()[segment.Start])) {
			continue
		}
		line := bytes.Trim(reader.Source()[segment.Start:segment.Stop], "| \t\n")
		if len(bytes.TrimLeft(line, "|-: \t")) == 0 && bytes.Count(line, []byte("|")) >= MaxColumns {
			recordBreach(ctx, segment.Start, "a table has more columns than the limit of %d", MaxColumns)
			p.Parent().RemoveChild(p)
			return
		}
	}
}
