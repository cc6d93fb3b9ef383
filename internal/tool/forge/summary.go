package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

// endMark ends the part of a pull request's body that Stile rewrites.
const endMark = "<!-- stile pr rewrites the text above this line, and keeps what is below it. -->"

// These keep the prose near 250 words, and the whole below GitHub's limit of
// 65,536 characters.
const (
	quotedWords    = 75
	statementWords = 30
	listedCriteria = 50
)

// Summary tells a run to people who have not followed it: the conclusion first,
// then why and how, then each criterion with its evidence.
type Summary struct {
	Title string
	Body  string // Markdown
	Ready bool   // every gate is approved
}

// Summarize writes a run's summary from its record. No model is asked.
func Summarize(ctx context.Context, viewer *view.Viewer, s *snapshot.Snapshot) (Summary, error) {
	packet, err := viewer.Packet(ctx, s, state.G2)
	if err != nil {
		return Summary{}, err
	}
	change, ready := packet.Change, s.State.Phase == state.PhaseDone && s.Frontier() == nil
	parts := []string{sentences(conclusion(s, ready), standings(change.Criteria))}
	if brief := s.Docs.Brief; brief != nil {
		parts = append(parts, quote("Why", brief.Document))
	}
	if plan := s.Docs.Plan; plan != nil {
		parts = append(parts, quote("How", plan.Document))
	}
	parts = append(parts, sentences(size(change.Files), review(change)), criteria(change.Criteria), decisions(s),
		fmt.Sprintf("The record is in %s. A review here is not a gate decision: %s takes a comment back to the agents.",
			report.Code(s.Run.Dir+"/"), report.Code("stile revise "+s.Run.Slug)), endMark)
	body := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
	return Summary{Title: cut(report.Line(s.Title()), statementWords), Body: body, Ready: ready}, nil
}

func conclusion(s *snapshot.Snapshot, ready bool) string {
	switch gate := s.Frontier(); {
	case s.State.Phase == state.PhaseClosed:
		return fmt.Sprintf("**This change was closed as %s, and is not to be merged.**", s.State.Closure.As)
	case ready && s.Landed():
		return "**This change was approved, and has landed.**"
	case ready && fails(s):
		return "**This change is approved, but its last checks did not all pass.**"
	case ready:
		return "**This change is approved and ready to merge.**"
	case gate == nil:
		return "**This change is not ready to merge: it is on hold.**"
	default:
		return fmt.Sprintf("**This change is not ready to merge: %s is %s.**", gate.ID, gate.Status)
	}
}

func fails(s *snapshot.Snapshot) bool {
	report := s.Units[acceptance.RunUnit].Report()
	return report != nil && !report.Passed()
}

// standings says in one sentence how the criteria stand, the worst first.
func standings(proofs []view.Proof) string {
	var clauses []string
	for _, kind := range []struct {
		standing  view.Standing
		one, many string
	}{
		{view.Failed, "fails", "fail"},
		{view.Unproven, "is unproven", "are unproven"},
		{view.Excused, "fails as it did on the base", "fail as they did on the base"},
		{view.Passed, "passes a check that Stile ran", "pass checks that Stile ran"},
		{view.Judged, "is met in an agent's judgment", "are met in an agent's judgment"},
	} {
		if n := len(slices.DeleteFunc(slices.Clone(proofs), func(p view.Proof) bool { return p.Standing != kind.standing })); n > 1 && n == len(proofs) {
			return fmt.Sprintf("All %d criteria %s.", n, kind.many)
		} else if n > 0 {
			clauses = append(clauses, count(n, kind.one, kind.many))
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	return fmt.Sprintf("Of %s, %s.", count(len(proofs), "criterion", "criteria"), list(clauses))
}

// quote returns the first paragraph of a document's sections, under a label.
func quote(label string, d *artifact.Document) string {
	for _, p := range d.Passages {
		if p.Section == 0 && p.IsProse() {
			return fmt.Sprintf("**%s:** %s", label, report.Inline(cut(d.Markdown.Source[p.Start:p.End()], quotedWords)))
		}
	}
	return ""
}

func size(files []view.FileChange) string {
	if len(files) == 0 {
		return "It changes no code so far."
	}
	added, deleted := 0, 0
	for _, f := range files {
		added, deleted = added+f.Added, deleted+f.Deleted
	}
	return fmt.Sprintf("It changes %s, adding %s and removing %d.", count(len(files), "file", "files"), count(added, "line", "lines"), deleted)
}

func review(change *view.Change) string {
	rounds, raised, open := 0, 0, 0
	for _, r := range change.Reviews {
		for _, round := range r.Rounds {
			rounds, raised = rounds+1, raised+len(round.Findings)
			open += len(slices.DeleteFunc(slices.Clone(round.Findings), func(f view.Finding) bool { return !f.Open }))
		}
	}
	text := fmt.Sprintf("Agents reviewed it in %s and raised ", count(rounds, "round", "rounds"))
	switch {
	case rounds == 0:
		return ""
	case raised == 0:
		text += "no findings."
	case open == 0:
		text += count(raised, "finding", "findings") + ", now resolved."
	default:
		text += fmt.Sprintf("%s, of which %s open.", count(raised, "finding", "findings"), count(open, "is", "are"))
	}
	if change.Verdict != "" {
		text += fmt.Sprintf(" The verifier's verdict is %s.", report.Code(string(change.Verdict)))
	}
	return text
}

func criteria(proofs []view.Proof) string {
	if len(proofs) == 0 {
		return ""
	}
	lines := []string{"## Criteria and evidence", "", "| Criterion | Standing | Evidence |", "|---|---|---|"}
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, p := range proofs[:min(len(proofs), listedCriteria)] {
		lines = append(lines, fmt.Sprintf("| **%s** %s | %s | %s |",
			cell(report.Inline(p.ID)), cell(report.Inline(cut(p.Statement, statementWords))), p.Standing, cell(evidence(p))))
	}
	if more := len(proofs) - listedCriteria; more > 0 {
		lines = append(lines, "", fmt.Sprintf("The record has %d more, and none stands worse than these.", more))
	}
	return strings.Join(lines, "\n")
}

func evidence(p view.Proof) string {
	var clauses []string
	for _, result := range p.Results {
		clauses = append(clauses, report.Code(cut(result.Run, statementWords))+" "+result.Summary())
	}
	if p.PassedBefore {
		clauses = append(clauses, "it passed before any work too")
	}
	if p.Flaky {
		clauses = append(clauses, "it has been flaky")
	}
	if p.Verified != "" {
		clauses = append(clauses, "verifier: "+report.Inline(string(p.Verified)))
	} else if p.Standing == view.Judged {
		clauses = append(clauses, "the reviewer's reading")
	}
	return strings.Join(clauses, "; ")
}

func decisions(s *snapshot.Snapshot) string {
	lines := []string{"## Decisions", ""}
	for _, gate := range s.Gates {
		line := fmt.Sprintf("- %s, %s: %s", gate.ID, s.State.Profile.Stage(gate.ID).Subject, gate.Status)
		switch by := s.State.Gates[gate.ID].By; {
		case gate.Why != "":
			line += fmt.Sprintf(" (%s)", report.Inline(gate.Why))
		case by != "":
			line += fmt.Sprintf(" by %s (%s)", report.Inline(by), view.SignatureOf(gate.Decision))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
