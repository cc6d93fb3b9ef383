package decision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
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
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Draft describes a new run. It needs an Intent or a Brief; the rest has defaults.
type Draft struct {
	Intent string // a line or a paragraph, which becomes the brief
	Brief  []byte // an intent-brief.md
	// BriefPath is where Brief came from, for its findings to name.
	BriefPath string

	Slug    string        // made from the title
	Profile state.Profile // the brief's, else patch
	Base    string        // the branch that is checked out
	Checks  []string      // commands that the change must make pass
	Surface []string      // the whole repository
	Pins    []string      // files of the base that no builder may change
	// Within is the person's folder, as git's prefix: "" at the top, else ending in a slash.
	Within string
	// BudgetUSD and BudgetJobs are the manifest's if they are not set.
	BudgetUSD  *float64
	BudgetJobs int
	// Key makes staging safe to repeat: a run with the same key is not made again.
	Key string

	// Files are more files for the run's folder, such as a finished spec.
	Files map[string][]byte
	// Source and Ref say where the request came from.
	Source, Ref string

	// Quote is an issue that the run is for, and From a branch whose work it adopts.
	// With either, Intent may be empty.
	Quote *Quote
	From  string

	quotedTitle string // stands in for the first line of an Intent that was left empty
	adopted     adoption
}

func (in *Draft) title() string { return titleOf(cmp.Or(in.quotedTitle, in.Intent)) }

// Staged is a run that has been staged.
type Staged struct {
	*snapshot.Snapshot
	// Existed is set when the same request had been staged before.
	Existed bool
	// Warnings are what the person should know, as sentences.
	Warnings []string
}

// Stage makes a run's branch, with its brief and its state, and starts nothing.
func (d *Desk) Stage(ctx context.Context, in Draft) (Staged, error) {
	base, warnings, err := d.origin(ctx, &in)
	if err != nil {
		return Staged{}, err
	}
	if err := d.maskDraft(ctx, &in, base.Commit); err != nil {
		return Staged{}, err
	}
	files, err := d.compose(ctx, &in, base)
	if err != nil {
		return Staged{}, err
	}
	for {
		if s, err := d.existing(ctx, in, files); s != nil || err != nil {
			return Staged{Snapshot: s, Existed: true}, err
		}
		run, err := d.create(ctx, in, base, files)
		if errors.Is(err, record.ErrMoved) {
			continue
		} else if err != nil {
			return Staged{}, err
		}
		s, err := d.loader.Load(ctx, run)
		return Staged{Snapshot: s, Warnings: warnings}, err
	}
}

// Templates returns the contracts that a run staged on ref would be held to.
func (d *Desk) Templates(ctx context.Context, ref string) (template.Set, error) {
	base, _, err := d.base(ctx, ref)
	if err != nil {
		return template.Set{}, err
	}
	return d.store.Templates(base.Commit)
}

// compose fills in the draft's defaults and returns the run's first files.
func (d *Desk) compose(ctx context.Context, in *Draft, base state.Base) (map[string][]byte, error) {
	in.Surface = slices.Clone(in.Surface)
	for i, entry := range in.Surface {
		in.Surface[i] = d.fromTop(entry, in.Within, base)
	}
	if err := cmp.Or(in.validate(), d.validJobLimit(in.BudgetJobs)); err != nil {
		return nil, err
	}
	checker, _, err := d.loader.Checker(ctx, base)
	if err != nil {
		return nil, err
	}
	if in.Brief == nil {
		in.Brief = briefOf(*in, checker)
	}
	in.Brief, _ = checker.Fix(snapshot.BriefFile, plainText(in.Brief))
	faults := slices.DeleteFunc(checker.File(snapshot.BriefFile, in.Brief), func(f agc.Finding) bool { return !f.Blocks() })
	name := cmp.Or(in.BriefPath, snapshot.BriefFile)
	for i := range faults {
		faults[i].Location = name + strings.TrimPrefix(faults[i].Location, snapshot.BriefFile)
	}
	if err := malformed(name, in.Brief, faults); err != nil {
		return nil, err
	}
	brief := artifact.ParseBrief(in.Brief)
	title := cmp.Or(in.title(), brief.Title, in.Slug)
	if in.Profile == "" {
		if in.Profile, err = state.ParseProfile(cmp.Or(brief.Profile, string(state.Patch))); err != nil {
			return nil, err
		}
	}
	if in.Profile != state.Patch && in.Intent == "" && len(in.Checks)+len(in.Surface) > 0 {
		return nil, fault.Usagef("in a %s run the architect writes the checks and surfaces; ask for yours under Constraints in the brief", in.Profile)
	}
	if in.Slug == "" {
		in.Slug = slugOf(cmp.Or(title, titleOf(brief.Body("Problem"))))
	}
	if err := state.ValidSlug(in.Slug); err != nil {
		return nil, err
	}
	// Such a name reads as a number in YAML, and as an index on a command line.
	if strings.Trim(in.Slug, "0123456789") == "" {
		return nil, fault.Usagef("the slug %s is all digits; give it a letter, as in issue-%[1]s", in.Slug)
	}
	pins, err := d.pins(*in, base)
	if err := cmp.Or(err, in.adopted.keeps(pins)); err != nil {
		return nil, err
	}
	files := map[string][]byte{snapshot.BriefFile: in.Brief}
	if in.Profile == state.Patch {
		files[itemFile(in.Slug)] = workItemOf(*in, cmp.Or(title, in.Slug), checker)
		files[snapshot.AcceptanceFile] = acceptance.PatchFile(in.Checks, pins...)
	}
	maps.Copy(files, in.Files)
	return files, nil
}

