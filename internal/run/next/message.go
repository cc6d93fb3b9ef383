package next

import (
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// message is a decision that a role has to hear of. It is pending until a job
// of that role, dispatched after the decision, has come to a good end.
type message struct {
	role  state.Role
	tasks []string // none means every task
	cause Cause
	note  Note
	asked []trust.Request // what the note added to the contract
	since int             // the ledger's length at the decision
	// passive marks a note that goes along with the next job but asks for none.
	passive bool
	onto    string
	paths   []string
}

func (r *run) gatherMessages() []message {
	var messages []message
	var declined []trust.Request // of the last decline, which the resumption after it sends on
	for i := range r.Decisions {
		d := &r.Decisions[i]
		if d.Doubt != "" {
			continue
		}
		ask := message{tasks: d.Tasks, cause: CauseRevise, note: Note{d.By, d.Note}, since: d.Ledger}
		ask.asked = d.Requests
		var roles []state.Role
		switch {
		case d.Action == trust.Approve:
			// Approving the packet as it stands withdraws what was asked of its makers.
			messages = slices.DeleteFunc(messages, func(q message) bool { return q.role.Stage().Gate == d.Gate })
		case d.Action == trust.Resume && d.Gate != "" && d.Note != "":
			ask.cause, ask.note.From, ask.asked = CauseDecline, fmt.Sprintf("the decline of %s", d.Gate), declined
			roles = []state.Role{r.answerer(d.Gate.Phase())}
		case d.Action == trust.Decline:
			declined = d.Requests
		case d.Action == trust.Tell:
			roles = []state.Role{r.answerer(state.Phase(d.To))}
		case d.Action == trust.Revise:
			roles = []state.Role{r.answerer(state.Phase(d.To))}
			if d.To == string(state.PhaseSpec) {
				roles = append(roles, state.Architect)
			}
		case d.Action == trust.Update && len(d.Paths) > 0:
			ask.cause, ask.note, ask.onto, ask.paths = CauseUpdate, Note{}, d.Onto, d.Paths
			roles = []state.Role{state.Implementer}
		case d.Action == trust.Resolve && d.Index != nil && *d.Index >= 0 && *d.Index < len(r.State.Escalations):
			messages = append(messages, r.route(d, r.State.Escalations[*d.Index])...)
		}
		for _, ask.role = range roles {
			messages = append(messages, ask)
		}
	}
	return slices.DeleteFunc(messages, r.withdrawn)
}

// withdrawn reports whether all that a note asked for has been taken back.
func (r *run) withdrawn(q message) bool {
	return len(q.asked) > 0 && !slices.ContainsFunc(r.Requests(), func(made snapshot.Request) bool {
		return made.WithdrawnBy == "" && slices.ContainsFunc(q.asked, func(asked trust.Request) bool { return asked.ID == made.ID })
	})
}

// answerer returns the role that can act on what a person says about a phase:
// the first that works in it, or else in a later one.
func (r *run) answerer(phase state.Phase) state.Role {
	for _, stage := range r.State.Profile.Stages() {
		if !stage.Phase.Before(phase) && len(stage.Parts) > 0 {
			return stage.Parts[0].Role
		}
	}
	return state.Implementer
}

// route turns the resolution of an escalation into messages.
func (r *run) route(d *snapshot.Decision, e state.Escalation) []message {
	ask := message{cause: CauseRevise, since: d.Ledger, tasks: d.Tasks}
	ask.note = Note{fmt.Sprintf("%s, answering: %s", d.By, e.Reason), d.Note}
	if d.Answer != "" {
		ask.note.Text = fmt.Sprintf("%s: %s", d.Answer, d.Note)
	}
	to := func(role state.Role, passive bool) message {
		ask := ask
		ask.role, ask.passive = role, passive
		return ask
	}
	// Whoever builds or judges the task later hears the answer too.
	withJudges := func(first message) []message {
		messages := []message{first}
		for _, part := range state.Implementer.Stage().Parts {
			if part.Role != first.role {
				messages = append(messages, to(part.Role, true))
			}
		}
		return messages
	}
	switch {
	case d.Disposition == state.RePlan || d.Answer == state.Close:
		return withJudges(to(state.Architect, false))
	case d.Disposition == state.ReturnToImplement || d.Answer == state.Grow:
		return withJudges(to(state.Implementer, false))
	case d.Disposition == state.ReReview && e.Role == state.Verifier:
		return []message{to(state.Verifier, false)}
	case d.Disposition == state.ReReview:
		return []message{to(state.Reviewer, false), to(state.Verifier, true)}
	case IsBudget(e):
		return nil
	case e.Task != "":
		return withJudges(to(state.Implementer, true))
	}
	// The verifier has said all it had to: its report goes to G2 with the answer.
	return []message{to(e.Role, e.Rule != RuleAgent || e.Role == state.Verifier)}
}

// pending returns what a role has yet to hear about a task, or about the run.
func (r *run) pending(role state.Role, task string) []message {
	heard := r.lastGood(role, task)
	return slices.DeleteFunc(slices.Clone(r.messages), func(q message) bool {
		return q.role != role || q.since <= heard || task != "" && len(q.tasks) > 0 && !slices.Contains(q.tasks, task)
	})
}

// demand returns the latest message that asks for a job, or nil. A merge that
// waits comes before all others, as nothing else can land well until it has.
func demand(messages []message) *message {
	var found *message
	for i, q := range messages {
		if !q.passive && (found == nil || found.onto == "" || q.onto != "") {
			found = &messages[i]
		}
	}
	return found
}

func notes(messages []message) []Note {
	var all []Note
	for _, q := range messages {
		if q.note.Text != "" {
			all = append(all, q.note)
		}
	}
	return all
}
