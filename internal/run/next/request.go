package next

import (
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// request is a decision that a role has to hear of. It is pending until a job
// of that role, dispatched after the decision, has come to a good end.
type request struct {
	role  state.Role
	tasks []string // none means every task
	cause Cause
	note  Note
	since int // the ledger's length at the decision
	// passive marks a note that goes along with the next job but asks for none.
	passive bool
	onto    string
	paths   []string
}

func (r *run) gatherRequests() []request {
	var requests []request
	for i := range r.Decisions {
		d := &r.Decisions[i]
		if d.Doubt != "" {
			continue
		}
		ask := request{tasks: d.Tasks, cause: CauseRevise, note: Note{d.By, d.Note}, since: d.Ledger}
		var roles []state.Role
		switch {
		case d.Action == trust.Approve:
			// Approving the packet as it stands withdraws what was asked of its makers.
			requests = slices.DeleteFunc(requests, func(q request) bool { return GateOf(q.role) == d.Gate })
		case d.Action == trust.Resume && d.Gate != "" && d.Note != "":
			ask.cause, ask.note.From = CauseDecline, fmt.Sprintf("the decline of %s", d.Gate)
			roles = []state.Role{r.answerer(d.Gate.Phase())}
		case d.Action == trust.Revise:
			roles = []state.Role{r.answerer(state.Phase(d.To))}
			if d.To == string(state.PhaseSpec) {
				roles = append(roles, state.Architect)
			}
		case d.Action == trust.Update && len(d.Paths) > 0:
			ask.cause, ask.note, ask.onto, ask.paths = CauseUpdate, Note{}, d.Onto, d.Paths
			roles = []state.Role{state.Implementer}
		case d.Action == trust.Resolve && d.Index != nil && *d.Index >= 0 && *d.Index < len(r.State.Escalations):
			requests = append(requests, r.route(d, r.State.Escalations[*d.Index])...)
		}
		for _, ask.role = range roles {
			requests = append(requests, ask)
		}
	}
	return requests
}

// answerer returns the role that can act on what a person says about a phase.
func (r *run) answerer(phase state.Phase) state.Role {
	switch {
	case phase == state.PhaseSpec:
		return state.Analyst
	case phase == state.PhasePlan && r.State.Profile != state.Patch:
		return state.Architect
	case phase == state.PhaseRelease:
		return state.Ops
	}
	return state.Implementer
}

// GateOf returns the gate whose packet a role works on.
func GateOf(role state.Role) state.GateID {
	switch role {
	case state.Analyst:
		return state.G0
	case state.Architect:
		return state.G1
	case state.Ops:
		return state.G3
	}
	return state.G2
}

// route turns the resolution of an escalation into requests.
func (r *run) route(d *snapshot.Decision, e state.Escalation) []request {
	ask := request{cause: CauseRevise, since: d.Ledger, tasks: d.Tasks}
	ask.note = Note{fmt.Sprintf("%s, answering: %s", d.By, e.Reason), d.Note}
	if d.Answer != "" {
		ask.note.Text = fmt.Sprintf("%s: %s", d.Answer, d.Note)
	}
	to := func(role state.Role, passive bool) request {
		ask := ask
		ask.role, ask.passive = role, passive
		return ask
	}
	switch {
	case d.Disposition == state.RePlan || d.Answer == state.Close:
		return []request{to(state.Architect, false), to(state.Implementer, true), to(state.Reviewer, true)}
	case d.Disposition == state.ReturnToImplement || d.Answer == state.Grow:
		return []request{to(state.Implementer, false), to(state.Reviewer, true)}
	case d.Disposition == state.ReReview && e.Role == state.Verifier:
		return []request{to(state.Verifier, false)}
	case d.Disposition == state.ReReview:
		return []request{to(state.Reviewer, false)}
	case IsBudget(e):
		return nil
	case e.Task != "":
		return []request{to(state.Implementer, true), to(state.Reviewer, true)}
	}
	// The verifier has said all it had to: its report goes to G2 with the answer.
	return []request{to(e.Role, e.Rule != RuleAgent || e.Role == state.Verifier)}
}

// pending returns what a role has yet to hear about a task, or about the run.
func (r *run) pending(role state.Role, task string) []request {
	heard := r.lastGood(role, task)
	return slices.DeleteFunc(slices.Clone(r.requests), func(q request) bool {
		return q.role != role || q.since <= heard || task != "" && len(q.tasks) > 0 && !slices.Contains(q.tasks, task)
	})
}

// demand returns the latest request that asks for a job, or nil. A merge that
// waits comes before all others, as nothing else can land well until it has.
func demand(requests []request) *request {
	var found *request
	for i, q := range requests {
		if !q.passive && (found == nil || found.onto == "" || q.onto != "") {
			found = &requests[i]
		}
	}
	return found
}

func notes(requests []request) []Note {
	var all []Note
	for _, q := range requests {
		if q.note.Text != "" {
			all = append(all, q.note)
		}
	}
	return all
}
