package web

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
)

var proseParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser()))
})

// prose renders Markdown that nobody vouches for. Every tag is one that it
// writes itself: HTML, comments too, is shown as text, an image is never loaded,
// and a link is one only to http or https.
func prose(source string) template.HTML {
	w := proseWriter{source: []byte(source)}
	if !tractable(w.source) {
		return template.HTML("<pre>" + template.HTMLEscapeString(source) + "</pre>")
	}
	w.children(proseParser().Parse(w.source))
	return template.HTML(w.String())
}

// phrase is [prose] for a title or a statement, which stays one run of text.
func phrase(source string) template.HTML {
	w := proseWriter{source: []byte(source)}
	if tractable(w.source) {
		if only, ok := proseParser().Parse(w.source).FirstChild().(*ast.Paragraph); ok && only.NextSibling() == nil {
			w.children(only)
			return template.HTML(w.String())
		}
	}
	w.words(source)
	return template.HTML(w.String())
}

// tractable reports whether a text is within the limits that keep parsing it linear.
func tractable(source []byte) bool {
	const longestRun = 8 << 10
	doc := markdown.Parse(source)
	for b := range markdown.Walk(doc.Blocks) {
		if len(b.Children) == 0 && b.Kind != markdown.CodeBlock && b.End-b.Start > longestRun {
			return false
		}
	}
	return doc.Err == nil && doc.FrontMatter.End <= longestRun
}

// reference is an id that shows its definition, which is elsewhere on the page.
func reference(id string) template.HTML {
	return template.HTML(fmt.Sprintf(`<span class="ref" tabindex="0" aria-describedby="def-%s">%[1]s</span>`, template.HTMLEscapeString(id)))
}

type proseWriter struct {
	strings.Builder
	source []byte
}

func (w *proseWriter) children(n ast.Node) {
	for child := range n.Children() {
		w.node(child)
	}
}

func (w *proseWriter) within(tag string, n ast.Node) {
	w.WriteString("<" + tag + ">")
	w.children(n)
	name, _, _ := strings.Cut(tag, " ")
	w.WriteString("</" + name + ">")
}

func (w *proseWriter) verbatim(open, text, end string) {
	w.WriteString(open + template.HTMLEscapeString(text) + end)
}

func (w *proseWriter) words(text string) {
	from := 0
	for at, id := range artifact.Citations(text) {
		w.verbatim("", text[from:at], string(reference(id)))
		from = at + len(id)
	}
	w.verbatim("", text[from:], "")
}

func (w *proseWriter) node(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		w.words(n.Value.Value(w.source))
		// Artifacts put each labelled field on a line of its own.
		if n.HardLineBreak() || n.SoftLineBreak() && isLabel(n.NextSibling(), w.source) {
			w.WriteString("<br>")
		} else if n.SoftLineBreak() {
			w.WriteByte('\n')
		}
	case *ast.CodeSpan:
		w.verbatim("<code>", n.Value.Value(w.source), "</code>")
	case *ast.RawHTML:
		w.verbatim(`<code>`, n.Value.Str(w.source), "</code>")
	case *ast.CodeBlock:
		w.verbatim(`<pre tabindex="0">`, n.Value.Str(w.source), "</pre>")
	case *ast.HTMLBlock:
		w.verbatim(`<pre class="markup">`, n.Value.Str(w.source), "</pre>")
	case *ast.Link:
		w.link(n.Destination.Value(w.source), func() { w.children(n) })
	case *ast.Image:
		w.link(n.Destination.Value(w.source), func() { w.WriteString("image: "); w.children(n) })
	case *ast.AutoLink:
		w.link(n.Destination.Value(w.source), func() { w.verbatim("", n.Label.Value(w.source), "") })
	case *ast.Heading:
		w.within(fmt.Sprintf("h%d", min(n.Level+1, 6)), n)
	case *ast.List:
		if n.IsOrdered() {
			w.within(fmt.Sprintf(`ol start="%d"`, n.Start), n)
		} else {
			w.within("ul", n)
		}
	case *ast.ThematicBreak:
		w.WriteString("<hr>")
	case *tables.Table:
		w.WriteString(`<div class="scroll" tabindex="0">`)
		w.within("table", n)
		w.WriteString("</div>")
	default:
		if tag := plainTag(n); tag != "" {
			w.within(tag, n)
		} else {
			w.children(n)
		}
	}
}

func isLabel(n ast.Node, source []byte) bool {
	strong, ok := n.(*ast.Strong)
	if !ok {
		return false
	}
	last, ok := strong.LastChild().(*ast.Text)
	return ok && strings.HasSuffix(last.Value.Value(source), ":")
}

func plainTag(n ast.Node) string {
	switch n.(type) {
	case *ast.Paragraph:
		return "p"
	case *ast.ListItem:
		return "li"
	case *ast.Blockquote:
		return "blockquote"
	case *ast.Emphasis:
		return "em"
	case *ast.Strong:
		return "strong"
	case *tables.TableHeader, *tables.TableRow:
		return "tr"
	case *tables.TableCell:
		if _, head := n.Parent().(*tables.TableHeader); head {
			return "th"
		}
		return "td"
	}
	return ""
}

func (w *proseWriter) link(destination string, label func()) {
	if to, err := url.Parse(destination); err == nil && to.Host != "" && (to.Scheme == "http" || to.Scheme == "https") {
		w.verbatim(`<a rel="noreferrer" target="_blank" href="`, destination, `">`)
		label()
		w.WriteString("</a>")
		return
	}
	label()
	w.verbatim(` <span class="quiet">(`, destination, ")</span>")
}
