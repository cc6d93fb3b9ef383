package view

import (
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// Question is an open escalation.
type Question struct {
	Slug   string     `json:"slug"`
	Index  int        `json:"index"`
	Rule   string     `json:"rule,omitempty"`
	Role   state.Role `json:"role,omitempty"`
	Task   string     `json:"task,omitempty"`
	File   string     `json:"file,omitempty"` // the artifact to read
	Reason string     `json:"reason"`
	// Extension says that it needs an answer, and Budget that it needs a higher limit.
	Extension bool `json:"extension"`
	Budget    bool `json:"budget"`
	// Finding is the review's finding behind it. Its remedy lists the choices,
	// and its check is the judge's probe.
	Finding *agc.Finding `json:"finding,omitempty"`
	// Criterion is the one that the finding is about, if any.
	Criterion *Criterion `json:"criterion,omitempty"`
	// Case is the case of an extension, which the criterion does not list.
	Case string `json:"case,omitempty"`
	// Scripts are the files of the run's folder that the probe runs.
	Scripts []string `json:"scripts,omitempty"`
	// Restates is the statement that the note of a narrow replaces, to be offered
	// for editing. If it is "", the note becomes an item of Out of scope.
	Restates string `json:"restates,omitempty"`
	// Disputed are the findings that still block the task, when the question is
	// what to do about them.
	Disputed []agc.Finding `json:"disputed,omitempty"`
	// Builder is the other side of that dispute, if the builder has given one.
	Builder string `json:"builder,omitempty"`
}

// Questions returns a run's open escalations.
func (v *Viewer) Questions(s *snapshot.Snapshot) []Question {
	questions := []Question{}
	for _, i := range s.OpenEscalations() {
		e := s.State.Escalations[i]
		q := Question{
			Slug: s.Run.Slug, Index: i, Rule: e.Rule, Role: e.Role, Task: e.Task, File: e.Artifact, Reason: e.Reason,
			Extension: e.Rule == acceptance.RuleExtension, Budget: next.IsBudget(e), Finding: raised(s, e),
		}
		if q.Finding != nil {
			q.explain(s)
		}
		if len(q.Disputed) > 0 {
			q.Builder = v.builderSays(s, e.Task)
		}
		questions = append(questions, q)
	}
	return questions
}

func (q *Question) explain(s *snapshot.Snapshot) {
	unit := s.Units[q.Task]
	for _, c := range criteria(s) {
		if q.Extension && c.Class == q.Finding.Class || q.Rule == acceptance.RuleRecurrence && c.ID == q.Finding.Location {
			q.Criterion = new(describe(s, c))
			if q.Extension && c.ID != acceptance.Regression {
				q.Restates = c.Statement
			}
		}
	}
	if q.Extension {
		q.Case = acceptance.CaseOf(*q.Finding)
		q.Scripts = s.Names(func(name string) bool { return strings.Contains(q.Finding.Check.Run, s.Run.Path(name)) })
	} else {
		q.Disputed = unit.Chain.ForBuilder(unit.Contract)
	}
}

// builderSays returns the notes of a task's work item, and what its last builder left open.
func (v *Viewer) builderSays(s *snapshot.Snapshot, task string) string {
	open := ""
	for _, e := range slices.Backward(s.State.Budget.Ledger) {
		if e.Role == state.Implementer && e.Task == task {
			open = v.unsettled(s, e)
			break
		}
	}
	return strings.TrimSpace(strings.TrimSpace(s.Units[task].Item.Notes) + "\n" + open)
}

// raised returns the finding of a review round that an escalation is about, or nil.
func raised(s *snapshot.Snapshot, e state.Escalation) *agc.Finding {
	unit := s.Units[e.Task]
	if unit == nil || e.Finding == "" {
		return nil
	}
	for _, round := range slices.Backward(unit.Chain.Rounds) {
		if at := slices.IndexFunc(round.Findings, func(f agc.Finding) bool { return f.ID == e.Finding }); at >= 0 {
			return &round.Findings[at]
		}
	}
	return nil
}
