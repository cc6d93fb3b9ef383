package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
)

// IsStyle reports whether a finding is about wording alone, so that it can be
// mended by someone who sees only its passage.
func IsStyle(f agc.Finding) bool { return isStyle(f.Class) }

func isStyle(class string) bool { return strings.HasPrefix(class, "readability-") }

// Passage is a paragraph, a table's row or a section's body whose style is at fault.
type Passage struct {
	First, Last int    // its lines, from 1
	Text        string // of those whole lines, without the last line end
	Findings    []agc.Finding

	span markdown.Span
}

// StylePassages returns the passages of an artifact that have blocking findings
// of style. They are in the order of the file, and do not overlap.
func (c Checker) StylePassages(file string, raw []byte) []Passage {
	s := c.single(KindOf(file), file, raw)
	if s == nil || s.doc == nil {
		return nil
	}
	return c.stylePassages(s)
}

func (c Checker) stylePassages(s *subject) []Passage {
	breaches := slices.DeleteFunc(s.judge(), func(b breach) bool {
		return !isStyle(b.rule.Class) || b.rule.Severity(c.Strict) != agc.Blocking
	})
	slices.SortStableFunc(breaches, func(a, b breach) int { return s.passageAt(a.at).Start - s.passageAt(b.at).Start })
	var passages []Passage
	for md := s.doc.Markdown; len(breaches) > 0; {
		span, n := s.passageAt(breaches[0].at), 1
		for ; n < len(breaches) && s.passageAt(breaches[n].at).Start <= span.End; n++ {
			span.End = max(span.End, s.passageAt(breaches[n].at).End)
		}
		passages = append(passages, Passage{md.LineNumber(span.Start), md.LineNumber(span.End), md.InputText(span), c.findings(s, breaches[:n]), span})
		breaches = breaches[n:]
	}
	return passages
}

// passageAt returns the whole lines that must be free to change for a breach at
// an offset to be mended. A breach at a heading or at a table's start concerns the section.
func (s *subject) passageAt(offset int) markdown.Span {
	md := s.doc.Markdown
	i, _ := slices.BinarySearchFunc(s.doc.Passages, offset+1, func(p artifact.Passage, at int) int { return p.Start - at })
	p := &s.doc.Passages[max(i-1, 0)]
	span := markdown.Span{Start: p.Start, End: p.End()}
	switch {
	case p.Level == 2 && p.Section >= 0, p.Block.Kind == markdown.Table && offset == p.Start && p.Section >= 0:
		section := s.doc.Sections[p.Section]
		span.Start = section.Start + strings.Index(md.Text(section.Span), section.Body)
		span.End = span.Start + len(section.Body)
	case p.Block.Kind == markdown.Table:
		span = markdown.Span{Start: offset, End: offset}
	}
	return markdown.Span{Start: md.Line(span.Start).Start, End: md.Line(span.End).End}
}

// OnlyRestyled reports whether after differs from before only within before's
// StylePassages, and says the same to a program: it has the same sections, ids,
// verdicts and findings, and no status of Coverage has changed.
func (c Checker) OnlyRestyled(file string, before, after []byte) bool {
	was, now := c.single(KindOf(file), file, before), c.single(KindOf(file), file, after)
	if was == nil || was.doc == nil || now.doc.Err != nil {
		return false
	}
	source, rest := was.doc.Markdown.Source, strings.TrimRight(now.doc.Markdown.Source, "\n")
	from := 0
	for _, p := range c.stylePassages(was) {
		skipped, remainder, found := strings.Cut(rest, source[from:p.span.Start])
		if !found || from == 0 && skipped != "" {
			return false
		}
		rest, from = remainder, p.span.End
	}
	if tail := strings.TrimRight(source[from:], "\n"); !strings.HasSuffix(rest, tail) || from == 0 && rest != tail {
		return false
	}
	statuses := now.statuses()
	return slices.Equal(was.facts(), now.facts()) &&
		!slices.ContainsFunc(was.statuses(), func(row string) bool { return !slices.Contains(statuses, row) })
}

// facts lists what programs read from an artifact.
func (s *subject) facts() []string {
	var facts []string
	add := func(fields ...any) { facts = append(facts, fmt.Sprintln(fields...)) }
	for _, section := range s.doc.Sections {
		add(section.Key)
	}
	switch {
	case s.spec != nil:
		add(artifact.Definitions(s.spec, nil))
	case s.plan != nil:
		add(artifact.Definitions(nil, s.plan))
	case s.review != nil:
		for _, round := range s.review.Rounds {
			add(round.Verdict)
			for _, f := range round.Findings {
				f.At = 0
				add(f)
			}
			for _, d := range slices.Concat(round.Dispositions, round.Requests) {
				add(d.ID, d.Resolved)
			}
		}
	case s.verification != nil:
		add(s.verification.Verdict)
		for _, row := range s.verification.Rows {
			add(row.Criterion, row.Result)
		}
	case s.release != nil:
		add(answersYes(s.release.RollbackExercised.Value), s.release.Steps)
	}
	return facts
}

func answersYes(value string) bool { return strings.HasPrefix(artifact.Key(value)+" ", "yes ") }

// statuses lists the first cell and the status of each row of a review's Coverage.
func (s *subject) statuses() []string {
	var rows []string
	for _, r := range s.humanFacing() {
		table := firstTable(r.section)
		if !r.coverage || table == nil {
			continue
		}
		if status := slices.Index(columnKeys(s.doc, table), "status"); status >= 0 {
			for _, row := range table.Children[1:] {
				rows = append(rows, s.doc.Markdown.Plain(row.Children[0].Lines)+" | "+s.doc.Markdown.Plain(row.Children[status].Lines))
			}
		}
	}
	return rows
}
