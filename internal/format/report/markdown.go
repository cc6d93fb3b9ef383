package report

import "strings"

// Inline returns Markdown as one harmless line that opens no HTML tag, comment
// or image, and leaves no code span open. Code spans stay as they are.
func Inline(markdown string) string {
	var b strings.Builder
	unclosed := map[int]bool{} // lengths of fence that were sought in vain
	for rest := Line(markdown); rest != ""; {
		n := 1
		switch {
		case rest[0] == '\\':
			n = min(len(rest), 2)
		case rest[0] == '<' || strings.HasPrefix(rest, "!["):
			b.WriteByte('\\')
		case rest[0] == '`':
			fence := fenceAt(rest)
			if !unclosed[fence] {
				n = codeSpan(rest, fence)
			}
			if n <= fence {
				b.WriteString(strings.Repeat("\\`", fence))
				unclosed[fence], rest = true, rest[fence:]
				continue
			}
		}
		b.WriteString(rest[:n])
		rest = rest[n:]
	}
	return b.String()
}

// fenceAt counts the backticks that a text starts with.
func fenceAt(text string) int { return len(text) - len(strings.TrimLeft(text, "`")) }

// codeSpan returns the length of the code span that a text opens, or 0 if it is not closed.
func codeSpan(text string, fence int) int {
	for at := fence; at < len(text); {
		n := fenceAt(text[at:])
		if at += max(n, 1); n == fence {
			return at
		}
	}
	return 0
}

// fenceFor returns backticks, at least so many, that the text cannot close.
func fenceFor(text string, least int) string {
	for at := 0; at < len(text); {
		n := fenceAt(text[at:])
		least, at = max(least, n+1), at+max(n, 1)
	}
	return strings.Repeat("`", least)
}

// Code returns a text as a Markdown code span, on one harmless line.
func Code(text string) string {
	text = Line(text)
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Fenced returns a text as a harmless Markdown code block.
func Fenced(text string) string {
	text = Safe(text)
	fence := fenceFor(text, 3)
	return fence + "text\n" + text + "\n" + fence
}
