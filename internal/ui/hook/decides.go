package hook

import (
	"maps"
	"reflect"
	"slices"

	"github.com/stile/stile/internal/format/state"
)

// decides says how a change to a state records a decision, or may. It returns "" if it does not.
func decides(file runFile, ch change) string {
	before, text := file.state()
	text, known := ch.apply(text)
	if !known {
		return "Effect on `gates` unknown. For other keys, use file tool with exact, unique match."
	}
	after, err := state.Parse([]byte(text))
	if err != nil {
		return "Result unreadable, so effect on `gates` unknown: " + err.Error()
	}
	if before == nil {
		before = &state.State{Budget: after.Budget, Profile: after.Profile}
	}
	was, now := decisionsOf(before), decisionsOf(after)
	switch {
	case !maps.Equal(was.gates, now.gates):
		return "Write changes `gates`."
	case before.Profile != after.Profile:
		return "Write changes `profile`, and so which gates apply."
	case !reflect.DeepEqual(before.Closure, after.Closure):
		return "Write changes `closure`."
	case !slices.Equal(was.resolved, now.resolved) || len(after.Escalations) < len(before.Escalations):
		return "Write resolves or removes escalation."
	case !reflect.DeepEqual(before.Budget.LimitUSD, after.Budget.LimitUSD) || before.Budget.JobLimit != after.Budget.JobLimit:
		return "Write changes budget limit."
	}
	return ""
}

// decisions are the entries of a state that someone has decided.
type decisions struct {
	gates    map[state.GateID]state.Gate
	resolved []state.Escalation
}

func decisionsOf(s *state.State) decisions {
	d := decisions{maps.Clone(s.Gates), slices.Clone(s.Escalations)}
	maps.DeleteFunc(d.gates, func(_ state.GateID, g state.Gate) bool { return g == state.Gate{} })
	d.resolved = slices.DeleteFunc(d.resolved, func(e state.Escalation) bool { return !e.Resolved })
	return d
}
