package acceptance

import (
	"strings"
	"unicode"
)

// oneLine joins a wrapped text, so that rewrapping changes no fingerprint. The
// spaces inside a code span stay, since `"a  b"` may be the very case to test.
func oneLine(text string) string {
	var b strings.Builder
	open := "" // the backticks that began the code span at hand
	for text = strings.TrimSpace(text); text != ""; {
		space := text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace))]
		ticks := leadingTicks(text)
		n := max(len(space), len(ticks), 1)
		switch {
		case space != "" && (open == "" || strings.Contains(space, "\n")):
			b.WriteByte(' ')
			text = text[n:]
			continue
		case ticks == open:
			open = ""
		case open == "" && closes(text[n:], ticks):
			open = ticks
		}
		b.WriteString(text[:n])
		text = text[n:]
	}
	return b.String()
}

func leadingTicks(text string) string { return text[:len(text)-len(strings.TrimLeft(text, "`"))] }

// closes reports whether text has a run of exactly these backticks.
func closes(text, ticks string) bool {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		if run == ticks {
			return true
		}
	}
	return false
}
