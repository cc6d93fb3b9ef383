package terminal

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/text/markdown"
)

// text prints anyone's text, wrapped.
func (p Printer) text(indent, text string) {
	for _, line := range p.wrapped(text, len(indent)) {
		p.line(cell{text: indent + line})
	}
}

// prose prints Markdown without the blank lines and the marks that a terminal
// would only spell out. A code block stays as it is.
func (p Printer) prose(indent, source string) {
	doc, code := markdown.Parse(source), map[int]bool{}
	for block := range markdown.Walk(doc.Blocks) {
		for _, line := range block.Lines {
			code[doc.LineNumber(line.Start)] = block.Kind == markdown.CodeBlock
		}
	}
	for i, line := range strings.Split(source, "\n") {
		look := plain
		if title := strings.TrimLeft(line, "#"); !code[i+1] && title != line && strings.HasPrefix(title, " ") {
			line, look = title[1:], cyan
		}
		switch tidied := withoutMarks(strings.TrimRight(line, " ")); {
		case code[i+1]:
			p.line(cell{text: indent + "  " + line})
		case tidied != "" && !fence.MatchString(tidied) && !strings.EqualFold(tidied, "Acceptance criteria:"):
			for _, part := range p.wrapped(tidied, len(indent)) {
				p.line(cell{text: indent}, cell{part, look})
			}
		}
	}
}

var (
	fence = regexp.MustCompile("^\\s*(```+|~~~+)\\w*$")
	// boldWords leaves alone the stars of a glob or a power.
	boldWords = regexp.MustCompile(`(^|[\s(])\*\*([^*\s/][^*]*)\*\*`)
)

// withoutMarks drops a line's bold marks and escapes. Its code spans stay exact.
func withoutMarks(line string) string {
	spans := strings.Split(line, "`")
	for i := 0; i < len(spans); i += 2 {
		spans[i] = strings.ReplaceAll(boldWords.ReplaceAllString(spans[i], "$1$2"), `\<`, "<")
	}
	return strings.Join(spans, "`")
}

// wrapped returns a text as lines that fit after a margin. There is at least one.
func (p Printer) wrapped(text string, margin int) (lines []string) {
	const narrowest = 30
	for line := range strings.SplitSeq(strings.TrimRight(report.Safe(text), "\n"), "\n") {
		lines = append(lines, wrap(line, max(p.width()-margin, narrowest))...)
	}
	return lines
}

// wrap breaks a line only at spaces, so that a path or a flag stays whole. Its
// continuations are indented like it.
func wrap(line string, n int) []string {
	if ansi.StringWidth(line) <= n {
		return []string{line}
	}
	text := strings.TrimLeft(line, " \t")
	lines := []string{line[:len(line)-len(text)]}
	indent := lines[0]
	if strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ") {
		indent += "  "
	}
	used, fresh := len(lines[0]), true
	for word := range strings.SplitSeq(text, " ") {
		if !fresh && word != "" && used+1+ansi.StringWidth(word) > n {
			lines[len(lines)-1] = strings.TrimRight(lines[len(lines)-1], " ")
			lines, used = append(lines, indent), len(indent)
		} else if !fresh {
			word = " " + word
		}
		lines[len(lines)-1] += word
		used, fresh = used+ansi.StringWidth(word), false
	}
	return lines
}
