package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/words"
)

// These keep the prose near 250 words.
const (
	quotedWords    = 75
	statementWords = 30
	listedCriteria = 50
	listedPoints   = 5
)

// Summary tells a run to people who have not followed it: the conclusion first,
// then why and how, then what speaks against it, and each criterion with its evidence.
type Summary struct {
	Title string
	Body  string // Markdown
	Ready bool   // every gate is approved
}

// Summarize writes a run's summary from its record. No model is asked.
func Summarize(ctx context.Context, store *record.Store, s *snapshot.Snapshot) (Summary, error) {
	return summarize(ctx, store, s, store.Manifest.Land.Record == manifest.RecordOnBranch, nil)
}

// summarize is [Summarize] for a pull request that holds the code alone, or the
// record too. Below is the one that it is stacked on, or nil.
func summarize(ctx context.Context, store *record.Store, s *snapshot.Snapshot, alone bool, below *Proposal) (Summary, error) {
	packet, err := view.New(store).Packet(ctx, s, state.G2)
	if err != nil {
		return Summary{}, err
	}
	change, ready := packet.Change, s.State.Phase == state.PhaseDone && s.Frontier() == nil
	parts := []string{sentences(conclusion(s, change, ready, below != nil), standings(change.Criteria))}
	if below != nil {
		parts = append(parts, fmt.Sprintf("It is stacked on %s, which must be merged first.", below.URL))
	}
	if issue := s.State.Intake; issue.Source == decision.FromIssue && issue.Ref != "" {
		parts = append(parts, "Closes "+report.Inline(issue.Ref))
	}
	if brief := s.Docs.Brief; brief != nil {
		parts = append(parts, quote("Why", brief.Document))
	}
	if plan := s.Docs.Plan; plan != nil {
		parts = append(parts, quote("How", plan.Document))
	}
	place, trailer := report.Code(s.Run.Dir+"/"), ""
	if alone {
		// A forge that squashes with the body then names the run in the commit.
		place, trailer = place+", on the branch "+report.Code(record.RecordBranch), record.RunTrailer+": "+s.Run.Slug
	}
	parts = append(parts, sentences(size(change.Files), tested(change), review(change)), doubts(packet.Doubts), criteria(change), decisions(s),
		fmt.Sprintf("The record is in %s. A review here is not a gate decision: %s takes comments back to the agents.", place, report.Code("stile sync "+s.Run.Slug)),
		trailer, endMark)
	body := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
	return Summary{Title: cut(report.Line(s.Title()), statementWords), Body: body, Ready: ready}, nil
}

