package web

import (
	"cmp"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

// offers are moves that would be accepted. A page has a control for nothing else.
type offers []next.Move

func offered(moves []next.Move) offers {
	return slices.DeleteFunc(slices.Clone(moves), func(m next.Move) bool { return m.Obstacle != "" })
}

// asked returns the moves that a run's inbox items offer.
func asked(run *view.Detail) (all offers) {
	for _, item := range run.Needs {
		all = append(all, offered(item.Moves)...)
	}
	return all
}

func (o offers) where(keep func(next.Move) bool) offers {
	return slices.DeleteFunc(slices.Clone(o), func(m next.Move) bool { return !keep(m) })
}

func (o offers) first(keep func(next.Move) bool) *next.Move {
	if at := slices.IndexFunc(o, keep); at >= 0 {
		return &o[at]
	}
	return nil
}

// All returns the moves of one kind.
func (o offers) All(verb next.Verb) offers {
	return o.where(func(m next.Move) bool { return m.Action == verb })
}

// To returns the first move of a kind, or nil.
func (o offers) To(verb next.Verb) *next.Move {
	return o.first(func(m next.Move) bool { return m.Action == verb })
}

// Limit returns the move that sets a new limit, or nil.
func (o offers) Limit() *next.Move {
	return o.first(func(m next.Move) bool { return m.LimitUSD != nil || m.JobLimit > 0 })
}

// AtCommandLine returns the moves that are no decision, and so have no form.
func (o offers) AtCommandLine() offers {
	return slices.Concat(o.All(next.MoveRun), o.All(next.MoveCheckout))
}

// Withdraws reports whether a request can be withdrawn.
func (o offers) Withdraws(id string) bool {
	return o.first(func(m next.Move) bool { return m.Request == id }) != nil
}

// Resumes reports whether any of the moves would lift a pause.
func (o offers) Resumes() bool { return o.first(func(m next.Move) bool { return m.Resumes }) != nil }

// choice is one way to resolve an escalation, in words.
type choice struct{ Field, Value, Name, Effect string }

// Choices words the ways in which the moves resolve an escalation, the suggested one first.
func (o offers) Choices(q *view.Question) (choices []choice) {
	effects := map[string][2]string{
		string(state.Grow):              {"Grow", "Add this case to the contract, and have it built."},
		string(state.Close):             {"Close", "Have the criterion amended to decide this whole kind of case."},
		string(state.Narrow):            {"Narrow", "Leave this case out of the contract, and drop the finding."},
		string(state.Waive):             {"Waive", "Go on without a regression check."},
		"":                              {"Go on", "From where it stopped."},
		string(state.ReturnToImplement): {"Rebuild", "Have the task worked on again."},
		string(state.ReReview):          {"Review", "Have the same work judged again."},
		string(state.RePlan):            {"Re-plan", "Have the plan changed first."},
	}
	if q != nil && len(q.Disputed) > 0 {
		effects[""] = [2]string{"Go on", "Take no side, and let both try again."}
		effects[string(state.ReturnToImplement)] = [2]string{"Rebuild", "The reviewer is right: have the builder mend it."}
		effects[string(state.ReReview)] = [2]string{"Review", "The builder is right: have the work judged again."}
	}
	for _, m := range o.All(next.MoveResolve) {
		c := choice{Field: "disposition", Value: string(m.Disposition)}
		if m.Answer != "" {
			c = choice{Field: "answer", Value: string(m.Answer)}
		}
		c.Name, c.Effect = cmp.Or(effects[c.Value][0], capital(c.Value)), effects[c.Value][1]
		choices = append(choices, c)
	}
	return choices
}

// sendBack is a phase to which a run can be sent back, and the profiles that it may then have.
type sendBack struct {
	To       state.Phase
	Profiles []state.Profile
}

func sendBacks(s *snapshot.Snapshot, person string, moves offers) (list []sendBack) {
	for _, move := range moves.All(next.MoveRevise) {
		back := sendBack{To: move.To}
		for _, move.Profile = range state.Profiles() {
			if next.Obstacle(s, person, move) == nil {
				back.Profiles = append(back.Profiles, move.Profile)
			}
		}
		list = append(list, back)
	}
	// The latest phase comes first, as it redoes the least.
	slices.Reverse(list)
	return list
}
