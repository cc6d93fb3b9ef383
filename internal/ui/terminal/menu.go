package terminal

import (
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
)

// Choices that only show something, and so are no moves of a run's.
const (
	Diff   next.Verb = "diff"
	Unfold next.Verb = "unfold"
)

// menu names, in the order in which they are offered, the moves that can be made at a prompt.
var menu = []struct {
	label string
	move  next.Move
}{
	{"[a]rm", next.Move{Action: next.MoveArm}},
	{"[a]pprove", next.Move{Action: next.MoveApprove}},
	{"[d]ecline", next.Move{Action: next.MoveDecline}},
	{"[e]dit", next.Move{Action: next.MoveEdit}},
	{"di[f]f", next.Move{Action: Diff}},
	{"[u]nfold", next.Move{Action: Unfold}},
	{"back to [w]ork", next.Move{Action: next.MoveResume}},
	{"[g]row", next.Move{Action: next.MoveResolve, Answer: state.Grow}},
	{"[c]lose", next.Move{Action: next.MoveResolve, Answer: state.Close}},
	{"[n]arrow", next.Move{Action: next.MoveResolve, Answer: state.Narrow}},
	{"[g]o on", next.Move{Action: next.MoveResolve}},
	{"[w]aive the regression check", next.Move{Action: next.MoveResolve, Answer: state.Waive}},
	{"back to the [b]uilder", next.Move{Action: next.MoveResolve, Disposition: state.ReturnToImplement}},
	{"[r]eview again", next.Move{Action: next.MoveResolve, Disposition: state.ReReview}},
	{"re-[p]lan", next.Move{Action: next.MoveResolve, Disposition: state.RePlan}},
}

// Choose pages what a function prints, offers the moves that have no obstacle and
// any ways to look further, and returns the one chosen. It is zero if the person quits.
func (a Asker) Choose(show func(Printer), moves []next.Move, looks ...next.Verb) (next.Move, error) {
	moves = slices.Clip(moves)
	for _, look := range looks {
		moves = append(moves, next.Move{Action: look})
	}
	var labels []string
	byKey := map[byte]next.Move{}
	for _, entry := range menu {
		if at := slices.IndexFunc(moves, func(m next.Move) bool {
			return m.Obstacle == "" && m.Action == entry.move.Action && m.Answer == entry.move.Answer && m.Disposition == entry.move.Disposition
		}); at >= 0 {
			labels, byKey[keyOf(entry.label)] = append(labels, entry.label), moves[at]
		}
	}
	key, err := a.Page(show, labels...)
	if err != nil {
		return next.Move{}, err
	}
	return byKey[key], nil
}
