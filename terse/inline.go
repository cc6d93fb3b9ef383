package terse

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/markdown"
)

// hidden replaces each byte that a rule must not read. It ends a word, as a
// space does, but also keeps the words on its two sides from forming a phrase.
const hidden = 0

// inlines returns a passage's code spans, link targets, autolinks and tags.
// A code span includes its backticks.
func (d *document) inlines(p passage) []markdown.Inline {
	text := d.src[p.lines[0].Start:p.lines[len(p.lines)-1].End]
	if p.class == comment || !strings.Contains(text, "`") && !strings.Contains(text, "<") && !strings.Contains(text, "](") {
		return nil
	}
	runs := slices.DeleteFunc(d.md.Inlines(p.lines), func(run markdown.Inline) bool {
		return run.Kind == markdown.Words || run.Kind == markdown.Newline
	})
	for i, run := range runs {
		if run.Kind == markdown.Code {
			runs[i].Span = d.withBackticks(run.Span)
		}
	}
	return runs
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
