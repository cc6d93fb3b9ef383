package terse

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// whole is the offset of a finding that is about the whole text.
const whole = -1

// hit is a finding that has an offset but no line yet.
type hit struct {
	offset  int
	rule    Rule
	excerpt string
}

// findings places hits in the text, sorts them and drops the repeats.
func (d *document) findings(hits []hit) []Finding {
	if len(hits) == 0 {
		return nil
	}
	slices.SortFunc(hits, func(a, b hit) int { return a.offset - b.offset })
	findings := make([]Finding, len(hits))
	// Counting on from the hit before keeps many hits on one long line linear.
	at, line, col := 0, 1, 1
	for i, h := range hits {
		findings[i] = Finding{Rule: h.rule, Excerpt: excerpt(h.excerpt)}
		if h.offset == whole {
			continue
		}
		passed := d.src[at:h.offset]
		if n := strings.Count(passed, "\n"); n > 0 {
			line, col, passed = line+n, 1, passed[strings.LastIndexByte(passed, '\n')+1:]
		}
		at, col = h.offset, col+utf8.RuneCountInString(passed)
		findings[i].Line, findings[i].Col = line, col
	}
	order := func(a, b Finding) int {
		if a.Rule != b.Rule {
			return cmp.Compare(a.Rule, b.Rule)
		}
		return strings.Compare(a.Excerpt, b.Excerpt)
	}
	for rest := findings; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Line == rest[0].Line {
			n++
		}
		slices.SortFunc(rest[:n], func(a, b Finding) int { return cmp.Or(order(a, b), a.Col-b.Col) })
		rest = rest[n:]
	}
	return slices.CompactFunc(findings, func(a, b Finding) bool { return a.Line == b.Line && order(a, b) == 0 })
}
