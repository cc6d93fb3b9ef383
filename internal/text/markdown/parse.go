package markdown

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// blockParser is CommonMark's block half, with tables and limits.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(count(parser.NewSetextHeadingParser()), 100),
			util.Prioritized(count(parser.NewThematicBreakParser()), 200),
			util.Prioritized(nest(parser.NewListParser()), 300),
			util.Prioritized(count(parser.NewListItemParser()), 400),
			util.Prioritized(count(parser.NewCodeBlockParser()), 500),
			util.Prioritized(count(parser.NewATXHeadingParser()), 600),
			util.Prioritized(count(parser.NewFencedCodeBlockParser()), 700),
			util.Prioritized(nest(parser.NewBlockquoteParser()), 800),
			util.Prioritized(count(parser.NewHTMLBlockParser()), 900),
			util.Prioritized(count(parser.NewParagraphParser()), 1000),
		),
		parser.WithInlineParsers(util.Prioritized[parser.InlineParser](skipInlines{}, 100)),
		parser.WithParagraphTransformers(
			util.Prioritized[parser.ParagraphTransformer](tableLimit{}, 50),
			util.Prioritized[parser.ParagraphTransformer](linkDefinitions{}, 100),
		),
		parser.WithExtensions(extension.NewTableParser()),
	)
})

var finishKey = parser.NewContextKey()

// skipInlines ends a parse after its block phase, which goldmark has no option
// for. At the first inline character it hands the tree over and empties it.
type skipInlines struct{}

