package markdown

import (
	"html"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// InlineKind is the sort of an Inline.
type InlineKind uint8

// The kinds of inline content.
const (
	Words   InlineKind = iota // text as written: entities and escapes are not decoded
	Code                      // a code span, without its backticks
	URL                       // an autolink, without its angle brackets
	Target                    // the destination of the link or image just before
	HTML                      // a tag or a comment
	Newline                   // an empty span at the end of a line
)

// Inline is a run of a block's content. Emphasis marks and the punctuation of
// links belong to no run.
type Inline struct {
	Kind InlineKind
	Span
}

// inlineWindow bounds the text that the inline parser sees at once, because
// unclosed brackets and emphasis cost it more than linear time. Markup that
// straddles two windows of a longer paragraph is read as text.
const inlineWindow = 8 << 10

var inlineParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(util.Prioritized[parser.BlockParser](givenLines{}, 100)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
			util.Prioritized(parser.NewEmphasisParser(), 500),
		),
	)
})

// Inlines parses the Lines of a paragraph, heading or cell, or a part of them.
func (d *Document) Inlines(lines []Span) []Inline {
	runs := make([]Inline, 0, 2*len(lines)+4)
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && lines[n].End-lines[0].Start <= inlineWindow {
			n++
		}
		window := lines[:n]
		for n == 1 && window[0].End-window[0].Start > inlineWindow {
			head := Span{window[0].Start, window[0].Start + inlineWindow}
			if cut := strings.LastIndexByte(d.Text(head), ' '); cut > inlineWindow/2 {
				head.End = head.Start + cut
			}
			runs = d.appendInlines(runs, []Span{head})
			window = []Span{{head.End, window[0].End}}
		}
		runs = d.appendInlines(runs, window)
		if lines = lines[n:]; len(lines) > 0 {
			runs = append(runs, newline(window[len(window)-1].End))
		}
	}
	return runs
}

func newline(at int) Inline { return Inline{Newline, Span{at, at}} }

func (d *Document) appendInlines(runs []Inline, lines []Span) []Inline {
	base := lines[0].Start
	source := d.Source[base:lines[len(lines)-1].End]
	if !hasMarkup(source) {
		for i, line := range lines {
			if i > 0 {
				runs = append(runs, newline(lines[i-1].End))
			}
			if line.End > line.Start {
				runs = append(runs, Inline{Words, line})
			}
		}
		return runs
	}
	segments := make([]text.Segment, len(lines))
	for i, line := range lines {
		end := line.End - base
		if i < len(lines)-1 {
			end += strings.IndexByte(source[end:], '\n') + 1
		}
		segments[i] = text.NewSegment(line.Start-base, end)
	}
	ctx := parser.NewContext()
	ctx.Set(linesKey, segments)
	root := inlineParser().ParseStringSource(source, parser.WithContext(ctx))
	return flatten(runs, root, base)
}

func hasMarkup(s string) bool {
	const vectorFrom = 32 // a search for each mark is faster only on longer text
	if len(s) < vectorFrom {
		for _, c := range []byte(s) {
			if c == '`' || c == '*' || c == '_' || c == '[' || c == '<' {
				return true
			}
		}
		return false
	}
	for _, c := range []byte("`*_[<") {
		if strings.IndexByte(s, c) >= 0 {
			return true
		}
	}
	return false
}

func flatten(runs []Inline, parent ast.Node, base int) []Inline {
	add := func(kind InlineKind, value interface{ Indices() []text.Index }) {
		if all := value.Indices(); len(all) > 0 && all[0].Start < all[len(all)-1].Stop {
			runs = append(runs, Inline{kind, Span{base + all[0].Start, base + all[len(all)-1].Stop}})
		}
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			at := n.Value.Index()
			if at.Start < at.Stop {
				runs = append(runs, Inline{Words, Span{base + at.Start, base + at.Stop}})
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				runs = append(runs, newline(base+at.Stop))
			}
		case *ast.CodeSpan:
			add(Code, n.Value)
		case *ast.AutoLink:
			add(URL, n.Label)
		case *ast.RawHTML:
			add(HTML, n.Value)
		case *ast.Link:
			runs = flatten(runs, n, base)
			add(Target, n.Destination)
		case *ast.Image:
			runs = flatten(runs, n, base)
			add(Target, n.Destination)
		default:
			runs = flatten(runs, n, base)
		}
	}
	return runs
}

// Verbatim reports whether an offset lies in one of the code spans or comments among runs.
func (d *Document) Verbatim(runs []Inline, offset int) bool {
	i, _ := slices.BinarySearchFunc(runs, offset+1, func(r Inline, at int) int { return r.Start - at })
	if i == 0 || runs[i-1].End <= offset {
		return false
	}
	return runs[i-1].Kind == Code || runs[i-1].Kind == HTML && strings.HasPrefix(d.Text(runs[i-1].Span), "<!--")
}

// Plain returns lines as a reader sees them: on one line, without markup.
func (d *Document) Plain(lines []Span) string {
	if len(lines) == 1 {
		s := d.Text(lines[0])
		if !hasMarkup(s) {
			return Decode(s)
		}
		if code := strings.Trim(s, "`"); len(code) == len(s)-2 && s[0] == '`' && s[len(s)-1] == '`' && !strings.Contains(code, "`") {
			return strings.TrimSpace(code)
		}
	}
	var b strings.Builder
	for _, run := range d.Inlines(lines) {
		switch run.Kind {
		case Words:
			b.WriteString(Decode(d.Text(run.Span)))
		case Code, URL:
			b.WriteString(strings.ReplaceAll(d.Text(run.Span), "\n", " "))
		case Newline:
			b.WriteByte(' ')
		}
	}
	return strings.TrimSpace(b.String())
}

// Decode resolves the entities and backslash escapes of a run of Words.
func Decode(words string) string {
	if strings.IndexByte(words, '&') >= 0 {
		words = html.UnescapeString(words)
	}
	if strings.IndexByte(words, '\\') < 0 {
		return words
	}
	var b strings.Builder
	for i := 0; i < len(words); i++ {
		if words[i] == '\\' && i+1 < len(words) && util.IsPunct(words[i+1]) {
			i++
		}
		b.WriteByte(words[i])
	}
	return b.String()
}

var linesKey = parser.NewContextKey()

// givenLines makes one paragraph of the lines in the context, so that goldmark
// runs its inline parsers on text whose block structure is already known.
type givenLines struct{}

func (givenLines) Trigger() []byte { return nil }

func (givenLines) Open(_ ast.Node, reader text.Reader, ctx parser.Context) (ast.Node, parser.State) {
	p := ast.NewParagraph()
	segments, _ := ctx.Get(linesKey).([]text.Segment)
	p.SetSource(segments)
	ctx.Set(linesKey, nil)
	reader.AdvanceToEOL()
	return p, parser.NoChildren
}

func (givenLines) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

func (givenLines) Close(ast.Node, text.Reader, parser.Context) {}
func (givenLines) CanInterruptParagraph() bool                 { return false }
func (givenLines) CanAcceptIndentedLine() bool                 { return true }