func (in *Draft) validate() error {
	in.Intent = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(in.Intent))
	switch {
	case in.Intent == "" && in.Brief == nil:
		return fault.Usagef(`say what the change is for, as in: stile new "fix the off-by-one in Paginate"; or give --brief`)
	case in.Intent != "" && in.Brief != nil:
		return fault.Usagef("give an intent or --brief, not both")
	case slices.ContainsFunc(in.Checks, func(check string) bool { return strings.TrimSpace(check) == "" }):
		return fault.Usagef("--check needs a command")
	}
	for _, entry := range in.Surface {
		if err := surface.Valid(entry); err != nil {
			return fault.Usagef("--surface: %w", err)
		}
	}
	if in.BudgetUSD != nil {
		return validBudget(*in.BudgetUSD)
	}
	return nil
}

// existing returns the run that an earlier staging of the same request made, or
// nil. Any other use of the slug is refused.
func (d *Desk) existing(ctx context.Context, in Draft, files map[string][]byte) (*snapshot.Snapshot, error) {
	if in.Key != "" {
		runs, err := d.store.List(ctx)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			raw, _ := d.store.Repo.ReadFile(run.Commit, run.Path(record.StateFile))
			if st, err := state.Parse(raw); err == nil && st.Intake.ClientKey == in.Key {
				return d.loader.Load(ctx, run)
			}
		}
	}
	run, taken, err := d.store.Locate(ctx, in.Slug)
	if err != nil || !taken {
		return nil, err
	}
	if s, err := d.loader.Load(ctx, run); err == nil && s.Problem == "" && s.State.Staged() && in.Key == "" && s.State.Profile == in.Profile {
		stored, err := d.loader.Read(s, slices.Collect(maps.Keys(files))...)
		if err == nil && maps.EqualFunc(stored, files, slices.Equal) {
			return s, nil
		}
	}
	return nil, fault.Refusedf(`the slug %s is taken; choose another with --slug, or see that run with "stile show %[1]s"`, in.Slug)
}

func (d *Desk) create(ctx context.Context, in Draft, base state.Base, files map[string][]byte) (record.Run, error) {
	run, m := d.store.At(in.Slug, base.Commit), d.store.Manifest
	if err := cmp.Or(d.checkFolder(run, base), CheckBranch(ctx, d.store, in.Slug)); err != nil {
		return run, err
	}
	st := state.State{
		Run: run.Slug, Branch: run.Branch, Phase: state.PhasePaused, PausedReason: state.ReasonStaged, Profile: in.Profile,
		Intake: state.Intake{Source: cmp.Or(in.Source, "cli"), Ref: in.Ref, ClientKey: in.Key, StagedBy: d.Person.Name},
		Base:   base, Owner: cmp.Or(d.Person.Email, d.Person.Name),
		Budget: state.Budget{LimitUSD: cmp.Or(in.BudgetUSD, &m.BudgetUSD)},
	}
	if m.Billing == manifest.Subscription {
		st.Budget.JobLimit = cmp.Or(in.BudgetJobs, m.BudgetJobs)
	}
	line := d.newLine(trust.Stage, base.Commit, 0)
	line.Profile, line.LimitUSD, line.JobLimit = string(in.Profile), st.Budget.LimitUSD, st.Budget.JobLimit
	subject := state.Subject{Slug: run.Slug, Verb: state.VerbStaged, By: d.Person.Name, ClientKey: in.Key}
	change := record.Change{Message: subject.String(), Author: d.Person, Sign: d.signCommits}
	in.takeIn(&st, &change)
	for name, content := range files {
		change.Put(run.Path(name), content)
	}
	raw, err := state.New(st)
	if err != nil {
		return run, fmt.Errorf("write %s: %w", record.StateFile, err)
	}
	log, err := trust.Append(nil, run.Slug, line, d.signer)
	if err != nil {
		return run, err
	}
	change.Put(run.Path(record.StateFile), raw)
	change.Put(run.Path(record.LogFile), log)
	return d.store.Write(ctx, run, change)
}
