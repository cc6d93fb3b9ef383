package terse

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// hidden replaces each byte that a rule must not read. It ends a word, as a
// space does, but also keeps the words on its two sides from forming a phrase.
const hidden = 0

// inlines returns a passage's code spans, link targets, autolinks and tags.
// A code span includes its backticks.
func (d *document) inlines(p passage) []markdown.Inline {
	if p.class == comment {
		return nil
	}
	lines := d.markedUp(p.lines)
	if len(lines) == 0 {
		return nil
	}
	if runs, ok := d.simpleSpans(lines); ok {
		return runs
	}
	return d.parseInlines(lines)
}

// simpleSpans answers the commonest case without the parser: where single
// backticks are the only markup, they pair off in order.
func (d *document) simpleSpans(lines []span) (runs []markdown.Inline, ok bool) {
	at, end := lines[0].Start, lines[len(lines)-1].End
	for _, other := range []string{"``", `\`, "<", "]("} {
		if strings.Contains(d.src[at:end], other) {
			return nil, false
		}
	}
	for {
		before, rest, _ := strings.Cut(d.src[at:end], "`")
		content, _, closed := strings.Cut(rest, "`")
		if !closed {
			return runs, true
		}
		start := at + len(before)
		at = start + len(content) + len("``")
		runs = append(runs, markdown.Inline{Kind: markdown.Code, Span: span{Start: start, End: at}})
	}
}

func (d *document) parseInlines(lines []span) []markdown.Inline {
	runs := slices.DeleteFunc(d.md.Inlines(lines), func(run markdown.Inline) bool {
		return run.Kind == markdown.Words || run.Kind == markdown.Newline
	})
	for i, run := range runs {
		if run.Kind == markdown.Code {
			runs[i].Span = d.withBackticks(run.Span)
		}
	}
	return runs
}

// markedUp cuts lines down to the part that could hold a span, a link or a tag,
// since the inline parser is the dearest step of the lint.
func (d *document) markedUp(lines []span) []span {
	base := lines[0].Start
	text := d.src[base:lines[len(lines)-1].End]
	start, end := len(text), 0
	for _, marks := range [][3]string{{"`", "`", "`"}, {"<", "<", ">"}, {"](", "[", ")"}} {
		if sign, opener, closer := marks[0], marks[1], marks[2]; strings.Contains(text, sign) {
			start, end = min(start, max(strings.Index(text, opener), 0)), max(end, strings.LastIndex(text, closer)+1)
		}
	}
	start = len(strings.TrimRight(text[:start], `\!`)) // an escape, or an image
	var part []span
	for _, l := range lines {
		l.Start, l.End = max(l.Start, base+start), min(l.End, base+end)
		if l.Start < l.End {
			part = append(part, l)
		}
	}
	return part
}

func (d *document) withBackticks(s span) span {
	before := strings.TrimRight(d.src[:s.Start], " \t\n>")
	after := strings.TrimLeft(d.src[s.End:], " \t\n>")
	n := min(len(before)-len(strings.TrimRight(before, "`")), len(after)-len(strings.TrimLeft(after, "`")))
	if n == 0 {
		return s
	}
	return span{Start: len(before) - n, End: len(d.src) - len(after) + n}
}

func hide(text []byte, s span) {
	for i := s.Start; i < s.End; i++ {
		if text[i] != '\n' {
			text[i] = hidden
		}
	}
}
