// Package next decides what a run does next. [Derive] is a pure function of a
// snapshot: the engine carries out its answer, and the inbox lists its reasons
// for resting, so the two cannot disagree.
//
// Order is read from the ledger, never from a clock: each decision notes how
// long the ledger was when it was made.
package next

import (
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
)

// Action is the kind of a step.
type Action string

// The actions.
const (
	Rest     Action = "rest"     // nothing until a person acts, or the run is over
	Wait     Action = "wait"     // jobs are running, and nothing else can start
	Advance  Action = "advance"  // bookkeeping: Phase and Tasks
	Notice   Action = "notice"   // take in code that the engine did not write
	Work     Action = "work"     // start Jobs and Checks
	Escalate Action = "escalate" // append Escalations and pause for Reason
)

// Step is the one thing that a run does next.
type Step struct {
	Action Action
	Why    string // a sentence for people

	Phase   state.Phase    // "" leaves it
	Tasks   []state.Task   // the whole new list; nil leaves it
	Updates []state.Update // how Phase and Tasks differ from the state

	Jobs   []Job
	Checks []Check
	// Then are the jobs that wait only for the checks on the base.
	Then []Job

	Escalations []state.Escalation
	Reason      string // the paused_reason

	// Items is what the run needs from people. A run that rests without one is over.
	Items []Item
}

// Needs returns the items without which the run cannot go on: all but the one
// that says that it is ready to land.
func (s Step) Needs() []Item {
	return slices.DeleteFunc(slices.Clone(s.Items), func(it Item) bool { return it.Kind == KindReady })
}

// Cause says why a job runs, where it is not its role's first attempt.
type Cause = string

// The causes.
const (
	CauseBounce  Cause = "bounce"  // its artifact is malformed
	CauseFix     Cause = "fix"     // findings, or failed checks, are open
	CauseNote    Cause = "note"    // a person wrote to a task that was under way
	CauseDecline Cause = "decline" // a person declined finished work
	CauseRevise  Cause = "revise"  // a person reopened finished work
	CauseRebuild Cause = "rebuild" // the task's work item or criteria changed
	CauseUpdate  Cause = "update"  // the base conflicts with the run
)

// Job is a paid job to dispatch.
type Job struct {
	Role     state.Role
	Task     string
	Round    int
	Cause    Cause
	Artifact string // the file that the role owes, within the run's folder
	Findings []agc.Finding
	Notes    []Note
	// After is the job whose work did not land and is to be continued, or "".
	After string
	// Onto and Conflicts are set when the job resolves a merge of the base.
	Onto      string
	Conflicts []string
	// EstimateUSD is what the job is expected to cost.
	EstimateUSD float64
}

// Note is what a person said to a role.
type Note struct{ From, Text string }

// Check is a run of a unit's checks, which costs nothing.
type Check struct {
	Unit string
	// Base runs the checks on the base, before any work.
	Base bool
}

func (c Check) String() string {
	switch {
	case c.Base:
		return "the base"
	case c.Unit == acceptance.RunUnit:
		return "the whole change"
	}
	return "task " + c.Unit
}

// Kind sorts the inbox.
type Kind string

// The kinds of item.
const (
	KindGate       Kind = "gate"
	KindStale      Kind = "stale"
	KindUntrusted  Kind = "untrusted"
	KindEscalation Kind = "escalation"
	KindExtension  Kind = "extension"
	KindRoundCap   Kind = "round-cap"
	KindStalled    Kind = "stalled"
	KindHostFault  Kind = "host-fault"
	KindPaused     Kind = "paused"
	KindReady      Kind = "ready" // done, and not yet landed
	KindStaged     Kind = "staged"
	KindMalformed  Kind = "malformed"
)

// Item is one thing that a person must do.
type Item struct {
	Kind    Kind
	Gate    state.GateID // "" unless it is about a gate
	Index   *int         // of the escalation, if it is about one
	Summary string
	// Moves are the ways to deal with it, the one to suggest first. Next is that
	// one as a command.
	Moves  []Move
	Next   string
	Runner string // of a host fault
}

// The rules under which the engine escalates, beside those of a review round,
// which package acceptance names.
const (
	RuleAgent   = "agent"  // a role asked for a person
	RuleBounce  = "bounce" // an artifact stayed malformed
	RuleChecks  = "checks" // a builder could not pass its checks
	RuleFailed  = "failed" // jobs failed, or gave nothing
	RuleSetup   = "setup"  // the workspace could not be prepared
	RuleBudget  = "budget"
	RulePlan    = "plan"    // the tasks cannot be scheduled or compiled
	RuleProfile = "profile" // the state does not fit its profile
)

// Policy is what [Derive] is told beyond the run itself.
type Policy struct {
	// Person is the name of whoever is asking, on which an obstacle may depend.
	Person string
	// Subscription limits jobs instead of dollars.
	Subscription bool
	// JobLimit applies to a run that has none of its own.
	JobLimit int
	// Retry reports whether a job that the host stopped may be tried again now.
	// Nil means never.
	Retry func(state.Entry) bool
	// Stalls has, by slug, the errors that this machine's engine could not get past.
	Stalls map[string]string
	// Learnt is each role's usual cost in other runs.
	Learnt map[state.Role]float64
}

// PolicyOf returns the policy that a manifest sets.
func PolicyOf(m *manifest.Manifest) Policy {
	return Policy{Subscription: m.Billing == manifest.Subscription, JobLimit: m.BudgetJobs}
}