func (skipInlines) Trigger() []byte { return []byte(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~") }

func (skipInlines) Parse(parent ast.Node, block text.Reader, ctx parser.Context) ast.Node {
	if finish, ok := ctx.Get(finishKey).(func(ast.Node)); ok {
		ctx.Set(finishKey, nil)
		root := parent.OwnerDocument()
		finish(root)
		root.RemoveChildren()
	}
	for range parent.(ast.BlockNode).Source() {
		block.AdvanceLine()
	}
	return parser.Nil
}

// linkDefinitions spares most paragraphs the reader that goldmark makes to
// look for definitions. It takes quadratic time over them, so a very long run stays text.
type linkDefinitions struct{}

const maxDefinitions = 500

func (linkDefinitions) Transform(p *ast.Paragraph, reader text.Reader, ctx parser.Context) {
	lines := p.Source()
	if len(lines) > 0 && len(lines) <= maxDefinitions && bytes.Contains(reader.Source()[lines[0].Start:lines[0].Stop], []byte("]:")) {
		parser.LinkReferenceParagraphTransformer.Transform(p, reader, ctx)
	}
}

// Parse reads UTF-8 text with LF line ends, as textfile.Decode gives it. Every
// text is Markdown, so only a limit can stop it: see Document.Err.
func Parse[Text string | []byte](input Text) (d *Document) {
	d = &Document{}
	d.Source, d.spaces = plainSpaces(string(input))
	d.lineStarts = sync.OnceValue(func() []int { return findLineStarts(d.Source) })
	d.FrontMatter = frontMatter(d.Source)

	used := &tally{lines: strings.Count(d.Source, "\n")}
	if used.lines > MaxLines {
		d.Err = fmt.Errorf("the text has more lines than the limit of %d", MaxLines)
		return d
	}

	defer d.catchBreach()
	ctx := parser.NewContext()
	finish := func(root ast.Node) {
		c := converter{source: d.Source, base: d.FrontMatter.End}
		d.Blocks = c.children(root)
	}
	ctx.Set(tallyKey, used)
	ctx.Set(finishKey, finish)
	root := blockParser().ParseStringSource(d.Source[d.FrontMatter.End:], parser.WithContext(ctx))
	if ctx.Get(finishKey) != nil { // the text has no inline content
		finish(root)
	}
	return d
}

const noBreakSpace = "\u00a0"

func plainSpaces(source string) (plain string, offsets []int) {
	if !strings.Contains(source, noBreakSpace) {
		return source, nil
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(source, noBreakSpace)
		b.WriteString(before)
		if !found {
			return b.String(), offsets
		}
		offsets = append(offsets, b.Len())
		b.WriteByte(' ')
		source = after
	}
}

// frontMatter finds a YAML or TOML header. A document may also open with a
// thematic break, so the header's first line must look like a key.
func frontMatter(source string) Span {
	first, rest, _ := strings.Cut(source, "\n")
	fence := strings.TrimRight(first, " \t")
	if fence != "---" && fence != "+++" {
		return Span{}
	}
	end, keyed := len(first)+1, false
	for line := range strings.Lines(rest) {
		end += len(line)
		switch line = strings.TrimSpace(line); {
		case line == fence || line == "...":
			return Span{0, end}
		case keyed || line == "" || line[0] == '#':
		case line[0] != '*' && strings.ContainsAny(line, ":="):
			keyed = true
		default:
			return Span{}
		}
	}
	return Span{}
}

// converter turns goldmark's tree into Blocks, which it allocates in batches.
type converter struct {
	source   string
	base     int // offset in source of the text that goldmark saw
	blocks   []Block
	pointers []*Block
	spans    []Span
}

// take cuts n values from a batch.
func take[T any](batch *[]T, n int) []T {
	if len(*batch) < n {
		*batch = make([]T, max(n, 32))
	}
	taken := (*batch)[:n:n]
	*batch = (*batch)[n:]
	return taken
}

func (c *converter) children(parent ast.Node) []*Block {
	blocks := take(&c.pointers, parent.ChildCount())[:0]
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if _, ok := n.(*tables.TableBody); ok {
			blocks = append(blocks, c.children(n)...)
			continue
		}
		blocks = append(blocks, c.block(n, parent))
	}
	return blocks
}

func (c *converter) block(node, parent ast.Node) *Block {
	b := &take(&c.blocks, 1)[0]
	// The cells that pad a short row have no position of their own.
	b.Start = min(c.base+max(node.Pos(), parent.Pos(), 0), len(c.source))
	switch n := node.(type) {
	case *ast.Paragraph:
		b.Kind, b.Lines = Paragraph, c.lines(n.Source())
	case *ast.Heading:
		b.Kind, b.Level, b.Lines = Heading, n.Level, c.lines(n.Source())
	case *ast.List:
		b.Kind, b.Ordered, b.Children = List, n.IsOrdered(), c.children(n)
	case *ast.ListItem:
		b.Kind, b.Children = Item, c.children(n)
	case *ast.Blockquote:
		b.Kind, b.Children = Quote, c.children(n)
	case *ast.CodeBlock:
		b.Kind, b.Fenced, b.Lines = CodeBlock, n.CodeBlockKind == ast.CodeBlockKindFenced, c.lines(n.Value.Segments())
	case *ast.HTMLBlock:
		b.Kind, b.Lines = HTMLBlock, c.lines(n.Value.Segments())
	case *tables.Table:
		b.Kind, b.Children = Table, c.children(n)
		b.Start = b.Children[0].Start
	case *tables.TableHeader, *tables.TableRow:
		b.Kind, b.Children = Row, c.children(n)
	case *tables.TableCell:
		b.Kind, b.Lines = Cell, c.lines(n.Source())
	case *ast.ThematicBreak:
		b.Kind = Break
	default:
		b.Kind = Definition
	}
	b.End = b.Start
	if len(b.Lines) > 0 {
		// goldmark takes a paragraph's position from its inline nodes, which are not made.
		if b.Kind == Paragraph || b.Start > b.Lines[0].Start || node.Pos() < 0 {
			b.Start = b.Lines[0].Start
		}
		b.End = b.Lines[len(b.Lines)-1].End
	}
	for _, child := range b.Children {
		b.End = max(b.End, child.End)
	}
	return b
}

func (c *converter) lines(segments []text.Segment) []Span {
	spans := take(&c.spans, len(segments))
	for i, s := range segments {
		start := c.base + s.Start
		end := max(start, c.base+s.Stop)
		for end > start && isSpace(c.source[end-1]) {
			end--
		}
		spans[i] = Span{start, end}
	}
	return spans
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }
