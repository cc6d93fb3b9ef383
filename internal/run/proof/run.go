package proof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
)

// tree is a state of the files that checks can run on.
type tree struct {
	id     string
	parent string // the commit whose history a check sees
	name   string // for people
}

// edit returns a tree with changes applied.
func (c *comparison) edit(t tree, name string, changes []git.Entry) (tree, error) {
	var err error
	if len(changes) == 0 {
		t.id, err = c.repo.Resolve(t.id + "^{tree}")
	} else {
		t.id, err = c.repo.EditTree(t.id, changes)
	}
	t.name = name
	return t, err
}

func (c *comparison) inRecord(file git.Entry) bool {
	return c.Record != "" && strings.HasPrefix(file.Path, c.Record+"/")
}

// seenBy returns a tree with those files of the record that a command is meant
// to read. The repository's own tests get none.
func (c *comparison) seenBy(command acceptance.Command, t tree) (tree, error) {
	files := slices.DeleteFunc(slices.Clone(c.Pins), func(pin git.Entry) bool { return !c.inRecord(pin) })
	if command.ReadsProbes() {
		files = append(files, c.Probes...)
	}
	if len(files) == 0 || command.ID == acceptance.Regression {
		return t, nil
	}
	return c.edit(t, t.name, files)
}

// outcome is one run of one command on one tree.
type outcome struct {
	job.CheckResult
	Job, Commit string
	Occasion    string
	Alone       bool // no other check ran beside it
	// Wavered are the failed tests that had passed in the run before.
	Wavered []string
	// SetupFailed says that the command never ran. The result is then that of setup.
	SetupFailed bool
}

// green reports whether the command exited 0 and named no failure.
func (o outcome) green() bool { return o.Passed() && len(o.Tests.Failures()) == 0 }

// finished reports whether the command ran and ended by itself.
func (o outcome) finished() bool {
	return !o.SetupFailed && !o.CannotStart() && !o.TimedOut && !o.Flooded && !o.LeftChildren
}

// explained reports whether its tests account for how the command ended.
func (o outcome) explained() bool {
	return o.finished() && (o.Passed() || len(o.Tests.Failures()) > 0)
}

// runOne is run for a single command.
func (c *comparison) runOne(ctx context.Context, t tree, command acceptance.Command, alone bool) (outcome, error) {
	outcomes, err := c.run(ctx, t, []acceptance.Command{command}, alone)
	if err != nil {
		return outcome{}, err
	}
	return outcomes[0], nil
}

// run returns each command's outcome on a tree, from the cache or else from one
// job for all the commands that see the same files.
func (c *comparison) run(ctx context.Context, t tree, commands []acceptance.Command, alone bool) ([]outcome, error) {
	trees := make([]tree, len(commands))
	for i, command := range commands {
		var err error
		if trees[i], err = c.seenBy(command, t); err != nil {
			return nil, err
		}
	}
	known := map[string]outcome{}
	missing := func(i int) bool {
		key := c.key(trees[i], commands[i])
		if _, ok := known[key]; ok {
			return false
		}
		o, ok := c.cached(key)
		if ok {
			known[key] = o
		}
		return !ok
	}
	outcomes := make([]outcome, len(commands))
	for i, command := range commands {
		if missing(i) {
			var batch []acceptance.Command
			for j, other := range commands {
				if trees[j] == trees[i] && missing(j) && !slices.ContainsFunc(batch, func(b acceptance.Command) bool { return b.Run == other.Run }) {
					batch = append(batch, other)
				}
			}
			ran, err := c.execute(ctx, trees[i], batch, alone)
			if err != nil {
				return nil, err
			}
			for j, o := range ran {
				key := c.key(trees[i], batch[j])
				known[key] = o
				c.cache(key, o)
			}
		}
		outcomes[i] = known[c.key(trees[i], command)]
	}
	return outcomes, nil
}

