package state

import "slices"

// Phase is where a run stands.
type Phase string

// The phases. Done and closed are terminal.
const (
	PhaseSpec      Phase = "spec"
	PhasePlan      Phase = "plan"
	PhaseImplement Phase = "implement"
	PhaseIntegrate Phase = "integrate"
	PhaseRelease   Phase = "release"
	PhaseDone      Phase = "done"
	PhasePaused    Phase = "paused"
	PhaseClosed    Phase = "closed"
)

// Phases returns every phase.
func Phases() []Phase { return append(Full.Phases(), PhasePaused, PhaseClosed) }

// ParsePhase reads a phase.
func ParsePhase(s string) (Phase, error) { return parseWord("phase", s, Phases()) }

// Terminal reports whether only a person can move the run on.
func (p Phase) Terminal() bool { return p == PhaseDone || p == PhaseClosed }

// Before reports whether one working phase comes before another. Integrate
// counts as implement, and paused and closed have no place in the order.
func (p Phase) Before(other Phase) bool {
	phases := Full.Phases()
	rank := func(p Phase) int {
		if p == PhaseIntegrate {
			p = PhaseImplement
		}
		return slices.Index(phases, p)
	}
	return rank(p) >= 0 && rank(p) < rank(other)
}

// Profile is how much process a run gets.
type Profile string

// The profiles.
const (
	Patch    Profile = "patch"
	Standard Profile = "standard"
	Full     Profile = "full"
)

// Profiles returns the profiles, lightest first.
func Profiles() []Profile { return []Profile{Patch, Standard, Full} }

// ParseProfile reads a profile.
func ParseProfile(s string) (Profile, error) { return parseWord("profile", s, Profiles()) }

// Lighter reports whether the profile has less process than another.
func (p Profile) Lighter(than Profile) bool {
	return slices.Index(Profiles(), p) < slices.Index(Profiles(), than)
}

// Gates returns the profile's gates in order.
func (p Profile) Gates() []GateID {
	var gates []GateID
	for _, stage := range p.Stages() {
		gates = append(gates, stage.Gate)
	}
	return gates
}

// Phases returns the profile's phases in order, ending in done. Paused and
// closed, which every profile has, are left out.
func (p Profile) Phases() []Phase {
	var phases []Phase
	for _, stage := range p.Stages() {
		phases = append(phases, stage.Phase)
		if stage.Phase == PhaseImplement {
			phases = append(phases, PhaseIntegrate)
		}
	}
	return append(phases, PhaseDone)
}

// GateID names a gate: G and a digit. [GateID.Before] gives their order.
type GateID string

// The gates.
const (
	G0 GateID = "G0" // the spec
	G1 GateID = "G1" // the plan
	G2 GateID = "G2" // the change
	G3 GateID = "G3" // the release
)

// ParseGate reads a gate's id.
func ParseGate(s string) (GateID, error) { return parseWord("gate", s, Full.Gates()) }

// Phase returns the first phase in which the gate is decided. G2 is also
// decided in integrate.
func (g GateID) Phase() Phase { return Full.Stage(g).Phase }

// Before reports whether the gate is decided before another.
func (g GateID) Before(other GateID) bool { return g.Phase().Before(other.Phase()) }
