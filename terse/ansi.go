package terse

import "strings"

const escape = 0x1b

// stripANSI removes terminal escape sequences. One that does not end on its
// line stays, with the rest of that line, so that stripping twice changes
// nothing more.
func stripANSI(text string) string {
	if strings.IndexByte(text, escape) < 0 {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		for {
			at := strings.IndexByte(line, escape)
			if at < 0 {
				break
			}
			n := sequenceLength(line[at:])
			if n == 0 {
				break
			}
			b.WriteString(line[:at])
			line = line[at+n:]
		}
		b.WriteString(line)
	}
	return b.String()
}

// sequenceLength returns the length of the escape sequence that opens text, or 0.
func sequenceLength(text string) int {
	if strings.HasPrefix(text, "\x1b]") { // a command, such as a title or a link
		for i := 2; i < len(text); i++ {
			if text[i] == '\a' {
				return i + 1
			}
			if strings.HasPrefix(text[i:], "\x1b\\") {
				return i + 2
			}
		}
		return 0
	}
	at, firstFinal := 1, byte('0')
	if strings.HasPrefix(text, "\x1b[") {
		at, firstFinal = 2, '@'
	}
	for at < len(text) && ' ' <= text[at] && text[at] < firstFinal {
		at++
	}
	if at < len(text) && firstFinal <= text[at] && text[at] <= '~' {
		return at + 1
	}
	return 0
}
