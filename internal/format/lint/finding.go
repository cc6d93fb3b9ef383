package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
)

// breach is a fault against a rule, before it is given the form of a finding.
type breach struct {
	rule      *Rule
	at        int // offset in a Markdown artifact
	line, col int // in a YAML one
	anchor    string
	what      string
	want      string // the right form, where it says more than the rule's reason
	edit      *artifact.Edit
	apart     bool // it concerns something absent, and its line is only the nearest place
}

// report records a breach of the current rule. The result is good until the next call.
func (s *subject) report(at int, anchor, format string, args ...any) *breach {
	s.breaches = append(s.breaches, breach{rule: s.rule, at: at, anchor: anchor, what: fmt.Sprintf(format, args...)})
	return &s.breaches[len(s.breaches)-1]
}

// reportNode is report for YAML. A nil node stands for the top of the file.
func (s *subject) reportNode(n *yaml.Node, anchor, format string, args ...any) *breach {
	f := s.report(0, anchor, format, args...)
	if n != nil {
		f.line, f.col = n.Line, n.Column
	}
	return f
}

// maxPerLine bounds the findings of one class on one line, since each is shown with that line.
const maxPerLine = 20

// maxPerFile bounds the findings of one class in one file. The last says how many more there are.
const maxPerFile = 10_000

// findings puts breaches in the order of the file and gives them their final form.
func (c Checker) findings(s *subject, breaches []breach) []agc.Finding {
	if len(breaches) == 0 {
		return nil
	}
	slices.SortStableFunc(breaches, func(a, b breach) int { return cmp.Or(a.at-b.at, a.line-b.line, a.col-b.col) })
	if s.doc != nil {
		locate(s.doc.Markdown.Source, breaches)
	}
	findings := make([]agc.Finding, 0, min(len(breaches), maxPerFile))
	onLine, line := map[*Rule]int{}, 0
	left, shown := map[*Rule]int{}, map[*Rule]int{}
	for _, f := range breaches {
		left[f.rule]++
	}
	for _, f := range breaches {
		if f.line != line {
			clear(onLine)
			line = f.line
		}
		left[f.rule]--
		if onLine[f.rule]++; shown[f.rule] == maxPerFile || onLine[f.rule] > maxPerLine && !f.apart && s.doc != nil {
			continue
		}
		if shown[f.rule]++; shown[f.rule] == maxPerFile && left[f.rule] > 0 {
			f.what += fmt.Sprintf(" (and %d more of this class)", left[f.rule])
		}
		findings = append(findings, c.finding(s, f))
	}
	return complete(findings)
}

// complete gives findings their ids, status and check.
func complete(findings []agc.Finding) []agc.Finding {
	return agc.NewResponse(gate(), agc.Subject{}, agc.Coverage{}, findings).Findings
}

// locate sets the line and column of breaches, sorted by offset, in one pass.
func locate(source string, breaches []breach) {
	at, line, col := 0, 1, 1
	for i := range breaches {
		passed := source[at:breaches[i].at]
		if n := strings.Count(passed, "\n"); n > 0 {
			line, col, passed = line+n, 1, passed[strings.LastIndexByte(passed, '\n')+1:]
		}
		at, col = breaches[i].at, col+utf8.RuneCountInString(passed)
		breaches[i].line, breaches[i].col = line, col
	}
}

func (c Checker) finding(s *subject, f breach) agc.Finding {
	at := agc.Location{Path: s.path, Line: max(f.line, 1), Col: max(f.col, 1), Anchor: f.anchor}
	finding := agc.Finding{
		ID: agc.FindingID(gateID, f.rule.Class, at), Class: f.rule.Class, Location: at.String(),
		What: f.what, Why: f.rule.Why, Severity: f.rule.Severity(c.Strict),
		Remedy: agc.Remedy{Kind: agc.RemedyDelegate, Role: producer(s.kind)},
	}
	if f.want != "" {
		finding.Why = "The contract asks for: " + f.want
	}
	if f.edit != nil {
		finding.Remedy = agc.Remedy{Kind: agc.RemedyPatch, Edits: []agc.Edit{s.lineEdit(*f.edit)}}
	}
	return finding
}

// lineEdit widens an edit to its whole lines, which is what a reader can find.
func (s *subject) lineEdit(e artifact.Edit) agc.Edit {
	md := s.doc.Markdown
	line := markdown.Span{Start: md.Line(e.Start).Start, End: md.Line(e.End).End}
	e = narrow(md.Source, e)
	return agc.Edit{
		Path: s.path, Find: md.InputText(line),
		Replace: md.InputText(markdown.Span{Start: line.Start, End: e.Start}) + e.Text + md.InputText(markdown.Span{Start: e.End, End: line.End}),
	}
}

// producer names who writes a kind of artifact.
func producer(kind artifact.Kind) string {
	switch kind {
	case artifact.KindSpec:
		return "analyst"
	case artifact.KindPlan, artifact.KindWorkItem:
		return "architect"
	case artifact.KindReview:
		return "reviewer"
	case artifact.KindVerification:
		return "verifier"
	case artifact.KindRelease:
		return "ops"
	case artifact.KindDocsDelta:
		return "historian"
	case artifact.KindIntegration:
		return "integrator"
	}
	return "author"
}
