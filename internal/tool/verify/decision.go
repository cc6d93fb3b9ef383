package verify

// This file holds what a commit decides to its author, its subject and its line of the log.

import (
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// change is a difference between two states that only a person may make.
type change struct {
	matter string
	what   string // as a verb and its object
	// announced is set if the commit's subject says that it makes the change.
	announced bool
}

func (t *transition) checkDecisions() {
	lines, _ := appended(t.before.Log, t.Log)
	for _, line := range lines {
		t.checkLine(line)
	}
	subject, _ := state.ParseSubject(t.Subject)
	if subject.Slug != t.Slug {
		subject = state.Subject{}
	}
	logs := len(t.Log) > 0 || t.s.Native()
	for _, c := range changes(t.before.State, t.State, subject) {
		var fault string
		switch {
		case t.byBot():
			fault = ", which only a person may do"
		case !c.announced:
			fault = fmt.Sprintf(" under the subject %q", t.Subject)
		case subject.By != t.Author.Name && subject.PR == 0:
			fault = fmt.Sprintf(" in the name of %q", subject.By)
		case logs && len(lines) == 0:
			fault = " with no line in the decision log"
		default:
			continue
		}
		// Gateline has people edit the state by hand.
		t.flag(lint.UnauthorizedChange, record.StateFile, "%s%s", c.what, fault).advisoryIf(t.overruled(c.matter) || !logs && !t.byBot())
	}
}

// checkLine checks that a commit is that of the decision which it logs.
func (t *transition) checkLine(line trust.Line) {
	subject, _ := state.ParseSubject(t.Subject)
	var fault string
	switch {
	case line.Problem != "":
		return // reported of the log itself
	case t.byBot():
		fault = ", which only a person may do"
	case line.By != t.Author.Name:
		fault = fmt.Sprintf(" in the name of %q", line.By)
	case subject.Slug != t.Slug || !announces(subject, line.Decision):
		fault = fmt.Sprintf(" under the subject %q", t.Subject)
	default:
		return
	}
	t.flag(lint.UnauthorizedChange, record.LogFile, "logs a decision to %s%s", line.Action, fault).advisoryIf(t.overruled(matters(line.Decision)...))
}

func announces(s state.Subject, d trust.Decision) bool {
	return s.Verb == d.Action.Verb() && s.By == d.By && (s.Gate == "" || s.Gate == d.Gate) && (d.Index == nil || s.Index == *d.Index)
}

// changes lists what was decided between two states.
func changes(was, now *state.State, s state.Subject) []change {
	var list []change
	for _, id := range state.Full.Gates() {
		if was.Gates[id] != now.Gates[id] {
			list = append(list, gateChange(id, was.Gates[id], now.Gates[id], s))
		}
	}
	for i, e := range now.Escalations {
		before := question(e)
		if i < len(was.Escalations) {
			before = was.Escalations[i]
		}
		if e != before && answer(e) != answer(before) {
			list = append(list, change{
				escalationMatter(i), fmt.Sprintf("changes the resolution of escalation %d", i),
				s.Verb == state.VerbResolved && s.Index == i && s.By == e.ResolvedBy,
			})
		}
	}
	switch {
	case samePointee(was.Closure, now.Closure):
	case now.Closure == nil:
		list = append(list, change{closureMatter, "reopens the run", s.Verb == state.VerbReopened})
	default:
		list = append(list, change{closureMatter, "closes the run", s.Verb == state.VerbClosed && s.By == now.Closure.By})
	}
	if !sameLimits(was.Budget, now.Budget) {
		sameUSD := samePointee(was.Budget.LimitUSD, now.Budget.LimitUSD)
		list = append(list, change{limitMatter, "changes the budget limit", s.Verb == state.VerbResumed && (sameUSD || samePointee(s.NewLimit, now.Budget.LimitUSD))})
	}
	if now.Profile.Lighter(was.Profile) {
		list = append(list, change{anyMatter, fmt.Sprintf("lightens the profile from %s to %s", was.Profile, now.Profile), false})
	}
	return list
}

func answer(e state.Escalation) state.Escalation {
	return state.Escalation{
		Resolved: e.Resolved, ResolvedBy: e.ResolvedBy, ResolvedAt: e.ResolvedAt,
		Resolution: e.Resolution, Disposition: e.Disposition, Answer: e.Answer,
	}
}

func gateChange(id state.GateID, was, now state.Gate, s state.Subject) change {
	decides := func(verb state.Verb) bool { return s.Verb == verb && s.Gate == id && s.By == now.By }
	rebound := was
	rebound.Packet = now.Packet
	switch matter := string(id); {
	case now == rebound:
		return change{matter, "binds " + matter + " to another packet", s.Verb == state.VerbResolved || decides(state.VerbApproved)}
	case now.Approved:
		return change{matter, "approves " + matter, decides(state.VerbApproved)}
	case now.Declined():
		return change{matter, "declines " + matter, decides(state.VerbDeclined)}
	default:
		return change{matter, "clears " + matter, slices.Contains(s.Reopened, id) || s.Verb == state.VerbRevised && was.Declined()}
	}
}
