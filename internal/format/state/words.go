package state

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// Role is the part that an agent plays.
type Role string

// The roles.
const (
	Analyst     Role = "analyst"
	Architect   Role = "architect"
	Implementer Role = "implementer"
	Reviewer    Role = "reviewer"
	Verifier    Role = "verifier"
	Ops         Role = "ops"
	Historian   Role = "historian"
	Integrator  Role = "integrator"
)

// Orchestrator is the FromRole of an escalation that the engine raised.
const Orchestrator = "orchestrator"

// Roles returns every role.
func Roles() []Role {
	var roles []Role
	for _, part := range Parts() {
		roles = append(roles, part.Role)
	}
	return roles
}

// ParseRole reads a role.
func ParseRole(s string) (Role, error) { return parseWord("role", s, Roles()) }

// TaskStatus is how far a task has come. A file may hold any word.
type TaskStatus string

// The task statuses.
const (
	TaskPending        TaskStatus = "pending"
	TaskDispatched     TaskStatus = "dispatched"
	TaskInProgress     TaskStatus = "in-progress"
	TaskInReview       TaskStatus = "in-review"
	TaskReviewApproved TaskStatus = "review-approved"
	TaskVerified       TaskStatus = "verified"
	TaskDone           TaskStatus = "done"
	TaskFailed         TaskStatus = "failed"
)

// Complete reports whether the task needs no more work.
func (s TaskStatus) Complete() bool {
	return s == TaskReviewApproved || s == TaskVerified || s == TaskDone
}

// Known reports whether the status is one of the constants.
func (s TaskStatus) Known() bool {
	return s.Complete() || s == TaskPending || s == TaskDispatched || s == TaskInProgress || s == TaskInReview || s == TaskFailed
}

// Outcome is what came of a job.
type Outcome string

// The outcomes.
const (
	OutcomeLanded       Outcome = "landed"
	OutcomeUnchanged    Outcome = "unchanged" // nothing needed changing
	OutcomeBounced      Outcome = "bounced"
	OutcomeChecksFailed Outcome = "checks-failed"
	OutcomeEmpty        Outcome = "empty" // work was owed and none came
	OutcomeEscalated    Outcome = "escalated"
	OutcomeConflict     Outcome = "conflict"
	OutcomeFailed       Outcome = "failed"
	OutcomeSetupFailed  Outcome = "setup-failed"
	OutcomeHostFault    Outcome = "host-fault"
	OutcomeLost         Outcome = "lost"
	OutcomeCancelled    Outcome = "cancelled"
)

// Burden is how much correcting an approval took.
type Burden string

// The burdens.
const (
	Confirmation    Burden = "confirmation"
	LightCorrection Burden = "light-correction"
	HeavyCorrection Burden = "heavy-correction"
)

// Burdens returns the burdens, lightest first.
func Burdens() []Burden { return []Burden{Confirmation, LightCorrection, HeavyCorrection} }

// ParseBurden reads a burden.
func ParseBurden(s string) (Burden, error) { return parseWord("burden", s, Burdens()) }

// Disposition is where a resolved escalation sends the work.
type Disposition string

// The dispositions.
const (
	ReReview          Disposition = "re-review"
	ReturnToImplement Disposition = "return-to-implement"
	RePlan            Disposition = "re-plan"
)

// Dispositions returns every disposition.
func Dispositions() []Disposition { return []Disposition{ReReview, ReturnToImplement, RePlan} }

// ParseDisposition reads a disposition.
func ParseDisposition(s string) (Disposition, error) {
	return parseWord("disposition", s, Dispositions())
}

// Answer is an owner's reply to a finding that goes beyond the contract, or to
// tests that give no verdict on the base.
type Answer string

// The answers.
const (
	Grow   Answer = "grow"
	Close  Answer = "close"
	Narrow Answer = "narrow"
	Waive  Answer = "waive" // go on without a regression check
)

// Answers returns every answer.
func Answers() []Answer { return []Answer{Grow, Close, Narrow, Waive} }

// ParseAnswer reads an answer.
func ParseAnswer(s string) (Answer, error) { return parseWord("answer", s, Answers()) }

// The values of Closure.As.
const (
	AlreadyDelivered = "already-delivered"
	Superseded       = "superseded"
	Obsolete         = "obsolete"
	Abandoned        = "abandoned"
)

// Closures returns the values of Closure.As.
func Closures() []string { return []string{AlreadyDelivered, Superseded, Obsolete, Abandoned} }

// ParseClosure reads a value of Closure.As.
func ParseClosure(s string) (string, error) { return parseWord("closure", s, Closures()) }

// The pause reasons that carry a meaning.
const (
	ReasonStaged     = "staged"
	ReasonBudget     = "budget-exhausted"
	ReasonRoundCap   = "round-cap"
	ReasonEscalation = "escalation"
	ReasonDeclined   = "gate-declined"
	ReasonLanded     = "slug-landed"
)

// Reasons returns the pause reasons that carry a meaning, and that a person's
// own words therefore must not equal.
func Reasons() []string {
	return []string{ReasonStaged, ReasonBudget, ReasonRoundCap, ReasonEscalation, ReasonDeclined, ReasonLanded}
}

// parseWord returns the known word that s spells, in any case, or a usage
// error that lists them.
func parseWord[W ~string](what, s string, known []W) (W, error) {
	if i := slices.IndexFunc(known, func(w W) bool { return strings.EqualFold(string(w), s) }); i >= 0 {
		return known[i], nil
	}
	words := toStrings(known)
	return "", fault.Usagef("unknown %s %q%s: use one of %s", what, s, fault.Suggest(s, words), strings.Join(words, ", "))
}

func toStrings[W ~string](words []W) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = string(w)
	}
	return out
}