func conclusion(s *snapshot.Snapshot, change *view.Change, ready, stacked bool) string {
	altered := slices.ContainsFunc(change.Criteria, func(p view.Proof) bool { return p.Standing == view.Altered })
	switch gate := s.Frontier(); {
	case s.State.Phase == state.PhaseClosed:
		return fmt.Sprintf("**This change was closed as %s, and is not to be merged.**", s.State.Closure.As)
	case ready && s.Landed():
		return "**This change was approved, and has landed.**"
	case ready && fails(s):
		return "**This change is approved, but its last checks did not all pass.**"
	case ready && altered:
		return "**This change is approved, but it alters tests that the base had.**"
	case ready && stacked:
		return "**This change is approved.**"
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
		{view.Altered, "passes only with altered tests", "pass only with altered tests"},
		{view.Excused, "fails as it did on the base", "fail as they did on the base"},
		{view.Passed, "passes a check that Stile ran", "pass checks that Stile ran"},
		{view.Judged, "is met in an agent's judgment", "are met in an agent's judgment"},
	} {
		if n := len(slices.DeleteFunc(slices.Clone(proofs), func(p view.Proof) bool { return p.Standing != kind.standing })); n == 2 && n == len(proofs) {
			return fmt.Sprintf("Both criteria %s.", kind.many)
		} else if n > 2 && n == len(proofs) {
			return fmt.Sprintf("All %d criteria %s.", n, kind.many)
		} else if n > 0 {
			clauses = append(clauses, words.Count(n, kind.one, kind.many))
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	return fmt.Sprintf("Of %s, %s.", words.Count(len(proofs), "criterion", "criteria"), words.List(clauses))
}

// quote returns the first paragraph of a document's sections, under a label. One
// that ends in a colon only introduces something else.
func quote(label string, d *artifact.Document) string {
	for _, p := range d.Passages {
		if text := strings.TrimSpace(d.Markdown.Source[p.Start:p.End()]); p.Section == 0 && p.IsProse() && !strings.HasSuffix(text, ":") {
			return fmt.Sprintf("**%s:** %s", label, report.Inline(cut(text, quotedWords)))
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
	return fmt.Sprintf("It changes %s, adding %s and removing %d.", words.Count(len(files), "file"), words.Count(added, "line"), deleted)
}

func tested(change *view.Change) string {
	if change.Tested == "" {
		return ""
	}
	return "Tests notice it: " + report.Inline(change.Tested) + "."
}

func review(change *view.Change) string {
	rounds, raised, open := 0, 0, 0
	for _, r := range change.Reviews {
		for _, round := range r.Rounds {
			rounds, raised = rounds+1, raised+len(round.Findings)
			open += len(slices.DeleteFunc(slices.Clone(round.Findings), func(f view.Finding) bool { return !f.Open }))
		}
	}
	text := fmt.Sprintf("Agents reviewed it in %s and raised ", words.Count(rounds, "round"))
	switch {
	case rounds == 0:
		return ""
	case raised == 0:
		text += "no findings."
	case open == 0:
		text += words.Count(raised, "finding") + ", now resolved."
	default:
		text += fmt.Sprintf("%s, of which %s open.", words.Count(raised, "finding"), words.Count(open, "is", "are"))
	}
	if slices.ContainsFunc(change.Reviews, func(r view.Review) bool { return len(r.Unseen) > 0 }) {
		text += " The code has changed since."
	}
	switch verdict := report.Code(string(change.Verdict)); {
	case change.Verdict == "":
	case change.Outdated:
		text += fmt.Sprintf(" The verifier's verdict, %s, is about older code.", verdict)
	default:
		text += fmt.Sprintf(" The verifier's verdict is %s.", verdict)
	}
	return text
}

// doubts lists what G2's packet holds against the change, such as altered tests.
func doubts(all []view.Doubt) string {
	if len(all) == 0 {
		return ""
	}
	lines := []string{"## Look twice", ""}
	for _, d := range all {
		lines = append(lines, sentences("- **"+report.Inline(d.Title)+"**", report.Inline(cut(d.Body, quotedWords))))
		for _, p := range d.Points[:min(len(d.Points), listedPoints)] {
			lines = append(lines, "  - "+report.Inline(cut(strings.TrimPrefix(p.Subject+": "+p.Text, ": "), quotedWords)))
		}
		if more := len(d.Points) - listedPoints; more > 0 {
			lines = append(lines, fmt.Sprintf("  - and %d more", more))
		}
	}
	return strings.Join(lines, "\n")
}

func criteria(change *view.Change) string {
	proofs := change.Criteria
	if len(proofs) == 0 {
		return ""
	}
	lines := []string{"## Criteria and evidence", "", "| Criterion | Standing | Evidence |", "|---|---|---|"}
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, p := range proofs[:min(len(proofs), listedCriteria)] {
		lines = append(lines, fmt.Sprintf("| **%s** %s | %s | %s |",
			cell(report.Inline(p.ID)), cell(report.Inline(cut(p.Statement, statementWords))), p.Standing, cell(evidence(p, change.Outdated))))
	}
	if more := len(proofs) - listedCriteria; more > 0 {
		lines = append(lines, "", fmt.Sprintf("The record has %d more, and none stands worse than these.", more))
	}
	return strings.Join(lines, "\n")
}

func evidence(p view.Proof, outdated bool) string {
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
	if p.Verified != "" && !outdated {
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