// confirm returns an outcome that can be held for or against a change. A failure
// may be chance, or come from a check beside it that uses the same port, so it
// is run again alone. So is any outcome of another occasion.
func (c *comparison) confirm(ctx context.Context, t tree, command acceptance.Command, first outcome) (outcome, error) {
	t, err := c.seenBy(command, t)
	if err != nil {
		return first, err
	}
	key := c.key(t, command)
	if o, ok := c.cached(key); ok {
		first = o
	}
	current := first.Occasion == c.Occasion
	if current && (first.green() || first.Alone || first.SetupFailed || first.CannotStart()) {
		return first, nil
	}
	t.name += " again, alone"
	ran, err := c.execute(ctx, t, []acceptance.Command{command}, true)
	if err != nil {
		return first, err
	}
	again := ran[0]
	again.Flaky = current && (again.green() || again.explained() && len(again.Tests.Failures()) < len(first.Tests.Failures()))
	earlier := first.Tests.Outcomes()
	for _, test := range again.Tests.Failures() {
		was := earlier[test.ID()]
		if current && (was == testrun.Passed || was == "" && first.Tests.Unnamed.Ran() > 0 && !first.Tests.EndedEarly) {
			again.Wavered = append(again.Wavered, test.ID())
		}
	}
	c.cache(key, again)
	return again, nil
}

// key identifies all that is known to decide a command's outcome.
func (c *comparison) key(t tree, command acceptance.Command) string {
	m := c.Store.Manifest
	return record.Digest(t.id, command.Run, c.Setup, c.copies, m.TestReport, m.Sandbox, m.CheckTimeout.String(), os.Getenv("PATH"))
}

// execute runs commands in one clean workspace, each once.
func (c *comparison) execute(ctx context.Context, t tree, commands []acceptance.Command, alone bool) ([]outcome, error) {
	m, parts := c.Store.Manifest, []string{c.Occasion, fmt.Sprint(alone)}
	var checks []job.Check
	for _, command := range commands {
		checks = append(checks, job.Check{ID: command.ID, Run: command.Run, Report: m.TestReport, Once: true})
		parts = append(parts, c.key(t, command))
	}
	release, err := takeTurn(ctx, c.repo, alone)
	if err != nil {
		return nil, err
	}
	defer release()
	commit := t.parent
	same, err := c.repo.Resolve(t.parent + "^{tree}")
	if err == nil && same != t.id {
		commit, err = c.repo.Commit(ctx, git.CommitRequest{Tree: t.id, Parents: []string{t.parent}, Message: "Files to be checked", Author: record.Bot()})
	}
	if err != nil {
		return nil, err
	}
	if c.Progress != nil {
		c.Progress(t.name)
	}
	spec := job.NewSpec(m, c.Store.Layout.RunsDir, c.Owner+"/check-"+hexOf(record.Digest(parts...))[:12], commit)
	spec.Setup, spec.Checks = c.Setup, checks
	result, err := c.await(ctx, spec)
	if err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(commands))
	for i := range outcomes {
		outcomes[i] = outcome{Job: result.ID, Commit: result.Commit, Occasion: c.Occasion, Alone: alone}
		switch {
		case result.Status == job.SetupFailed && result.Setup != nil:
			outcomes[i].CheckResult, outcomes[i].SetupFailed = *result.Setup, true
		case i < len(result.Checks):
			outcomes[i].CheckResult = result.Checks[i]
		default:
			return nil, fmt.Errorf("run the checks: %s", result.Error)
		}
	}
	return outcomes, nil
}

// await takes a job to its end. A result that says nothing about the code,
// because the job was cut short, is not kept. When ctx ends, so does the job.
func (p *Prover) await(ctx context.Context, spec job.Spec) (job.Result, error) {
	if err := proc.CheckSandbox(ctx, spec.Sandbox); err != nil {
		return job.Result{}, err
	}
	p.started = append(p.started, spec.ID)
	for lasting := context.WithoutCancel(ctx); ; {
		if err := p.Jobs.Start(ctx, spec); err != nil {
			return job.Result{}, err
		}
		result, err := p.Jobs.Wait(ctx, spec.ID)
		if err != nil && ctx.Err() != nil && p.Jobs.Cancel(lasting, spec.ID) == nil {
			result, err = p.Jobs.Wait(lasting, spec.ID)
		}
		lost := errors.Is(err, job.ErrLost) || errors.Is(err, job.ErrUnknown)
		if !lost && (err != nil || result.Status == job.OK) {
			return result, err
		}
		if err := errors.Join(job.Forget(lasting, p.Store.Repo, spec.ID), ctx.Err()); err != nil || !lost && result.Status != job.Cancelled {
			return result, err
		}
	}
}
