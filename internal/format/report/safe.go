package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe makes text that an agent or a file supplied harmless to print. Control
// characters, which start terminal escape codes, characters that reorder or hide
// text, and bytes that are not UTF-8 are spelled out, as in \x1b or \u202e.
// Newlines and tabs stay, and CRLF becomes a newline.
func Safe(text string) string {
	var out strings.Builder
	copied := 0
	for i := printable(text); i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || harmful(r) {
			out.WriteString(text[copied:i])
			copied = i + size
			switch {
			case strings.HasPrefix(text[i:], "\r\n"):
			case size == 1:
				fmt.Fprintf(&out, `\x%02x`, text[i])
			case r > 0xffff:
				fmt.Fprintf(&out, `\U%08x`, r)
			default:
				fmt.Fprintf(&out, `\u%04x`, r)
			}
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Line is [Safe] on one line: the lines of text are trimmed and joined by a
// space, and a tab becomes a space.
func Line(text string) string {
	if printable(text) == len(text) {
		return strings.TrimSpace(text)
	}
	parts := strings.FieldsFunc(Safe(text), func(r rune) bool { return r == '\n' || r == '\t' })
	kept := parts[:0]
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " ")
}

// printable returns how many bytes of printable ASCII a text starts with.
func printable(text string) int {
	n := 0
	for n < len(text) && ' ' <= text[n] && text[n] <= '~' {
		n++
	}
	return n
}

func harmful(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	case r >= 0x202a && r <= 0x202e, r >= 0x2066 && r <= 0x2069: // embeddings, overrides and isolates
		return true
	case r >= 0xe0000 && r <= 0xe007f: // tags: invisible to people, legible to models
		return true
	}
	return unicode.IsControl(r) || r == 0x2028 || r == 0x2029
}
