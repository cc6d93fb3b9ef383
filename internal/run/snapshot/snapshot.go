// Package snapshot loads one run as it stands at one commit: its state, its
// documents with their findings, its acceptance chains, and what each decision
// is still worth. Nothing in a snapshot depends on a clock.
package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// The artifacts of a run, by path within its folder.
const (
	BriefFile        = "intent-brief.md"
	SpecFile         = "spec.md"
	PlanFile         = "plan.md"
	AcceptanceFile   = "acceptance.yaml"
	VerificationFile = "verification-report.md"
	ReleaseFile      = "release-plan.md"
	TasksDir         = "tasks/"
	ProbesDir        = "probes/"
	ImportDir        = "import/"
	ChainsDir        = "acceptance/"
	EvidenceDir      = "evidence/"
	JobsDir          = "jobs/"
)

// Snapshot is a run at one commit. Callers must not change it.
type Snapshot struct {
	Run   record.Run
	Files map[string]git.Entry // by path within the run's folder
	// Problem says why the record cannot be read. When it is set, nothing below is.
	Problem string

	State *state.State
	// Sweep is set if the place holds a sweep. State then has only its budget.
	Sweep     *state.Sweep
	RawLog    []byte
	Decisions []Decision
	Gates     []Gate // the profile's, in order
	// Code is the digest of everything outside the runs folder.
	Code string
	// Sealed holds the commands that G1 approved, or else the manifest's.
	Sealed Commands
	// Offered holds the manifest's.
	Offered Commands
	// Guarded is set when only signed decisions count.
	Guarded bool
	// Revert is the commit that took the run's code out of its base again, or nil.
	// It stays set until the run lands anew.
	Revert *git.Commit
	// TakenOff is set if the run landed, and its base was then reset to before that.
	TakenOff bool

	// The rest is set by [Loader.Load], and by [Loader.Skim] only for a run in motion.

	Checker lint.Checker
	Docs    *artifact.Run
	// Findings are keyed by the file whose author must mend them.
	Findings map[string][]agc.Finding
	Sources  acceptance.Sources
	// Units holds each task and [acceptance.RunUnit].
	Units map[string]*Unit

	pinned []string // the files that the criteria pin
}

// Commands are the repository's standing commands.
type Commands struct{ Test, Setup string }

// Decision is a line of the decision log.
type Decision struct {
	trust.Line
	// Doubt says why the line does not count. It is "" when it does.
	Doubt string
}

// Has reports whether the run has a file.
func (s *Snapshot) Has(name string) bool { return s.Files[name].ID != "" }

