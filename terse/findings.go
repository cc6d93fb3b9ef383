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
	findings := make([]Finding, 0, len(hits))
	// Counting on from the hit before keeps many hits on one long line linear.
	at, line, col := 0, 1, 1
	for len(hits) > 0 {
		from, end := len(findings), d.lineEnd(hits[0].offset)
		for ; len(hits) > 0 && hits[0].offset <= end; hits = hits[1:] {
			h := hits[0]
			f := Finding{Rule: h.rule, Excerpt: excerpt(h.excerpt)}
			if h.offset != whole {
				passed := d.src[at:h.offset]
				if n := strings.Count(passed, "\n"); n > 0 {
					line, col, passed = line+n, 1, passed[strings.LastIndexByte(passed, '\n')+1:]
				}
				at, col = h.offset, col+utf8.RuneCountInString(passed)
				f.Line, f.Col = line, col
			}
			findings = append(findings, f)
		}
		slices.SortFunc(findings[from:], compareOnLine)
		findings = findings[:from+len(slices.CompactFunc(findings[from:], Finding.repeats))]
	}
	return findings
}

// lineEnd returns the last offset of the line that holds an offset.
func (d *document) lineEnd(offset int) int {
	if offset == whole {
		return whole
	}
	return d.md.Line(offset).End
}

// repeats reports whether two findings on one line say the same.
func (f Finding) repeats(other Finding) bool {
	return f.Excerpt == other.Excerpt && f.Rule == other.Rule
}

func compareOnLine(a, b Finding) int {
	switch {
	case a.Rule != b.Rule:
		return cmp.Compare(a.Rule, b.Rule)
	case a.Excerpt != b.Excerpt:
		return strings.Compare(a.Excerpt, b.Excerpt)
	}
	return a.Col - b.Col
}
