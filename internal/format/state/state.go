// Package state is a run's state.yaml and the grammar of the commits that
// change it. It reads leniently and writes by splicing, so that comments,
// unknown keys and layout survive.
//
// In every type here a zero field stands for a key that is absent or null.
package state

import (
	"maps"
	"math"
	"slices"
	"time"
)

// FileName is the state's name in a run's folder.
const FileName = "state.yaml"

// Limits on a state.
const (
	MaxSize  = 16 << 20 // bytes
	MaxTasks = 500
)

// State is where a run stands.
type State struct {
	Run          string
	Branch       string
	Phase        Phase
	Profile      Profile // Parse gives Full when the file names none
	PausedReason string  // a Reason constant, or a person's words
	Closure      *Closure
	Intake       Intake
	Base         Base
	Owner        string
	Code         string // digest of the run's code
	Budget       Budget
	Gates        map[GateID]Gate // an absent gate is undecided
	Tasks        []Task
	Escalations  []Escalation
}

// Closure says who closed a run, and why.
type Closure struct {
	As, By, At, Reason string
}

// Intake says where a run came from.
type Intake struct {
	Source, Ref, URL, ClientKey, StagedBy string
	// Authors wrote the branch that the run adopted, each as "NAME <EMAIL>".
	Authors []string
}

// Base is the branch that a run started from, and its commit then.
type Base struct {
	Ref, Commit string
}

// Budget is what a run may spend and what it has spent.
type Budget struct {
	LimitUSD *float64 // nil is no limit
	SpentUSD float64
	JobLimit int
	Ledger   []Entry
}

// Entry is one agent job in the ledger.
type Entry struct {
	At           string
	Role         Role
	Task         string
	Round        int
	Adapter      string
	Model        string
	Engine       string // the host and clone of the engine that dispatched it
	Job          string
	Cause        string // the fact that made the job worth paying for
	TokensIn     *int64
	TokensOut    *int64
	TokensCached int64
	CostUSD      *float64
	Estimated    bool // CostUSD was not reported by the agent
	Failed       bool // it ran and failed
	Refused      bool // it never started
	Attempts     int
	Session      string
	Outcome      Outcome
	Note         string
}

// Open reports whether the job has yet to be metered.
func (e Entry) Open() bool { return e.CostUSD == nil && !e.Failed }

// Gate is a person's decision on a packet.
type Gate struct {
	Approved bool
	By       string
	At       string
	Notes    string
	Burden   Burden
	Packet   string // digest of what was decided on; "" is unbound
}

// Declined reports whether a person said no.
func (g Gate) Declined() bool { return !g.Approved && g.By != "" }

// Decided reports whether the gate is approved or declined.
func (g Gate) Decided() bool { return g.Approved || g.By != "" }

// Task is the progress of one work item.
type Task struct {
	ID           string
	Status       TaskStatus
	ReviewRounds int
	Basis        string // digest of what the task was built against
}

// Built reports whether any work on the task has landed.
func (t Task) Built() bool {
	return t.ReviewRounds > 0 || t.Status == TaskInReview || t.Status.Complete()
}

// Escalation is a question for a person. It is addressed by its index.
type Escalation struct {
	At          string
	FromRole    string
	Reason      string
	Resolved    bool
	ResolvedBy  string
	ResolvedAt  string
	Resolution  string
	Disposition Disposition
	Answer      Answer

	// What raised it and what it is about, so that nothing parses Reason.
	Rule     string
	Role     Role
	Task     string
	Artifact string
	Job      string
	Finding  string
}

// Clone returns a copy that shares nothing with s. Its Gates is never nil.
func (s *State) Clone() *State {
	c := *s
	c.Closure = clonePointer(s.Closure)
	c.Budget.LimitUSD = clonePointer(s.Budget.LimitUSD)
	c.Budget.Ledger = slices.Clone(s.Budget.Ledger)
	for i := range c.Budget.Ledger {
		e := &c.Budget.Ledger[i]
		e.TokensIn, e.TokensOut, e.CostUSD = clonePointer(e.TokensIn), clonePointer(e.TokensOut), clonePointer(e.CostUSD)
	}
	c.Gates = make(map[GateID]Gate, len(s.Gates))
	maps.Copy(c.Gates, s.Gates)
	c.Tasks = slices.Clone(s.Tasks)
	c.Escalations = slices.Clone(s.Escalations)
	return &c
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// Frontier returns the profile's first gate that is not approved, or "" when
// all are.
func (s *State) Frontier() GateID {
	for _, id := range s.Profile.Gates() {
		if !s.Gates[id].Approved {
			return id
		}
	}
	return ""
}

// ResumePhase returns the phase in which a paused or closed run carries on.
func (s *State) ResumePhase() Phase {
	if frontier := s.Frontier(); frontier != "" {
		return frontier.Phase()
	}
	return PhaseDone
}

// Staged reports whether the run waits to be armed.
func (s *State) Staged() bool { return s.Phase == PhasePaused && s.PausedReason == ReasonStaged }

// Task returns the task with that id, to read or change in place, or nil.
func (s *State) Task(id string) *Task {
	for i := range s.Tasks {
		if s.Tasks[i].ID == id {
			return &s.Tasks[i]
		}
	}
	return nil
}

// OpenEscalations returns the indexes of the escalations not yet resolved.
func (s *State) OpenEscalations() []int {
	var open []int
	for i := range s.Escalations {
		if !s.Escalations[i].Resolved {
			open = append(open, i)
		}
	}
	return open
}

// LedgerSum returns the ledger's costs, rounded to cents: the right value of
// Budget.SpentUSD.
func (s *State) LedgerSum() float64 {
	var sum float64
	for i := range s.Budget.Ledger {
		if cost := s.Budget.Ledger[i].CostUSD; cost != nil {
			sum += *cost
		}
	}
	return math.Round(sum*100) / 100
}

// Timestamp writes a time as the record does: UTC, with milliseconds.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
