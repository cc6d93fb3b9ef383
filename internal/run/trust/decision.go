// Package trust is a run's decision log: what people decided, in order, each
// line bound to those before it and, where the person has a key, signed. The
// log is a file, so it survives the rebase and squash that commit signatures
// do not.
package trust

import (
	"fmt"

	"github.com/stile/stile/internal/format/state"
)

// Action is what a person did.
type Action string

// The actions.
const (
	Stage    Action = "stage"
	Arm      Action = "arm"
	Approve  Action = "approve"
	Decline  Action = "decline"
	Resolve  Action = "resolve"
	Pause    Action = "pause"
	Resume   Action = "resume"
	Close    Action = "close"
	Reopen   Action = "reopen"
	Edit     Action = "edit"
	Revise   Action = "revise"
	Tell     Action = "tell"
	Withdraw Action = "withdraw"
	Update   Action = "update"
	Land     Action = "land"
)

// Verb returns the verb of the commit that makes such a decision.
func (a Action) Verb() state.Verb {
	return map[Action]state.Verb{
		Stage: state.VerbStaged, Arm: state.VerbArmed, Approve: state.VerbApproved, Decline: state.VerbDeclined,
		Resolve: state.VerbResolved, Pause: state.VerbPaused, Resume: state.VerbResumed, Close: state.VerbClosed,
		Reopen: state.VerbReopened, Edit: state.VerbEdited, Revise: state.VerbRevised, Tell: state.VerbTold,
		Withdraw: state.VerbWithdrew, Update: state.VerbUpdated, Land: state.VerbLanded,
	}[a]
}

// Decision is one line of the log. A zero field does not apply to the action.
type Decision struct {
	Action Action `json:"action"`
	By     string `json:"by"`
	Email  string `json:"email,omitempty"`
	At     string `json:"at"`
	Ledger int    `json:"ledger"`           // the ledger's length, which orders decisions among jobs
	Commit string `json:"commit,omitempty"` // the run's tip as the person saw it
	Trust  string `json:"trust,omitempty"`  // the default branch's commit whose approvers applied

	Gate        state.GateID      `json:"gate,omitempty"`
	Burden      state.Burden      `json:"burden,omitempty"`
	Note        string            `json:"note,omitempty"`
	Hold        string            `json:"hold,omitempty"`
	Index       *int              `json:"index,omitempty"` // of an escalation
	Disposition state.Disposition `json:"disposition,omitempty"`
	Answer      state.Answer      `json:"answer,omitempty"`
	As          string            `json:"as,omitempty"`
	To          string            `json:"to,omitempty"`
	Profile     string            `json:"profile,omitempty"`
	File        string            `json:"file,omitempty"`
	Onto        string            `json:"onto,omitempty"`
	Runner      string            `json:"runner,omitempty"`
	Tasks       []string          `json:"tasks,omitempty"`
	Paths       []string          `json:"paths,omitempty"`
	Broken      []string          `json:"broken,omitempty"` // checks that fail since an update
	LimitUSD    *float64          `json:"limit_usd,omitempty"`
	JobLimit    int               `json:"job_limit,omitempty"`
	Requests    []Request         `json:"requests,omitempty"`  // that this decision adds to the contract
	Withdrawn   string            `json:"withdrawn,omitempty"` // the id of a request
	Now         bool              `json:"now,omitempty"`       // the pause also ends the running jobs
	Test        string            `json:"test,omitempty"`
	Setup       string            `json:"setup,omitempty"`

	Packet  string                   `json:"packet,omitempty"`  // digest of what was decided on
	Bound   map[string]string        `json:"bound,omitempty"`   // the packet's parts and their digests
	Rebound map[state.GateID]Binding `json:"rebound,omitempty"` // approved gates whose packets this decision changed

	// Append fills these in. Signature must stay the last field: what is
	// signed is the line without it.
	Prev      string `json:"prev,omitempty"`
	Key       string `json:"key,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// Binding is the content that a gate's approval covers.
type Binding struct {
	Packet string            `json:"packet"`
	Bound  map[string]string `json:"bound,omitempty"`
}

// Comment is a person's words on some lines of the change. With no Path they
// are about the change as a whole.
type Comment struct {
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	End  int    `json:"end,omitempty"` // the last line of a range
	Text string `json:"text"`
	// From names the comments or the failed check of a pull request that it was taken from.
	From []string `json:"from,omitempty"`
}

// String gives the comment after its place, as in "a.go:3-5: text".
func (c Comment) String() string {
	switch {
	case c.Path == "":
		return c.Text
	case c.End > c.Line:
		return fmt.Sprintf("%s:%d-%d: %s", c.Path, c.Line, c.End, c.Text)
	case c.Line > 0:
		return fmt.Sprintf("%s:%d: %s", c.Path, c.Line, c.Text)
	}
	return c.Path + ": " + c.Text
}

// Request is a comment that has joined the contract as a judgment criterion.
type Request struct {
	ID string `json:"id"` // N1, N2, …
	Comment
	Tasks []string `json:"tasks,omitempty"` // that are to meet it; none means all
}
