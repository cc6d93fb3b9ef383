// Package proof decides whether a change's checks can be believed. An exit code
// is a claim made by code that the change could edit, so a check passes only if
// the tests that ran on the base still run and pass, and the base's own version
// of its tests and scripts passes on the new code too.
//
// It works on trees, which it runs in clean workspaces:
//
//	base     the code before the change
//	agreed   the base, and the files that the plan pins
//	head     the change
//	old      the change's code, with the agreed tests and scripts
//	without  the agreed code, with the change's tests and scripts
package proof

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/workspace"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
)

// Prover runs checks, and remembers their results by all that decides them.
type Prover struct {
	Store *record.Store
	Jobs  job.Service
	// Owner is the first part of each job's id: a run's slug.
	Owner string
	Setup string
	// Occasion is as long as this machine is taken to stay as it is. A failure
	// counts, for a change or against it, only if it was seen on this occasion.
	Occasion string
	// Progress, if set, is told what is about to run.
	Progress func(string)

	started []string // the ids of its jobs
}

// Change is a change and the checks that it is held to.
type Change struct {
	Base, Head string // commits
	Commands   []acceptance.Command
	// Reasons are the author's for changing tests. The trailers of the commits
	// between Base and Head count as well.
	Reasons []acceptance.Reason

	// Record is the folder of the run, which checks do not see, or "".
	Record string
	// Pins are the pinned files, and Probes the judges' files, as the run has them.
	Pins, Probes []git.Entry
	// Partial says that other tasks are yet to be built, so their pinned tests may fail.
	Partial bool
	// Whole asks whether any test notices the change.
	Whole bool
}

// comparison is the work on one change.
type comparison struct {
	*Prover
	Change
	repo               *git.Repo
	base, agreed, head tree
	copies             string // a digest of the paths that a workspace copies
	edits              []edit // from agreed to head
	readTrailers       bool
}

func (p *Prover) begin(change Change) (*comparison, error) {
	c := &comparison{Prover: p, Change: change, repo: p.Store.Repo}
	var err error
	if c.copies, err = workspace.CopyStamp(c.repo, p.Store.Manifest.Copy); err != nil {
		return nil, err
	}
	var hide []git.Entry
	if c.Record != "" {
		hide = []git.Entry{{Path: c.Record}, {Path: p.Store.Layout.FoldingFile()}}
	}
	pins := slices.DeleteFunc(slices.Clone(c.Pins), c.inRecord)
	if c.base, err = c.edit(tree{c.Base, c.Base, ""}, "the base", hide); err != nil {
		return nil, err
	}
	if c.agreed, err = c.edit(c.base, "the base", pins); err != nil {
		return nil, err
	}
	c.head, err = c.edit(tree{c.Head, c.Head, ""}, "the change", append(hide, pins...))
	return c, err
}

// Compare runs the checks on a change and holds each against the base. The
// output in its results is whole, for the caller to bound.
func (p *Prover) Compare(ctx context.Context, change Change) (acceptance.Report, error) {
	c, err := p.begin(change)
	if err != nil {
		return acceptance.Report{}, err
	}
	report, outcomes, err := c.start(ctx, c.head, c.Commands)
	if err != nil || report.Setup != nil {
		return report, err
	}
	if slices.ContainsFunc(c.Commands, func(command acceptance.Command) bool { return !command.Probe }) {
		if c.edits, err = c.listEdits(outcomes); err != nil {
			return report, err
		}
	}
	for i, command := range c.Commands {
		k := check{comparison: c, Command: command, now: outcomes[i]}
		result, err := k.decide(ctx)
		if err != nil {
			return report, err
		}
		report.Results = append(report.Results, result)
		if result.Blocks() && k.noVerdict != "" {
			report.NoVerdict = k.noVerdict
		}
	}
	if c.Whole && report.Passed() && len(c.edits) > 0 {
		report.Tested, err = c.tested(ctx, outcomes)
	}
	return report, err
}

// Breaks runs a test command on a commit exactly as it is, with a run's record in
// the folder recordDir. The report fails only if the commit fails where the base
// does not; tests that are gone do not count.
func (p *Prover) Breaks(ctx context.Context, base, head, recordDir, test string) (acceptance.Report, error) {
	command := Regression(test)
	c, err := p.begin(Change{Base: base, Head: head})
	if err != nil {
		return acceptance.Report{}, err
	}
	report, outcomes, err := c.start(ctx, c.head, []acceptance.Command{command})
	if err != nil || report.Setup != nil {
		return report, err
	}
	k := check{comparison: c, Command: command, now: outcomes[0]}
	result, err := k.failures(ctx)
	// An excused test makes the command fail anyway, which hides the failure of a
	// formatter or linter beside it. Such a tool names the files that it objects to.
	objects := strings.Contains(result.Output, recordDir+"/")
	result.Advisory = result.Advisory && !objects || k.noVerdict != ""
	report.Results = []acceptance.Result{result}
	return report, err
}

// Regression returns the check that a repository's test command stands for.
func Regression(test string) acceptance.Command {
	return acceptance.Command{ID: acceptance.Regression, Criterion: acceptance.Regression, Run: test}
}

// start runs commands on a tree, and begins their report. Its Setup is set only if that failed.
func (c *comparison) start(ctx context.Context, t tree, commands []acceptance.Command) (acceptance.Report, []outcome, error) {
	var report acceptance.Report
	if len(commands) == 0 && c.Setup != "" {
		// With nothing to check, setup must still work.
		commands = []acceptance.Command{{ID: "setup", Run: "true"}}
	}
	outcomes, err := c.run(ctx, t, commands, false)
	for _, o := range outcomes {
		report.Job, report.Commit = o.Job, o.Commit
		if o.SetupFailed {
			report.Setup = new(plain(acceptance.Command{ID: "setup", Run: c.Setup}, o.CheckResult))
			break
		}
	}
	return report, outcomes, err
}
