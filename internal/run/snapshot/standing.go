package snapshot

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
)

// Word is what the judges say of a request.
type Word string

// The words. A request is unproven until a judge of the work as it stands speaks of it.
const (
	Resolved  Word = "resolved"
	Open      Word = "open"
	Unproven  Word = "unproven"
	Withdrawn Word = "withdrawn"
)

// Standing is a request with what has come of it.
type Standing struct {
	Request
	Answer string `json:"answer,omitempty"` // the builders'
	Word   Word   `json:"word"`
	Reason string `json:"reason,omitempty"` // the judge's
}

// Standings returns each request of a run that was loaded whole.
func (l *Loader) Standings(s *Snapshot) []Standing {
	var standings []Standing
	for _, request := range s.Requests() {
		standing := Standing{Request: request, Answer: l.answers(s, request), Word: Withdrawn}
		if request.WithdrawnBy == "" {
			standing.Word, standing.Reason = s.word(request)
		}
		standings = append(standings, standing)
	}
	return standings
}

// answers returns what each builder says of a request: in its notes, or else in
// its latest return that speaks of it.
func (l *Loader) answers(s *Snapshot, request Request) string {
	var answers []string
	for _, task := range s.TaskIDs() {
		answer := answerIn(s.Units[task].Item.Notes, request.ID)
		for _, job := range slices.Backward(s.ledgerSince(request)) {
			if answer == "" && job.Role == state.Implementer && job.Task == task {
				answer = answerIn(l.Note(s, job.Job).Return, request.ID)
			}
		}
		if answer != "" && len(s.State.Tasks) > 1 {
			answer = task + ": " + answer
		}
		if answer != "" {
			answers = append(answers, answer)
		}
	}
	return strings.Join(answers, "\n")
}

// answerIn returns the rest of the last line that opens with a request's id.
func answerIn(text, id string) (answer string) {
	for line := range strings.Lines(text) {
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t-*`"), id)
		if said := strings.TrimLeft(rest, " *`:—–-"); ok && said != rest {
			answer = strings.TrimSpace(said)
		}
	}
	return answer
}

func (s *Snapshot) ledgerSince(request Request) []state.Entry {
	ledger := s.State.Budget.Ledger
	return ledger[min(max(request.Ledger, 0), len(ledger)):]
}

// word gathers what judges have said since the request, and since the last work
// that they answer for. One that finds it open outweighs any that finds it met.
func (s *Snapshot) word(request Request) (Word, string) {
	current := func(judge state.Role, task string) bool {
		for _, job := range slices.Backward(s.ledgerSince(request)) {
			if job.Outcome == state.OutcomeLanded && (task == "" || job.Task == task) && (job.Role == judge || job.Role == state.Implementer) {
				return job.Role == judge
			}
		}
		return false
	}
	word, reason := Unproven, ""
	say := func(met bool, why string) {
		switch {
		case !met:
			word, reason = Open, why
		case word == Unproven:
			word, reason = Resolved, why
		}
	}
	for _, task := range s.TaskIDs() {
		unit := s.Units[task]
		if unit.Review == nil || len(unit.Review.Rounds) == 0 || unit.Chain.LastRound() == nil || !current(state.Reviewer, task) {
			continue
		}
		for _, said := range unit.Review.Rounds[len(unit.Review.Rounds)-1].Requests {
			if said.ID == request.ID {
				say(said.Resolved, said.Reason)
			}
		}
		for _, f := range unit.Chain.LastRound().Blocking() {
			if f.Class == request.ID {
				say(false, f.What)
			}
		}
	}
	if s.Docs != nil && s.Docs.Verification != nil && current(state.Verifier, "") {
		if row := s.Docs.Verification.Row(request.ID); row != nil && (row.Result == artifact.Verified || row.Result == artifact.Failed) {
			say(row.Result == artifact.Verified, "the verifier's report says "+string(row.Result))
		}
	}
	return word, reason
}
