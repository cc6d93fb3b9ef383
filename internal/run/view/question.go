package view

import (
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
	// Finding is the review's finding behind it, whose remedy lists the choices.
	Finding *agc.Finding `json:"finding,omitempty"`
}

// Questions returns a run's open escalations.
func Questions(s *snapshot.Snapshot) []Question {
	questions := []Question{}
	for _, i := range s.OpenEscalations() {
		e := s.State.Escalations[i]
		q := Question{s.Run.Slug, i, e.Rule, e.Role, e.Task, e.Artifact, e.Reason, e.Rule == acceptance.RuleExtension, next.IsBudget(e), nil}
		if unit := s.Units[e.Task]; unit != nil {
			for _, ask := range unit.Chain.Asks() {
				if ask.Finding.ID == e.Finding {
					q.Finding = &ask.Finding
				}
			}
		}
		questions = append(questions, q)
	}
	return questions
}
