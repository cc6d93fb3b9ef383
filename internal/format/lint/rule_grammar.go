package lint

import (
	"strings"

	"github.com/stile/stile/internal/format/artifact"
)

func grammarRules() []Rule {
	return []Rule{{
		Class:  "missing-label",
		Demand: "A release plan has its four bold labels, each with a value.",
		Why:    "The person at G3 ships on these four lines.",
		Detail: "They are Change released, Environment, Rollback trigger and Rollback exercised. " +
			"The last starts with yes or no. A label without its bold is repaired by --fix.",
		Wrong: "**Rollback exercised:** probably", Right: "**Rollback exercised:** yes — restored the previous image on staging",
		apply: missingLabels,
	}, {
		Class:  "verdict",
		Demand: "A report has a verdict line with exactly one of its contract's words.",
		Why:    "The verdict routes the run, so it is never guessed.",
		Detail: "Each round of a review says approve, request-changes or escalate, and may add a remark that is no condition. " +
			"A verification's last verdict line says pass, fail or escalate and nothing else. " +
			"Each of its rows says verified, failed or unverifiable, and pass needs them all verified. " +
			"Two verdict lines may disagree only if the second opens a new round, or a new verification with its own rows. " +
			"A verdict in a code fence, a comment or a quotation does not count. Another spelling of one word is repaired by --fix.",
		Wrong: "**Verdict:** approve | request-changes | escalate", Right: "**Verdict:** request-changes",
		apply: verdicts,
	}, {
		Class:  "id-grammar",
		Demand: "Requirements, criteria, decisions, evidence, findings and release steps have the grammar's shape.",
		Why:    "Programs find an id by its shape, and would miss this one.",
		Detail: "The shapes are `### R1 — name`, `- AC1.1 — statement` (a checkbox may come first), `### ADR-1: decision`, " +
			"`### E1 — AC1.1`, `### F1 — severity — defect`, a bare id in each Criterion cell, and a numbered list under Release steps. " +
			"A severity is blocking, major or minor. A spec has at least one requirement. " +
			"Another dash, a bold id or another heading level is repaired by --fix.",
		Wrong: "### R2: Accents", Right: "### R2 — Accents",
		apply: idGrammar,
	}, {
		Class:  "duplicate-id",
		Demand: "An id is defined once.",
		Why:    "A citation of a repeated id could mean either definition.",
		Detail: "A decision may repeat its id with a qualifier, as `ADR-3 (amended 2026-07-13):` does, " +
			"and a re-verification may number its evidence afresh. In a run, no two work items share an id.",
		Wrong: "- AC1.1 — Spaces become hyphens.\n- AC1.1 — Accents are dropped.",
		Right: "- AC1.1 — Spaces become hyphens.\n- AC1.2 — Accents are dropped.",
		apply: duplicateIDs,
	}, {
		Class:  "disposition",
		Demand: "A later round of a review calls each open finding resolved or stands.",
		Why:    "Any third word leaves the builder unsure whether to work on it.",
		Detail: "Each finding that earlier rounds left open needs a line in the latest round. Another dash, or the word in parentheses, is repaired by --fix.",
		Wrong:  "- **F1 — partly fixed** — Zero still divides.", Right: "- **F1 — stands** — Zero still divides.",
		apply: dispositions,
	}}
}

// slips reports what the parser found in one part of the grammar.
func (s *subject) slips(grammar artifact.Grammar) {
	if s.doc == nil {
		return
	}
	for _, slip := range s.doc.Slips {
		if slip.Grammar == grammar {
			f := s.report(slip.At, slip.Anchor, "%s", slip.What)
			f.want, f.edit = slip.Want, slip.Edit
		}
	}
}

func missingLabels(s *subject) {
	s.slips(artifact.LabelGrammar)
	if s.release == nil {
		return
	}
	for _, field := range s.release.Fields() {
		switch {
		case !field.Present:
			s.report(0, field.Label, "the %s line is missing", field.Label).want = "**" + field.Label + ":** …"
		case field.Value == "":
			s.report(field.At, field.Label, "the %s line has no value", field.Label)
		case field == s.release.RollbackExercised && !answersYesOrNo(field.Value):
			s.report(field.At, field.Label, "%s is %q, which does not start with yes or no", field.Label, artifact.Shorten(field.Value)).
				want = "**Rollback exercised:** yes — <what you tried>, or no — <why not>"
		}
	}
}