// Names lists the run's files that satisfy a test, sorted.
func (s *Snapshot) Names(match func(name string) bool) []string {
	var names []string
	for name := range s.Files {
		if match(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Matching lists the run's files that fit any pattern of the table of stages, sorted.
func (s *Snapshot) Matching(patterns ...string) []string {
	return s.Names(func(name string) bool { return state.Matches(name, patterns...) })
}

// Own narrows a pattern for every task's file to this task's own. It returns any
// other pattern as it is, and so does a nil unit.
func (u *Unit) Own(pattern string) string {
	switch {
	case u != nil && pattern == state.WorkItems:
		return u.ItemPath
	case u != nil && pattern == state.Reviews:
		return u.ReviewPath
	}
	return pattern
}

// Covering returns the tasks whose surface covers a path.
func (s *Snapshot) Covering(path string) []string {
	return slices.DeleteFunc(s.TaskIDs(), func(id string) bool { return !surface.Surface(s.Units[id].Item.Surface).Covers(path) })
}

// IsWorkItem reports whether a file of a run is a work item.
func IsWorkItem(name string) bool {
	return strings.HasPrefix(name, TasksDir) && strings.HasSuffix(name, ".yaml")
}

// IsReview reports whether a file of a run is a review report.
func IsReview(name string) bool { return artifact.KindOf(name) == artifact.KindReview }

// Blocking returns the blocking findings of the named files.
func (s *Snapshot) Blocking(names ...string) []agc.Finding {
	var found []agc.Finding
	for _, name := range names {
		for _, f := range s.Findings[name] {
			if f.Severity == agc.Blocking {
				found = append(found, f)
			}
		}
	}
	return found
}

// Native reports whether Stile staged the run, so that each of its decisions
// must be in the log.
func (s *Snapshot) Native() bool {
	return s.State.Owner != "" || len(s.Decisions) > 0 && s.Decisions[0].Action == trust.Stage
}

// Landed reports whether the run has been merged into its base. Anyone can
// write that it was, so that word counts only while every gate holds.
func (s *Snapshot) Landed() bool {
	last := s.Last(func(Decision) bool { return true })
	return s.Run.Landed || s.Revert == nil && !s.TakenOff && last != nil && last.Action == trust.Land && s.State.Phase == state.PhaseDone && s.Frontier() == nil
}

// Terminal reports whether only a person can move the run again.
func (s *Snapshot) Terminal() bool {
	return s.State.Phase == state.PhaseDone || s.State.Phase == state.PhaseClosed
}

// Last returns the latest decision that satisfies a test, or nil.
func (s *Snapshot) Last(match func(Decision) bool) *Decision {
	if i := s.lastIndex(match); i >= 0 {
		return &s.Decisions[i]
	}
	return nil
}

func (s *Snapshot) lastIndex(match func(Decision) bool) int {
	for i, d := range slices.Backward(s.Decisions) {
		if match(d) {
			return i
		}
	}
	return -1
}

// Resolution returns the decision that resolved an escalation, or nil. The
// doubt is set when the escalation says that it is resolved but cannot be believed.
func (s *Snapshot) Resolution(index int) (d *Decision, doubt string) {
	e := s.State.Escalations[index]
	if !e.Resolved {
		return nil, ""
	}
	d = s.Last(func(d Decision) bool { return d.Action == trust.Resolve && d.Index != nil && *d.Index == index })
	switch {
	case d != nil && d.Doubt != "":
		return nil, d.Doubt
	case d == nil && (e.Rule != "" || s.Native()):
		return nil, "it is not in the decision log"
	case d == nil && s.Guarded && !s.Run.Landed:
		return nil, "it is not signed"
	case d != nil && (d.By != e.ResolvedBy || d.Note != e.Resolution || d.Disposition != e.Disposition || d.Answer != e.Answer):
		return nil, "it is not the one in the decision log"
	}
	return d, ""
}

// Limits returns a budget with the limits that the decision log sets.
func (s *Snapshot) Limits() state.Budget {
	var limits state.Budget
	for i, d := range s.Decisions {
		if d.Doubt == "" && (d.Action == trust.Resume || d.Action == trust.Stage && i == 0) {
			limits.LimitUSD, limits.JobLimit = cmp.Or(d.LimitUSD, limits.LimitUSD), cmp.Or(d.JobLimit, limits.JobLimit)
		}
	}
	return limits
}

// LimitDoubt says why the budget limit cannot be believed, or returns "".
func (s *Snapshot) LimitDoubt() string {
	if !s.Guarded || !s.Native() {
		return ""
	}
	decided, budget := s.Limits(), s.State.Budget
	if decided.LimitUSD != nil && (budget.LimitUSD == nil || *budget.LimitUSD > *decided.LimitUSD) || budget.JobLimit > decided.JobLimit {
		return "no approver raised it"
	}
	return ""
}

// OpenEscalations returns the indexes of the escalations that await a person.
func (s *Snapshot) OpenEscalations() []int {
	var open []int
	for i, e := range s.State.Escalations {
		if _, doubt := s.Resolution(i); !e.Resolved || doubt != "" {
			open = append(open, i)
		}
	}
	return open
}

// Reserved reports whether a file of a run is Stile's own to write.
func Reserved(name string) bool {
	return slices.ContainsFunc([]string{record.StateFile, record.LogFile, ChainsDir, JobsDir},
		func(own string) bool { return record.Touches(name, strings.TrimSuffix(own, "/")) })
}

// Title returns what the run is about, in its brief's words, or else its slug.
func (s *Snapshot) Title() string {
	if s.Docs != nil && s.Docs.Brief != nil && s.Docs.Brief.Title != "" {
		return s.Docs.Brief.Title
	}
	return s.Run.Slug
}
