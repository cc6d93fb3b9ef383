package terminal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/report"
)

// text prints wrapped lines, at most limit unless that is zero, and returns how
// many it left out.
func (p Printer) text(indent, text string, limit int) (more int) {
	var lines []string
	for line := range strings.Lines(report.Safe(text)) {
		lines = append(lines, wrap(strings.TrimRight(line, "\n"), p.width()-len(indent))...)
	}
	if limit > 0 && len(lines) > limit+1 {
		lines, more = lines[:limit], len(lines)-limit
	}
	for _, line := range lines {
		p.line(cell{text: indent + line})
	}
	return more
}

func withoutComments(text string) string {
	var b strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "<!--")
		_, after, closed := strings.Cut(rest, "-->")
		if !opened || !closed {
			return b.String() + text
		}
		b.WriteString(before)
		text = after
	}
}

// tidy drops the blank lines and the markup that a terminal would only spell out.
func tidy(markdown string) string {
	var lines []string
	for line := range strings.Lines(markdown) {
		line = withoutMarks(strings.TrimRight(line, " \n"))
		if title := strings.TrimLeft(line, "#"); strings.HasPrefix(line, "#") && strings.HasPrefix(title, " ") {
			line = title[1:]
		}
		if line != "" && !strings.EqualFold(line, "Acceptance criteria:") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// withoutMarks drops a line's bold marks and escapes. Its code spans, where a
// glob or a power may stand, stay exact.
func withoutMarks(line string) string {
	spans, marks := strings.Split(line, "`"), strings.NewReplacer("**", "", `\<`, "<")
	for i := 0; i < len(spans); i += 2 {
		spans[i] = marks.Replace(spans[i])
	}
	return strings.Join(spans, "`")
}

func headings(markdown string) string {
	found := slices.DeleteFunc(strings.Split(markdown, "\n"), func(line string) bool { return !strings.HasPrefix(line, "###") })
	return cmp.Or(strings.Join(found, "\n"), markdown)
}
