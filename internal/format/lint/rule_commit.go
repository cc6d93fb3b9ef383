package lint

import (
	"fmt"
	"path"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
)

// Commit is a commit that changes a run's state.yaml.
type Commit struct {
	ID, Subject string
	Name, Email string // of its author
	Path        string // of the state.yaml
	// Lands marks a merge or a squash that brings a run to another branch.
	Lands bool
}

func commitRules() []Rule {
	return []Rule{{
		Class:  "commit-grammar",
		Demand: "A commit that changes a state.yaml has a subject in the commit grammar, naming that run.",
		Why:    "The audit trail is read from subjects such as `state(<slug>): G1 approved by <name>`.",
		Detail: "Checked by --commits. A merge or a squash that lands a run is exempt. " +
			"Stile's own commands always write the grammar, so prefer them to editing state.yaml.",
		Wrong: "approve the plan", Right: "state(slugify): G1 approved by NAME [burden: confirmation]",
		applyCommit: commitGrammar,
	}, {
		Class:  "reserved-form",
		Demand: "A bot never commits under a person's form.",
		Why:    "Only a person decides, and the record takes these subjects as a person's word.",
		Detail: "Checked by --commits. The forms are those that say who acted: approved, staged, armed, closed, reopened and the other decisions. Both may say paused. " +
			"A bot is Stile's engine or Gateline's, or an author whose name ends in [bot].",
		Wrong: "stile-orchestrator: state(slugify): G1 approved by NAME", Right: "stile-orchestrator: state(slugify): dispatched architect",
		applyCommit: reservedForm,
	}}
}

// Commits checks commits against the commit grammar.
func Commits(commits []Commit) []agc.Finding {
	var findings []agc.Finding
	for _, c := range commits {
		for _, rule := range allRules() {
			if rule.applyCommit == nil || c.Lands {
				continue
			}
			short := c.ID[:min(len(c.ID), 12)]
			if what := rule.applyCommit(c); what != "" {
				findings = append(findings, agc.Finding{
					Class: rule.Class, Location: agc.Location{Path: c.Path, Anchor: short}.String(),
					What: "commit " + short + " " + what, Why: rule.Why, Severity: agc.Blocking,
					Remedy: agc.Remedy{Kind: agc.RemedyDelegate, Role: "author"},
				})
			}
		}
	}
	return complete(findings)
}

func commitGrammar(c Commit) string {
	subject, ok := state.ParseSubject(c.Subject)
	switch slug := path.Base(path.Dir(c.Path)); {
	case !ok:
		return fmt.Sprintf("changes the state under the subject %q, which is not in the grammar", artifact.Shorten(c.Subject))
	case subject.Slug != slug:
		return fmt.Sprintf("names the run %s, but changes the state of %s", subject.Slug, slug)
	}
	return ""
}

func reservedForm(c Commit) string {
	subject, ok := state.ParseSubject(c.Subject)
	if ok && subject.Human() && subject.Verb != state.VerbPaused && (state.IsBot(c.Name, c.Email) || strings.HasSuffix(c.Name, "[bot]")) {
		return fmt.Sprintf("is by the bot %s, yet its subject is a person's: %q", c.Name, c.Subject)
	}
	return ""
}
