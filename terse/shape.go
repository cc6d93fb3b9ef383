package terse

import (
	"slices"
	"strings"
)

// checkShape applies C10: each field of the kind once, with a value, on a line
// of its own, and the first field first.
func (c *checker) checkShape() {
	fields := c.Kind.Fields()
	known := slices.Concat(Brief.Fields(), Return.Fields())
	lines := slices.DeleteFunc(slices.Clone(c.lines), func(l line) bool {
		return l.off || !c.holdsFields(l.class) || strings.TrimSpace(c.content(l)) == ""
	})
	seen := map[string]bool{}
	for i, l := range lines {
		name, value := cutField(c.content(l), fields)
		if i == 0 && name != fields[0] {
			c.report(l.content, MessageShape, fields[0]+" must be first")
		}
		if at := c.secondField(l, known); at >= 0 {
			c.report(at, MessageShape, "one schema field per line")
		}
		if name == "" {
			continue
		}
		if seen[name] {
			c.report(l.content, MessageShape, "duplicate "+name+" field")
		}
		seen[name] = true
		// A list may follow on the next lines, but the answer may not be put off.
		if value == "" && (name == fields[0] || !c.continues(l, fields)) {
			c.report(l.content, MessageShape, "empty "+name+" field")
		}
	}
	for _, name := range fields {
		if !seen[name] {
			c.report(whole, MessageShape, "missing "+name+" field")
		}
	}
}

func (c *checker) holdsFields(k class) bool {
	return k != spacer && k != code && k != comment && k != table && (k != frontMatter || c.Runtime)
}

// continues reports whether text other than a field follows the line.
func (c *checker) continues(l line, fields []string) bool {
	for _, next := range c.lines[c.lineAt(l.Start)+1:] {
		if next.class != spacer && next.class != comment {
			name, _ := cutField(c.content(next), fields)
			return name == ""
		}
	}
	return false
}

// cutField splits "name: value" if the name, in any case, is one of those given.
func cutField(text string, names []string) (name, value string) {
	text = strings.TrimLeft(text, " \t")
	for _, name := range names {
		if n := len(name); len(text) > n && text[n] == ':' && strings.EqualFold(text[:n], name) {
			return name, strings.TrimSpace(text[n+1:])
		}
	}
	return "", ""
}

// secondField returns the offset of the second field name on a line, or -1.
func (c *checker) secondField(l line, names []string) int {
	text, found := c.visible[:l.End], false
	for at := l.content; at < len(text); at++ {
		if !isLetter(text[at]) || at > l.content && !isBlank(text[at-1]) {
			continue
		}
		if name, _ := cutField(text[at:min(at+len("evidence:"), len(text))], names); name == "" || c.quoted(l.span, at) {
			continue
		}
		if found {
			return at
		}
		found = true
	}
	return -1
}
