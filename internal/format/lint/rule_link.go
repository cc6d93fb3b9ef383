package lint

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
)

func linkRules() []Rule {
	return []Rule{{
		Class:  "requirement-without-criterion",
		Demand: "Every requirement has at least one acceptance criterion.",
		Why:    "Nobody can show that a requirement without a criterion is met.",
		Detail: "A criterion belongs to a requirement by its number, wherever it stands: AC2.1 belongs to R2.",
		Wrong:  "### R2 — Accents\n\nAccents are dropped.", Right: "### R2 — Accents\n\n- AC2.1 — `Café` becomes `cafe`.",
		apply: requirementsWithoutCriteria,
	}, {
		Class:  "unmapped-requirement",
		Demand: "The plan's table gives every requirement of the spec to a task.",
		Why:    "A requirement that no task owns will not be built.",
		Detail: "Checked in a run's folder that holds both spec and plan. A row may name several requirements, or a range such as R1–R3.",
		Wrong:  "| R2 | — |", Right: "| R2 | 01-slug |",
		apply: unmappedRequirements,
	}, {
		Class:  "unverified-criterion",
		Demand: "The verification has a row for every criterion, and evidence for each that it calls verified.",
		Why:    "The person at G2 takes a criterion as met only on evidence.",
		Detail: "Rows are compared with the spec in a run's folder; a report whose title names a task needs only that task's criteria. " +
			"Evidence is a block that names the criterion, a block that the row cites, or the row's own words.",
		Wrong: "| AC2.1 | verified | |", Right: "| AC2.1 | verified | see E3 |",
		apply: unverifiedCriteria,
	}, {
		Class: "undefined-id", Advisory: true,
		Demand: "A cited requirement, criterion, decision or finding exists.",
		Why:    "A reader cannot look up an id that nothing defines.",
		Detail: "An id is judged only when the artifact that would define it is at hand, and never in code or a comment. " +
			"It is advisory because the text may mean another run's id.",
		Wrong: "This follows from R9.", Right: "This follows from R2.",
		apply: undefinedIDs,
	}}
}

func requirementsWithoutCriteria(s *subject) {
	if s.spec == nil {
		return
	}
	covered := map[string]bool{}
	for _, c := range s.spec.Criteria {
		covered[c.Requirement] = true
	}
	for _, r := range s.spec.Requirements {
		if !covered[r.ID] {
			s.report(r.At, r.ID, "%s has no acceptance criterion", r.ID).want = "- AC" + r.ID[1:] + ".1 — <statement>"
		}
	}
}

func unmappedRequirements(s *subject) {
	if s.plan == nil || s.links.Spec == nil {
		return
	}
	table := s.sectionStart("Requirement → task mapping")
	rows, mapped := map[string]int{}, map[string]bool{}
	for _, row := range s.plan.Mapping {
		owned := slices.ContainsFunc(row.Tasks, func(id string) bool { return !s.links.knowsTasks() || s.links.meant(id) != nil })
		for _, id := range row.Requirements {
			rows[id], mapped[id] = row.At, mapped[id] || owned
		}
	}
	for _, r := range s.links.Spec.Requirements {
		if mapped[r.ID] {
			continue
		}
		mapped[r.ID] = true
		at, listed := rows[r.ID]
		if !listed {
			at = table
		}
		f := s.report(at, r.ID, "no task is given %s (%s)", r.ID, artifact.Shorten(r.Name))
		f.want, f.apart = "| "+r.ID+" | <work item id> |", true
	}
}

// sectionStart returns the offset of a section's heading, or 0 if there is none.
func (s *subject) sectionStart(name string) int {
	if section := s.doc.Section(name); section != nil {
		return section.Heading.Start
	}
	return 0
}

