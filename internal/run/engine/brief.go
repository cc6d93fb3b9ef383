package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/terse"
)

// briefInput gathers what every brief of a job has, the smallest too.
func briefInput(s *snapshot.Snapshot, la *launch) brief.Input {
	return brief.Input{
		Role: la.Role, Artifact: s.Run.Path(la.Artifact),
		Label: la.route.Label, Directive: la.route.Register.Directive(), MaxTokens: la.route.Register.MaxTokens,
	}
}

// compose writes a job's whole brief.
func (e *Engine) compose(ctx context.Context, s *snapshot.Snapshot, la *launch) (brief.Brief, error) {
	in := briefInput(s, la)
	in.Run, in.RunDir, in.Profile, in.Task, in.Round = s.Run.Slug, s.Run.Dir, s.State.Profile, la.Task, la.Round
	in.Inputs, in.Scope = inputs(s, la), scopeText(s, la.Role, la.Task)
	in.Amend, in.Continue, in.Merge = la.Task == "" && s.Has(la.Artifact), la.After != "", la.Conflicts
	in.Findings = la.Findings
	for _, note := range la.Notes {
		in.Notes = append(in.Notes, brief.Note(note))
	}
	if kind := artifact.KindOf(la.Artifact); la.Role != state.Implementer {
		in.Templates = append(in.Templates, s.Checker.Templates.Get(string(kind)))
	}
	if la.Role == state.Architect {
		in.Templates = append(in.Templates, s.Checker.Templates.Get(template.WorkItem))
	}
	addContract(&in, s)
	e.addEarlierJobs(&in, s)
	if err := errors.Join(e.addDiff(ctx, &in, s), e.addCustom(ctx, &in, s)); err != nil {
		return brief.Brief{}, err
	}
	if e.sweep != nil {
		e.sweep.describe(&in)
	}
	return brief.Build(in), nil
}

// findingsFor returns what a job is to mend. A bounced review, or work that holds
// a secret, is not on the branch, so its faults are in its job's note.
func (e *Engine) findingsFor(s *snapshot.Snapshot, la *launch) []agc.Finding {
	if la.After == "" {
		return la.Findings
	}
	noted := slices.DeleteFunc(e.loader.Load().Note(s, la.After).Findings, func(f agc.Finding) bool { return !f.Blocks() })
	return slices.Concat(la.Findings, noted)
}

// addContract adds the contract that the job is held to, and how the work stands against it.
func addContract(in *brief.Input, s *snapshot.Snapshot) {
	unit := unitOf(s, in.Role, in.Task)
	if unit == nil || unit.Contract == nil {
		return
	}
	in.Contract, in.ContractPath = unit.Contract, s.Run.Path(acceptance.ContractPath(unit.Name, unit.Contract.Revision))
	if in.Role == state.Implementer {
		for _, command := range unit.Commands {
			in.Checks = append(in.Checks, command.Run)
		}
		if len(in.Notes) > 0 {
			in.Results = failuresOfWhole(s)
		}
		return
	}
	if report := unit.Report(); report != nil {
		in.Results = report.Text()
	}
	in.Open = unit.Chain.ForJudge(unit.Contract)
}

// addEarlierJobs adds what the jobs before this one left: changes that were not
// taken, the reason for a setback, and what other roles called open.
func (e *Engine) addEarlierJobs(in *brief.Input, s *snapshot.Snapshot) {
	loader := e.loader.Load()
	if last := lastJob(s, in.Role, in.Task); last != nil {
		if left := loader.Note(s, last.Job).LeftOut; last.Outcome == state.OutcomeConflict {
			in.Conflicts = left
		} else {
			in.LeftOut = left
		}
		switch last.Outcome {
		case state.OutcomeLanded, state.OutcomeUnchanged, state.OutcomeBounced, state.OutcomeChecksFailed: // findings say what is wrong
		default:
			if last.Role == in.Role && !last.Refused {
				in.Setback = strings.TrimSuffix(string(last.Outcome)+": "+last.Note, ": ")
			}
		}
	}
	heard := map[string]bool{}
	for _, entry := range slices.Backward(s.State.Budget.Ledger) {
		who := strings.TrimSpace(string(entry.Role) + " " + entry.Task)
		elsewhere := entry.Task != "" && (in.Task != "" && entry.Task != in.Task || s.Units[entry.Task] == nil)
		if entry.Job == "" || entry.Role == in.Role || elsewhere || heard[who] {
			continue
		}
		text := loader.Note(s, entry.Job).Return
		open := brief.ParseReturn(text).LeftOpen()
		if open != "" {
			in.Handed = append(in.Handed, brief.Note{From: who, Text: open})
		}
		// Mending a report's form closes nothing that was left open before.
		heard[who] = open != "" || text != "" && !next.Bounces(entry.Cause)
	}
	slices.Reverse(in.Handed)
}

// addDiff tells a role that comes after the builders where to find their work.
// That leaves out the record, and the pinned tests of any task but a reviewer's own.
func (e *Engine) addDiff(ctx context.Context, in *brief.Input, s *snapshot.Snapshot) error {
	if in.Role == state.Implementer || !state.PhasePlan.Before(in.Role.Stage().Phase) {
		return nil
	}
	base, changes, err := e.loader.Load().Changes(ctx, s)
	if err != nil {
		return err
	}
	changed, pinned := paths(changes), s.Sources.File.Pinned()
	foreign := func(path string) bool { return slices.Contains(pinned, path) }
	if in.Role == state.Reviewer {
		unit := s.Units[in.Task]
		for _, criterion := range unit.Contract.Criteria {
			own := s.Sources.File.PinnedBy(criterion.ID)
			pinned = slices.DeleteFunc(pinned, func(path string) bool { return slices.Contains(own, path) })
		}
		in.LastJudged, in.DiffPaths = unit.Chain.LastJudged(), judged(s, unit, slices.DeleteFunc(slices.Clone(changed), foreign))
	}
	in.DiffBase, in.DiffExcludes = base, []string{e.store().Layout.RunsDir}
	for _, path := range changed {
		if foreign(path) && (in.DiffPaths == nil || surface.Surface(in.DiffPaths).Covers(path)) {
			in.DiffExcludes = append(in.DiffExcludes, path)
		}
	}
	return nil
}

// addCustom adds the repository's own instructions for the role. They come from
// the run's base, so that no job can write them for the next.
func (e *Engine) addCustom(ctx context.Context, in *brief.Input, s *snapshot.Snapshot) error {
	const limit = 64 << 10
	store := e.store()
	file := store.Manifest.Roles[in.Role].Instructions
	if file == "" {
		return nil
	}
	base, err := store.BaseTip(ctx, s.State.Base)
	if err != nil {
		return err
	}
	key := fmt.Sprintf("roles.%s.instructions names %s", in.Role, file)
	raw, err := store.Repo.ReadFile(base, file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.Usagef("%s, which is not committed on %s", key, cmp.Or(s.State.Base.Ref, store.Default.Name))
	case err == nil && len(raw) > limit:
		return fault.Usagef("%s, which is above the limit of %d KiB", key, limit>>10)
	case err == nil:
		raw, _, err = textfile.Decode(raw)
	}
	if err != nil {
		return fault.Usagef("%s: %w", key, err)
	}
	in.Custom = strings.TrimSpace(string(raw))
	return nil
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
