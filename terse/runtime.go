package terse

import (
	"html"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// checkEscapes applies C11: runtime text is plain lines, with none of the
// constructs that the source profile would leave unread.
func (c *checker) checkEscapes() {
	for _, l := range c.lines {
		if name := c.construct(l); name != "" {
			c.report(l.Start, SourceEscape, name)
		}
		if at := indexEntity(c.visible[l.Start:l.End]); at >= 0 && l.class != code {
			c.report(l.Start+at, SourceEscape, "HTML entity")
		}
	}
	for _, block := range c.code {
		if block.fence != "" {
			c.report(block.start, SourceEscape, "code fence")
		}
	}
	for _, run := range c.embedded {
		switch {
		case run.Kind == markdown.Target || run.Kind == markdown.URL:
			c.report(run.Start, SourceEscape, "Markdown link")
		case run.Kind == markdown.HTML && c.isTag(run.Span):
			c.report(run.Start, SourceEscape, "HTML tag")
		}
	}
}

func (c *checker) construct(l line) string {
	text := strings.TrimSpace(c.text(l.span))
	switch {
	case text == "":
		return ""
	case l.off:
		return "off region"
	case l.class == comment:
		return "HTML comment"
	case l.class == heading:
		return "heading"
	case l.class == table:
		return "table row"
	case l.class == ledger:
		return "ledger row"
	case l.class == definition:
		return "Markdown link"
	case l.class != code && (strings.Trim(text, "-") == "" || strings.Trim(text, "=") == ""):
		return "underline or rule"
	default:
		return ""
	}
}

// isTag tells HTML from what only Markdown takes for it: a type parameter, as
// in List<T>, or a placeholder, as in <path>.
func (c *checker) isTag(s span) bool {
	name := strings.Trim(c.text(s), "<>")
	if strings.ContainsAny(name, "/=!?") {
		return true
	}
	if s.Start == 0 || !isWordByte(c.src[s.Start-1]) {
		name = strings.ToLower(name)
	}
	name, _, _ = strings.Cut(name, " ")
	const elements = `a abbr b blockquote br code del details div em h1 h2 h3 h4 h5 h6 hr i iframe img ins kbd li
		mark ol p pre q s script small span strong style sub summary sup table td textarea th tr u ul wbr`
	return slices.Contains(strings.Fields(elements), name)
}

func indexEntity(text string) int {
	for at := range len(text) {
		if n := entityLength(text[at:]); n > 0 {
			return at
		}
	}
	return -1
}

// entityLength returns the length of the HTML entity that opens text, or 0.
func entityLength(text string) int {
	const longest = len("&CounterClockwiseContourIntegral;")
	if text[0] != '&' {
		return 0
	}
	n := strings.IndexByte(text[:min(longest, len(text))], ';') + 1
	// A known entity decodes to two characters at most; a mere prefix of one leaves more.
	if n == 0 || len([]rune(html.UnescapeString(text[:n]))) > 2 || n <= len("&;") {
		return 0
	}
	return n
}

// checkPointers applies C12: a line that tries to be an evidence pointer is one.
func (c *checker) checkPointers() {
	for _, l := range c.lines {
		name, value := cutField(c.content(l), []string{"evidence"})
		if name == "" || isPointer(strings.TrimSpace(c.content(l))) {
			continue
		}
		if value = strings.ToLower(value); strings.Contains(value, "sha256") || strings.Contains(value, "sha-256") || strings.Contains(value, "lines:") {
			c.report(l.content, EvidencePointer, "want evidence: <path> sha256:<12 hex> lines:<n>")
		}
	}
}
