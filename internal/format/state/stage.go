package state

import (
	"cmp"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// Stage is one step of a run: the roles that work in it, and the gate that ends it.
type Stage struct {
	Phase    Phase
	Gate     GateID
	Subject  string // what the gate decides, as in "the spec"
	Profiles []Profile
	// Parts are in the order of their work. With none, a person writes the packet.
	Parts []Part
	// Packet lists the files that the gate binds. It cannot be approved without
	// those of them that a part owes, or that Needs lists.
	Packet, Needs []string
}

// Part is what a role does. Its files are patterns within the run's folder.
type Part struct {
	Role    Role
	Purpose string // one terse line, for its brief
	Owes    string
	// Reads come first in its brief, and ReadsWithNote join them when it has a
	// person's note to answer.
	Reads, ReadsWithNote []string
	Writes               []string // beside what it owes
	// EstimateUSD is the cost that is expected of a job until one has been seen.
	EstimateUSD float64
}

// The files of which a run has one for each task.
const (
	WorkItems = "tasks/**/*.yaml"
	Reviews   = "review-[0-9]*.md"
)

// stages lists every stage, in the order in which a run goes through them. A
// stage whose one role writes a document needs a row here, a role text and a
// template. Building and reviewing have rules of their own, in package next.
var stages = []Stage{
	{
		Phase: PhaseSpec, Gate: G0, Subject: "the spec", Profiles: []Profile{Standard, Full},
		Packet: []string{"intent-brief.md", "spec.md"},
		Parts: []Part{{
			Role: Analyst, Purpose: "turn intent brief into spec with testable criteria", EstimateUSD: 0.5,
			Owes: "spec.md", Reads: []string{"intent-brief.md", "spec.md"},
		}},
	},
	{
		Phase: PhasePlan, Gate: G1, Subject: "the brief and its checks", Profiles: []Profile{Patch},
		Packet: []string{"intent-brief.md", "plan.md", "acceptance.yaml", WorkItems}, Needs: []string{"intent-brief.md", WorkItems},
	},
	{
		Phase: PhasePlan, Gate: G1, Subject: "the plan and its checks", Profiles: []Profile{Standard, Full},
		Packet: []string{"plan.md", "acceptance.yaml", WorkItems}, Needs: []string{WorkItems},
		Parts: []Part{{
			Role: Architect, Purpose: "turn spec into plan, work items and acceptance checks", EstimateUSD: 1,
			Owes: "plan.md", Writes: []string{WorkItems, "acceptance.yaml"},
			Reads:         []string{"intent-brief.md", "spec.md", "import/**", "acceptance.yaml", "plan.md", WorkItems},
			ReadsWithNote: []string{Reviews, "verification-report.md"},
		}},
	},
	{
		Phase: PhaseImplement, Gate: G2, Subject: "the change", Profiles: []Profile{Patch},
		Packet: []string{Reviews, "verification-report.md"}, Parts: []Part{implementer, reviewer},
	},
	{
		Phase: PhaseImplement, Gate: G2, Subject: "the change", Profiles: []Profile{Standard, Full},
		Packet: []string{Reviews, "verification-report.md"},
		Parts: []Part{implementer, reviewer, {
			Role: Verifier, Purpose: "run whole change against every criterion, report evidence", EstimateUSD: 0.5,
			Owes: "verification-report.md", Reads: []string{"spec.md", "plan.md", "verification-report.md"}, Writes: []string{"probes/**"},
		}},
	},
	{
		Phase: PhaseRelease, Gate: G3, Subject: "the release plan", Profiles: []Profile{Full},
		Packet: []string{"release-plan.md"},
		Parts: []Part{{
			Role: Ops, Purpose: "plan release and rollback, deploy nothing", EstimateUSD: 0.25,
			Owes: "release-plan.md", Reads: []string{"spec.md", "plan.md", "verification-report.md"},
		}},
	},
}

var (
	implementer = Part{
		Role: Implementer, Purpose: "build one task until every contract check passes", EstimateUSD: 1,
		Owes: WorkItems, Reads: []string{"spec.md", "plan.md", WorkItems, Reviews}, ReadsWithNote: []string{"verification-report.md"},
	}
	reviewer = Part{
		Role: Reviewer, Purpose: "judge one task's diff against acceptance contract", EstimateUSD: 0.5,
		Owes: Reviews, Reads: []string{"spec.md", "plan.md", WorkItems, Reviews}, Writes: []string{"probes/**"},
	}
)

// sweepParts are the roles that work outside any run, and so have no gate.
var sweepParts = []Part{
	{Role: Historian, Purpose: "find and mend drift between documentation and code", EstimateUSD: 0.25, Owes: "docs-delta.md", Reads: []string{SweepFile}},
	{Role: Integrator, Purpose: "probe repository, propose guardrails and configuration", EstimateUSD: 1, Owes: "integration-profile.md", Reads: []string{SweepFile}},
}

// Stages returns the profile's stages in order. Callers must not change them.
func (p Profile) Stages() []Stage { return stagesByProfile()[cmp.Or(p, Full)] }

var stagesByProfile = sync.OnceValue(func() map[Profile][]Stage {
	byProfile := map[Profile][]Stage{}
	for _, stage := range stages {
		for _, p := range stage.Profiles {
			byProfile[p] = append(byProfile[p], stage)
		}
	}
	return byProfile
})

// Stage returns the stage that a gate ends. For a gate that the profile lacks it
// is that of the full profile, which has them all; for any other id it is zero.
func (p Profile) Stage(id GateID) Stage {
	for _, stage := range p.Stages() {
		if stage.Gate == id {
			return stage
		}
	}
	if p == Full {
		return Stage{}
	}
	return Full.Stage(id)
}

// Parts returns what every role does.
func Parts() []Part {
	var parts []Part
	for _, stage := range Full.Stages() {
		parts = append(parts, stage.Parts...)
	}
	return append(parts, sweepParts...)
}

// Part returns what the role does. It is zero for an unknown role.
func (r Role) Part() Part {
	for _, part := range Parts() {
		if part.Role == r {
			return part
		}
	}
	return Part{}
}

// Stage returns the stage in which the role works. It is zero for the role of a sweep.
func (r Role) Stage() Stage {
	for _, stage := range Full.Stages() {
		if stage.Has(r) {
			return stage
		}
	}
	return Stage{}
}

// Has reports whether a role works in the stage.
func (s Stage) Has(role Role) bool {
	return slices.ContainsFunc(s.Parts, func(part Part) bool { return part.Role == role })
}

// Documents lists the Markdown files that a role owes once for a whole run or sweep.
var Documents = sync.OnceValue(func() []string {
	var names []string
	for _, part := range Parts() {
		if part.Owes != WorkItems && part.Owes != Reviews {
			names = append(names, part.Owes)
		}
	}
	return names
})

// Matches reports whether a file of a run's folder fits one of the table's patterns.
func Matches(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}
