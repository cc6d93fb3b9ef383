package terse

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// checkNoise applies C4. A line gets one finding at most for a character that
// cannot be seen, and one for a drawing.
func (c *checker) checkNoise() {
	for _, l := range c.lines {
		unsafe, drawing := false, !c.Runtime && (l.off || l.class == code)
		text := c.src[:l.End]
		for at := l.Start; at < len(text); {
			if _, ok := printableOctet(text, at); ok {
				at += 8
				continue
			}
			if b := text[at]; b-' ' < 0x7f-' ' || b == '\t' {
				at++
				continue
			}
			r, size := utf8.DecodeRuneInString(text[at:])
			if !unsafe {
				if name := unsafeName(r, size); name != "" {
					c.report(at, TerminalNoise, name)
					unsafe = true
				}
			}
			if !drawing && isDrawing(r) && c.visible[at] != hidden {
				c.report(at, TerminalNoise, fmt.Sprintf("%U", r))
				drawing = true
			}
			at += size
		}
	}
}

func unsafeName(r rune, size int) string {
	switch {
	case r == utf8.RuneError && size == 1:
		return "invalid UTF-8"
	case r == escape:
		return "ANSI escape"
	case r == '\u2028' || r == '\u2029':
		return fmt.Sprintf("%U line separator", r)
	case unicode.IsControl(r):
		return fmt.Sprintf("%U control", r)
	case isInvisible(r):
		return fmt.Sprintf("%U default-ignorable", r)
	default:
		return ""
	}
}

// isDrawing reports whether r is a box-drawing character, a dingbat or an emoji.
func isDrawing(r rune) bool {
	return 0x2500 <= r && r <= 0x257F || 0x2600 <= r && r <= 0x27BF || 0x1F000 <= r && r <= 0x1FAFF
}
