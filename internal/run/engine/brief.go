package engine

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/terse"
)

// compose writes what a job's agent is told.
func (e *Engine) compose(ctx context.Context, s *snapshot.Snapshot, la *launch) (brief.Brief, error) {
	loader := e.loader.Load()
	in := brief.Input{
		Role: la.Role, Run: s.Run.Slug, RunDir: s.Run.Dir, Profile: s.State.Profile, Task: la.Task, Round: la.Round,
		Artifact: s.Run.Path(la.Artifact), Inputs: inputs(s, la), Scope: scopeText(s, la.Role, la.Task),
		Label: la.route.Label, Directive: la.route.Register.Directive(), MaxTokens: la.route.Register.MaxTokens,
		Amend: la.Task == "" && s.Has(la.Artifact), Continue: la.After != "", Merge: la.Conflicts,
	}
	if la.Role == state.Reviewer && la.After != "" {
		la.Findings = slices.DeleteFunc(loader.Note(s, la.After).Findings, func(f agc.Finding) bool { return !f.Blocks() })
	}
	in.Findings = la.Findings
	for _, note := range la.Notes {
		in.Notes = append(in.Notes, brief.Note(note))
	}
	if last := lastJob(s, la.Role, la.Task); last != nil {
		if left := loader.Note(s, last.Job).LeftOut; last.Outcome == state.OutcomeConflict {
			in.Conflicts = left
		} else {
			in.LeftOut = left
		}
	}
	if kind := artifact.KindOf(la.Artifact); la.Role != state.Implementer {
		in.Templates = append(in.Templates, s.Checker.Templates.Get(string(kind)))
	}
	if la.Role == state.Architect {
		in.Templates = append(in.Templates, s.Checker.Templates.Get(template.WorkItem))
	}
	unit := unitOf(s, la.Role, la.Task)
	if unit != nil && unit.Contract != nil {
		in.Contract, in.ContractPath = unit.Contract, s.Run.Path(acceptance.ContractPath(unit.Name, unit.Contract.Revision))
		if la.Role == state.Implementer {
			for _, command := range unit.Commands {
				in.Checks = append(in.Checks, command.Run)
			}
			if len(la.Notes) > 0 {
				in.Results = failuresOfWhole(s)
			}
		} else if report := unit.Report(); report != nil {
			in.Results = report.Text()
		}
	}
	if la.Role != state.Implementer && state.PhasePlan.Before(la.Role.Stage().Phase) {
		base, changes, err := loader.Changes(ctx, s)
		if err != nil {
			return brief.Brief{}, err
		}
		if in.DiffBase = base; la.Role == state.Reviewer {
			in.LastJudged, in.DiffPaths = unit.Chain.LastJudged(), judged(s, unit, paths(changes))
		}
	}
	if e.sweep != nil {
		e.sweep.describe(&in)
	}
	return brief.Build(in), nil
}

// failuresOfWhole returns the last results on the whole change, if they failed. A
// task's own checks may pass while it breaks another's criterion.
func failuresOfWhole(s *snapshot.Snapshot) string {
	if done := s.Units[acceptance.RunUnit].Chain.LastDone(); done != nil && !done.Passed() {
		return "Whole change, all tasks merged, as last checked:\n" + done.Text()
	}
	return ""
}

// judged returns the changed paths that a task's reviewer answers for: its
// own, and those of no task. A long list gives way to the surface itself.
func judged(s *snapshot.Snapshot, unit *snapshot.Unit, changed []string) []string {
	const longest = 60
	mine := surface.Surface(unit.Item.Surface)
	own := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !mine.Covers(path) })
	strays := slices.DeleteFunc(changed, func(path string) bool { return len(s.Covering(path)) > 0 })
	if len(own) > longest || len(own) == 0 {
		own = slices.Clone(mine)
	}
	return append(own, strays[:min(len(strays), longest)]...)
}

// inputs lists the run's files that a role should read first. Where there is no
// spec, the brief stands for it.
func inputs(s *snapshot.Snapshot, la *launch) []string {
	part := la.Role.Part()
	patterns := part.Reads
	if !s.Has(snapshot.SpecFile) && !slices.Contains(patterns, snapshot.BriefFile) {
		patterns = append([]string{snapshot.BriefFile}, patterns...)
	}
	if len(la.Notes) > 0 {
		patterns = slices.Concat(patterns, part.ReadsWithNote)
	}
	var found []string
	for _, pattern := range patterns {
		names := []string{s.Units[la.Task].Own(pattern)}
		if names[0] == pattern {
			names = s.Matching(pattern)
		}
		for _, name := range names {
			if s.Has(name) {
				found = append(found, s.Run.Path(name))
			}
		}
	}
	return found
}

// lastJob returns the latest finished job whose leavings a new one should know
// of: any job on the same task, or else the role's own.
func lastJob(s *snapshot.Snapshot, role state.Role, task string) *state.Entry {
	for i, entry := range slices.Backward(s.State.Budget.Ledger) {
		if entry.Job != "" && entry.Task == task && (task != "" || entry.Role == role) {
			return &s.State.Budget.Ledger[i]
		}
	}
	return nil
}

func validate(register manifest.Resolution, kind terse.Kind, text string) manifest.Validation {
	return manifest.ValidateEmission(register, manifest.SurfaceAgent, kind, text)
}

// putNote adds a job's note to a change. A sweep keeps none.
func putNote(change *record.Change, s *snapshot.Snapshot, note snapshot.JobNote) error {
	if s.Sweep != nil {
		return nil
	}
	data, err := json.MarshalIndent(note, "", "  ")
	change.Put(s.Run.Path(snapshot.NotePath(note.Job)), append(data, '\n'))
	return err
}

// missingSections names the required sections that findings report as absent.
func missingSections(findings []agc.Finding) []string {
	var names []string
	for _, f := range findings {
		if f.Class == "missing-section" {
			names = append(names, agc.ParseLocation(f.Location).Anchor)
		}
	}
	return names
}

// classes returns the distinct classes of findings, in order.
func classes(findings []agc.Finding) []string {
	var list []string
	for _, f := range findings {
		if !slices.Contains(list, f.Class) {
			list = append(list, f.Class)
		}
	}
	return list
}