func answersYesOrNo(value string) bool {
	key := artifact.Key(value) + " "
	undecided := strings.HasPrefix(key, "yes no ") && !strings.ContainsAny(value[:min(len(value), len("yes — "))], "—-,.:;(") ||
		strings.HasPrefix(key, "yes or no ")
	return !undecided && (strings.HasPrefix(key, "yes ") || strings.HasPrefix(key, "no "))
}

func verdicts(s *subject) {
	s.slips(artifact.VerdictGrammar)
	if r := s.review; r != nil {
		const want = "**Verdict:** " + artifact.ReviewVerdicts
		if len(r.Rounds) == 0 {
			s.report(0, "Verdict", "the report has no verdict line").want = want
		}
		for i, round := range r.Rounds {
			if !round.HasVerdict {
				s.report(round.At, "Verdict", "round %d has no verdict line", i+1).want = want
			}
		}
	}
	if v := s.verification; v != nil {
		if !v.HasVerdict {
			s.report(0, "Verdict", "the report has no verdict line").want = "**Verdict:** " + artifact.VerificationVerdicts
		}
		for _, row := range v.Rows {
			if v.Verdict == artifact.Pass && (row.Result == artifact.Failed || row.Result == artifact.Unverifiable) {
				s.report(row.At, row.Criterion, "the verdict is pass, yet %s is %s", row.Criterion, row.Result).
					want = "pass only when every row is verified, else fail or escalate"
			}
		}
	}
}

func idGrammar(s *subject) {
	s.slips(artifact.IDGrammar)
	if s.spec != nil && len(s.spec.Requirements) == 0 {
		if section := s.doc.Section("Requirements"); section != nil && s.hasContent(section) {
			s.report(section.Heading.Start, section.Name, "the spec defines no requirement").want = "### R<n> — <short name>"
		}
	}
	if s.release != nil && len(s.release.Steps) == 0 {
		if section := s.doc.Section("Release steps"); section != nil && s.hasContent(section) {
			s.report(section.Heading.Start, section.Name, "the release steps are not a numbered list").want = "1. <one act>"
		}
	}
}

func duplicateIDs(s *subject) {
	first := make(map[string]int, 64)
	define := func(id string, at int) {
		if earlier, seen := first[id]; !seen {
			first[id] = at
		} else {
			s.report(at, id, "%s is already defined on line %d", id, s.doc.Markdown.LineNumber(earlier))
		}
	}
	switch {
	case s.spec != nil:
		for _, r := range s.spec.Requirements {
			define(r.ID, r.At)
		}
		for _, c := range s.spec.Criteria {
			define(c.ID, c.At)
		}
	case s.plan != nil:
		for _, adr := range s.plan.ADRs {
			if adr.Qualifier == "" {
				define(adr.ID, adr.At)
			}
		}
	case s.review != nil:
		for _, round := range s.review.Rounds {
			for _, f := range round.Findings {
				define(f.ID, f.At)
			}
		}
	case s.verification != nil:
		for i, e := range s.verification.Evidence {
			if i > 0 && e.Round != s.verification.Evidence[i-1].Round {
				clear(first)
			}
			define(e.ID, e.At)
		}
	case s.item != nil && s.item.ID != "":
		if other := s.links.task(s.item.ID); other != s.item {
			s.reportNode(s.key("id"), "id", "%s is already the id of %s", s.item.ID, other.Path)
		}
	}
}

func dispositions(s *subject) {
	s.slips(artifact.DispositionGrammar)
	if s.review == nil || len(s.review.Rounds) < 2 {
		return
	}
	last := s.review.Rounds[len(s.review.Rounds)-1]
	disposed := map[string]bool{}
	for _, d := range last.Dispositions {
		disposed[d.ID] = true
	}
	for _, f := range s.review.Open() {
		if f.At < last.At && !disposed[f.ID] {
			disposed[f.ID] = true
			missing := s.report(last.At, f.ID, "the latest round does not say whether %s is resolved or stands", f.ID)
			missing.want, missing.apart = "- **"+f.ID+" — resolved** — <reason>, or the same with stands", true
		}
	}
}
