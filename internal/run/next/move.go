package next

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

// Verb is the kind of a move, spelt as the command that makes it.
type Verb string

// The verbs. All but the last two are decisions.
const (
	MoveArm      Verb = "arm"
	MoveApprove  Verb = "approve"
	MoveDecline  Verb = "decline"
	MoveEdit     Verb = "edit"
	MoveResolve  Verb = "resolve"
	MoveResume   Verb = "resume"
	MovePause    Verb = "pause"
	MoveTell     Verb = "tell"
	MoveWithdraw Verb = "withdraw"
	MoveRevise   Verb = "revise"
	MoveClose    Verb = "close"
	MoveReopen   Verb = "reopen"
	MoveUpdate   Verb = "update"
	MoveLand     Verb = "land"
	MoveRun      Verb = "run"
	MoveCheckout Verb = "checkout"
)

// Move is one thing that a person can do with a run. A zero field does not
// apply to the action.
type Move struct {
	Action      Verb              `json:"action"`
	Gate        state.GateID      `json:"gate,omitempty"`
	Index       *int              `json:"index,omitempty"` // of an escalation
	Disposition state.Disposition `json:"disposition,omitempty"`
	Answer      state.Answer      `json:"answer,omitempty"`
	File        string            `json:"file,omitempty"`
	To          state.Phase       `json:"to,omitempty"`
	Profile     state.Profile     `json:"profile,omitempty"` // a heavier one, to revise into
	As          string            `json:"as,omitempty"`
	Request     string            `json:"request,omitempty"`
	// LimitUSD or JobLimit is a new limit that is high enough to go on.
	LimitUSD *float64 `json:"limit_usd,omitempty"`
	JobLimit int      `json:"job_limit,omitempty"`
	// Note is a text that would do, for a move that needs one.
	Note string `json:"note,omitempty"`
	// Resumes says that the move lifts the pause that the run is in, so that it spends again.
	Resumes bool `json:"resumes,omitempty"`
	// Obstacle says why the move would be refused. A front end offers only
	// the moves that have none.
	Obstacle string `json:"obstacle,omitempty"`
}

// Command returns the move as a command on a run, ready to be typed.
func (m Move) Command(slug string) string {
	line := []string{"stile", string(m.Action), slug}
	add := func(flag, value string) {
		if value != "" {
			line = append(line, strings.TrimSpace(flag+" "+value))
		}
	}
	add("", string(m.Gate)+m.File+m.Request)
	if m.Index != nil {
		add("", strconv.Itoa(*m.Index))
	}
	add("--disposition", string(m.Disposition))
	add("--answer", string(m.Answer))
	add("--to", string(m.To))
	add("--profile", string(m.Profile))
	add("--as", m.As)
	if m.LimitUSD != nil {
		add("--budget", dollars(*m.LimitUSD))
	}
	if m.JobLimit > 0 {
		add("--budget-jobs", strconv.Itoa(m.JobLimit))
	}
	switch quoted := "'" + m.Note + "'"; {
	case m.Note == "":
	case m.Action == MoveResolve || m.Action == MoveRevise:
		add("--note", quoted)
	default:
		add("--reason", quoted)
	}
	return strings.Join(line, " ")
}

// Moves lists what a person can do with a run as a whole, each with its
// obstacle. The moves about one gate or escalation are those of its [Item].
func Moves(s *snapshot.Snapshot, policy Policy) []Move {
	if s.Problem != "" {
		return []Move{{Action: MoveCheckout}}
	}
	r := &run{Snapshot: s, policy: policy}
	moves := []Move{{Action: MoveArm}, {Action: MoveTell}, {Action: MovePause}}
	if len(s.OpenEscalations()) == 0 {
		moves = append(moves, Move{Action: MoveResume})
	}
	moves = append(moves, r.raise(), Move{Action: MoveEdit})
	for _, phase := range Revisable() {
		move := Move{Action: MoveRevise, To: phase}
		if !slices.Contains(s.State.Profile.Phases(), phase) {
			move.Profile = state.Standard
		}
		moves = append(moves, move)
	}
	for _, request := range s.Requests() {
		moves = append(moves, Move{Action: MoveWithdraw, Request: request.ID})
	}
	return r.withObstacles(append(moves, Move{Action: MoveUpdate}, Move{Action: MoveLand}, Move{Action: MoveClose}, Move{Action: MoveReopen}))
}

// Revisable lists the phases to which a run can be sent back.
func Revisable() []state.Phase {
	phases := state.Full.Phases()
	return phases[:slices.Index(phases, state.PhaseImplement)+1]
}

// withObstacles fills in each move's obstacle, and puts those that have one last.
func (r *run) withObstacles(moves []Move) []Move {
	var free, barred []Move
	for _, move := range moves {
		if err := Obstacle(r.Snapshot, r.policy.Person, move); err != nil {
			move.Obstacle = err.Error()
			barred = append(barred, move)
		} else {
			move.Resumes = Resumes(r.Snapshot, move.Action)
			free = append(free, move)
		}
	}
	return append(free, barred...)
}

// Resumes reports whether an accepted move lifts a run's pause. One that only
// money or a resolution can lift outlasts an approval or a revision.
func Resumes(s *snapshot.Snapshot, action Verb) bool {
	if s.Problem != "" || s.State.Phase != state.PhasePaused {
		return false
	}
	reason, open := s.State.PausedReason, len(s.OpenEscalations())
	switch action {
	case MoveArm:
		return true
	case MoveResume:
		return reason != state.ReasonStaged
	case MoveDecline:
		return reason != state.ReasonBudget
	case MoveApprove, MoveRevise:
		return reason != state.ReasonBudget && open == 0
	case MoveResolve:
		return open == 1 && (reason == state.ReasonEscalation || reason == state.ReasonRoundCap)
	}
	return false
}
