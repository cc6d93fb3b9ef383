// Package evidence keeps long output out of an agent's context. Text within the
// bounds stays inline; the rest goes to a file, behind a pointer that says what
// the file must hold.
package evidence

import (
	"strings"

	"github.com/stile/stile/terse"
)

// Bounds is how much evidence may stay inline.
type Bounds struct {
	Lines, Tokens int
}

// DefaultBounds are the loosest bounds: a manifest can only tighten them.
var DefaultBounds = Bounds{Lines: 58, Tokens: 1500}

// maxTokenBytes backs up the estimator, to which a megabyte without a space is
// one token.
const maxTokenBytes = 16

// Fits reports whether text may stay inline.
func (b Bounds) Fits(text string) bool {
	return len(text) <= b.Tokens*maxTokenBytes && countLines(text) <= b.Lines && terse.Estimate(text) <= b.Tokens
}

// countLines counts a last line even if nothing ends it.
func countLines(text string) int {
	n := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		n++
	}
	return n
}

const elision = "[...]"

// Excerpt returns text if it fits, and otherwise as many of its first and last
// lines as do. A first error and a closing summary are then both in view.
func (b Bounds) Excerpt(text string) string {
	if b.Fits(text) {
		return text
	}
	return b.excerpt(text, "")
}

// excerpt returns the most of text that fits together with footer, which always
// ends the result.
func (b Bounds) excerpt(text, footer string) string {
	lines := strings.Split(strings.TrimRight(Cap(text, 1<<16), "\r\n"), "\n")
	for keep := min(len(lines), b.Lines); keep > 0; keep-- {
		head := keep / 3
		var out strings.Builder
		for _, line := range lines[:head] {
			out.WriteString(shorten(line) + "\n")
		}
		if keep < len(lines) {
			out.WriteString(elision + "\n")
		}
		for _, line := range lines[len(lines)-keep+head:] {
			out.WriteString(shorten(line) + "\n")
		}
		if candidate := out.String() + footer; b.Fits(candidate) {
			return candidate
		}
	}
	return footer
}

// shorten cuts a line at 200 characters.
func shorten(line string) string {
	const width = 200
	line, count := strings.TrimRight(line, "\r"), 0
	for at := range line {
		if count++; count > width {
			return line[:at] + "..."
		}
	}
	return line
}
