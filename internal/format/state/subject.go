package state

// The identity under which the engine commits.
const (
	BotName  = "stile-orchestrator"
	BotEmail = "orchestrator@stile.invalid"
)

// IsBot reports whether a commit's author is Stile's engine or Gateline's.
// Either half of an identity is enough, so that a person cannot decide under
// a bot's name.
func IsBot(name, email string) bool {
	return name == BotName || email == BotEmail ||
		name == "gateline-orchestrator" || email == "orchestrator@gateline.invalid"
}

// Verb is what a commit did.
type Verb string

// What people do. Each comment names the fields of Subject that the verb uses
// besides Slug and By; those in braces are optional.
const (
	VerbStaged   Verb = "staged"   // {ClientKey}
	VerbArmed    Verb = "armed"    //
	VerbApproved Verb = "approved" // Gate {Burden} {Hold} {PR}
	VerbDeclined Verb = "declined" // Gate
	VerbResolved Verb = "resolved" // Index {Disposition} {Answer}
	VerbPaused   Verb = "paused"   // {Reason}
	VerbResumed  Verb = "resumed"  // Phase {Reopened} {NewLimit {OldLimit}}
	VerbClosed   Verb = "closed"   // As
	VerbReopened Verb = "reopened" // Phase As
	VerbEdited   Verb = "edited"   // File
	VerbRevised  Verb = "revised"  // Phase
	VerbTold     Verb = "told"     //
	VerbWithdrew Verb = "withdrew" // Request
	VerbUpdated  Verb = "updated"  // Ref
	VerbLanded   Verb = "landed"   //
)

// What the engine does. Given Text alone, any of these is written as the verb
// and that text.
const (
	VerbDispatched   Verb = "dispatched"    // Jobs
	VerbBounced      Verb = "bounced"       // File Role {Missing}
	VerbAdvanced     Verb = "advanced"      // Updates
	VerbEscalated    Verb = "escalated"     // {Reason} Text
	VerbEnginePaused Verb = "engine-paused" // Reason {Text}; written "paused"
	VerbMetered      Verb = "metered"       // Jobs (one) CostUSD {Failed|Refused Text} {Phase}
	VerbHarvested    Verb = "harvested"     // Jobs (one)
	VerbChecked      Verb = "checked"       // Text
)

// Subject is the first line of a commit on a run's branch.
type Subject struct {
	Slug  string
	Sweep bool // "sweep(slug)" for "state(slug)"; only dispatched and metered
	Verb  Verb

	By          string
	ClientKey   string
	Gate        GateID
	Burden      Burden
	Hold        string // why the run is held after an approval
	PR          int    // the pull request whose review gave an approval
	Index       int    // of an escalation
	Disposition Disposition
	Answer      Answer
	Reason      string // why the run paused
	Phase       Phase
	Reopened    []GateID
	OldLimit    *float64
	NewLimit    *float64
	As          string
	File        string
	Ref         string
	Request     string // such as N1

	Jobs    []Job
	Role    Role
	Missing []string
	Updates []Update
	CostUSD float64
	Failed  bool
	Refused bool
	Text    string // written on one line, and cut short where the form says so
}

// Job names an agent's job in a subject.
type Job struct {
	Role  Role
	Task  string
	Round int // written only with Task
}

// Update is one step of an "advanced" commit. It is Phase, or Task with Status,
// or Task with Rounds, or Seeded.
type Update struct {
	Phase  Phase
	Task   string
	Status TaskStatus
	Rounds int
	Seeded []string
}

// Human reports whether the subject is a person's form.
func (s Subject) Human() bool {
	switch s.Verb {
	case VerbDeclined, VerbResolved, VerbPaused, VerbResumed, VerbEdited, VerbRevised, VerbTold, VerbWithdrew, VerbUpdated, VerbLanded:
		return true
	default:
		return s.Reserved()
	}
}

// Reserved reports whether the subject is one of the five human forms that
// audits rest on: approved, staged, armed, closed and reopened.
func (s Subject) Reserved() bool {
	switch s.Verb {
	case VerbApproved, VerbStaged, VerbArmed, VerbClosed, VerbReopened:
		return true
	default:
		return false
	}
}