func unverifiedCriteria(s *subject) {
	v := s.verification
	if v == nil {
		return
	}
	hasBlock, hasRow := make(map[string]bool, 2*len(v.Evidence)), make(map[string]bool, len(v.Rows)) // by the id of a criterion or of evidence
	for _, e := range v.Evidence {
		hasBlock[e.ID] = true
		for _, id := range e.Criteria {
			hasBlock[id] = true
		}
	}
	for _, row := range v.Rows {
		hasRow[row.Criterion] = true
		if row.Result != artifact.Verified || hasBlock[row.Criterion] {
			continue
		}
		cited := citedEvidence(row.Evidence)
		want := "### E<k> — " + row.Criterion
		if len(cited) > 0 && !slices.ContainsFunc(cited, func(id string) bool { return hasBlock[id] }) {
			s.report(row.At, row.Criterion, "%s is verified by %s, which is not in the report", row.Criterion, cited[0]).want = want
		} else if artifact.Key(row.Evidence) == "" {
			s.report(row.At, row.Criterion, "%s is verified without evidence", row.Criterion).want = want
		}
	}
	if s.links.Spec == nil {
		return
	}
	results, task := s.sectionStart("Results"), s.links.task(v.Title)
	for _, c := range s.links.Spec.Criteria {
		if hasRow[c.ID] || v.Title != "" && task != nil && !slices.Contains(task.AcceptanceTests, c.ID) {
			continue
		}
		hasRow[c.ID] = true
		f := s.report(results, c.ID, "%s has no row in the results", c.ID)
		f.want, f.apart = "| "+c.ID+" | verified, failed or unverifiable | see E<k> |", true
	}
}

func citedEvidence(cell string) []string {
	return slices.DeleteFunc(strings.Fields(strings.ToUpper(artifact.Key(cell))), func(word string) bool {
		return len(word) < 2 || word[0] != 'E' || strings.Trim(word[1:], "0123456789") != ""
	})
}

func undefinedIDs(s *subject) {
	switch {
	case s.item != nil:
		for _, key := range [...]string{"requirements", "acceptance_tests"} {
			for _, n := range artifact.Entries(s.key(key)) {
				for _, id := range artifact.Cited(n.Value) {
					if defined, known := s.links.defines(id); known && !defined {
						s.reportNode(n, id, "%s is not defined", id)
					}
				}
			}
		}
	case s.doc == nil || s.kind == artifact.KindBrief || s.links.Spec == nil && s.links.Plan == nil:
	default:
		s.undefinedCitations(s.doc.Markdown.Blocks, map[string]bool{})
	}
	if s.spec != nil && len(s.spec.Requirements) > 0 {
		for _, c := range s.spec.Criteria {
			if defined, _ := s.links.defines(c.Requirement); !defined {
				s.report(c.At, c.ID, "%s belongs to %s, which is not defined", c.ID, c.Requirement)
			}
		}
	}
	if s.review != nil {
		undefinedFindings(s)
	}
}

func (s *subject) undefinedCitations(blocks []*markdown.Block, reported map[string]bool) {
	for _, b := range blocks {
		if b.Kind == markdown.Quote || b.Kind == markdown.CodeBlock || b.Kind == markdown.HTMLBlock {
			continue
		}
		s.undefinedCitations(b.Children, reported)
		if len(b.Lines) == 0 {
			continue
		}
		hidden := s.codeAndComments(b.Lines)
		for at, id := range artifact.Citations(s.doc.Markdown.Text(b.Span)) {
			if defined, known := s.links.defines(id); known && !defined && !reported[id] && !hidden(b.Start+at) {
				reported[id] = true
				s.report(b.Start+at, id, "%s is not defined", id)
			}
		}
	}
}

// undefinedFindings leaves the first round alone: it may answer a report in another file.
func undefinedFindings(s *subject) {
	raised := map[string]bool{}
	for i, round := range s.review.Rounds {
		for _, d := range round.Dispositions {
			if i > 0 && !raised[d.ID] {
				s.report(d.At, d.ID, "no earlier round has a finding %s", d.ID)
			}
			raised[d.ID] = true
		}
		for _, f := range round.Findings {
			raised[f.ID] = true
		}
	}
}
