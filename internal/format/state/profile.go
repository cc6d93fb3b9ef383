package state

import "slices"

// Phase is a stage of a run.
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
	switch p {
	case Patch:
		return []GateID{G1, G2}
	case Standard:
		return []GateID{G0, G1, G2}
	default:
		return []GateID{G0, G1, G2, G3}
	}
}

// Phases returns the profile's phases in order, ending in done. Paused and
// closed, which every profile has, are left out.
func (p Profile) Phases() []Phase {
	switch p {
	case Patch:
		return []Phase{PhasePlan, PhaseImplement, PhaseIntegrate, PhaseDone}
	case Standard:
		return []Phase{PhaseSpec, PhasePlan, PhaseImplement, PhaseIntegrate, PhaseDone}
	default:
		return []Phase{PhaseSpec, PhasePlan, PhaseImplement, PhaseIntegrate, PhaseRelease, PhaseDone}
	}
}

// PhaseAfter returns the phase that approving a gate leads to.
func (p Profile) PhaseAfter(gate GateID) Phase {
	gates := p.Gates()
	if i := slices.IndexFunc(gates, func(g GateID) bool { return g > gate }); i >= 0 {
		return gates[i].Phase()
	}
	return PhaseDone
}

// GateID names a gate. Ids sort in the order in which gates are decided.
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
func (g GateID) Phase() Phase {
	switch g {
	case G0:
		return PhaseSpec
	case G1:
		return PhasePlan
	case G2:
		return PhaseImplement
	case G3:
		return PhaseRelease
	default:
		return ""
	}
}
