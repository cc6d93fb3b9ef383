package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// withPins is the id, in the report on the base, of a regression that passes on
// the base itself and fails once the plan's pinned tests are added.
const withPins = acceptance.Regression + "+pinned"

// checked is a report together with the files that keep it in the record.
type checked struct {
	acceptance.Report
	files map[string][]byte // by repository path
}

// store adds the report and its evidence to a change.
func (c checked) store(change *record.Change) {
	for path, content := range c.files {
		change.Put(path, content)
	}
}

// CheckWhole runs the whole run's checks on a snapshot, which need not be on its
// branch, and returns their report with the files that keep it in the record.
// It claims no lock and writes nothing.
func (e *Engine) CheckWhole(ctx context.Context, s *snapshot.Snapshot) (acceptance.Report, map[string][]byte, error) {
	c, err := e.check(ctx, s, acceptance.RunUnit)
	if err != nil || c.Passed() {
		return c.Report, c.files, err
	}
	// A person who asks again wants to see whether it still fails.
	err = e.forget(ctx, c.Job)
	unit := s.Units[acceptance.RunUnit]
	if base := unit.Chain.Base; err != nil || base != nil && base.Key == s.BaseKey() || s.State.Base.Commit == "" {
		return c.Report, c.files, err
	}
	// The base has moved, and may be red by itself.
	base, err := e.checkBase(ctx, s)
	if err != nil {
		return c.Report, nil, err
	}
	c.Excuse(&base.Report)
	c.seal(s, unit, unit.Key, unit.Chain.StoreDone)
	maps.Copy(c.files, base.files)
	return c.Report, c.files, nil
}

// check runs a unit's checks. The same checks on the same code are run once.
func (e *Engine) check(ctx context.Context, s *snapshot.Snapshot, name string) (checked, error) {
	unit := s.Units[name]
	if unit.Err != nil {
		return checked{}, fault.Refusedf("%s has no acceptance contract: %w", s.Run.Slug, unit.Err)
	}
	c, err := e.execute(ctx, s, unit.Commands)
	if err != nil {
		return c, err
	}
	base := s.Units[acceptance.RunUnit].Chain.Base
	c.Excuse(base)
	// Until the last task, the pinned tests of the others are bound to fail.
	others := slices.ContainsFunc(s.State.Tasks, func(t state.Task) bool { return t.ID != name && !t.Status.Complete() })
	if name != acceptance.RunUnit && others && base != nil && slices.ContainsFunc(base.Results, func(r acceptance.Result) bool { return r.ID == withPins }) {
		for i, result := range c.Results {
			c.Results[i].Advisory = result.ID == acceptance.Regression && result.Status != acceptance.Passed
		}
	}
	c.seal(s, unit, unit.Key, unit.Chain.StoreDone)
	return c, nil
}

func (c *checked) seal(s *snapshot.Snapshot, unit *snapshot.Unit, key string, store func(acceptance.Report) acceptance.Stored) {
	c.Unit, c.Contract, c.Revision, c.Key = unit.Name, unit.Contract.Fingerprint, unit.Contract.Revision, key
	for _, file := range []*acceptance.Stored{unit.Revision, new(store(c.Report))} {
		if file != nil {
			c.files[s.Run.Path(file.Path)] = file.Data
		}
	}
}

// checkBase runs the whole run's checks on its base, with only the pinned files added.
func (e *Engine) checkBase(ctx context.Context, s *snapshot.Snapshot) (checked, error) {
	unit := s.Units[acceptance.RunUnit]
	pinned, err := e.onBase(ctx, s, s.Sources.File.Pinned())
	if err != nil {
		return checked{}, err
	}
	c, err := e.execute(ctx, pinned, unit.Commands)
	if err != nil {
		return c, err
	}
	red := slices.IndexFunc(c.Results, func(r acceptance.Result) bool { return r.ID == acceptance.Regression && r.Blocks() })
	if red >= 0 && len(s.Sources.File.Pinned()) > 0 {
		bare, err := e.onBase(ctx, s, nil)
		if err != nil {
			return c, err
		}
		alone, err := e.execute(ctx, bare, unit.Commands[len(unit.Commands)-1:])
		if err != nil {
			return c, err
		}
		if alone.Passed() {
			c.Results[red].ID = withPins
			c.Results = append(c.Results, alone.Results...)
		}
	}
	c.seal(s, unit, s.BaseKey(), unit.Chain.StoreBase)
	return c, nil
}

// onBase returns the run as it would be with the base's code and the given files of its own.
func (e *Engine) onBase(ctx context.Context, s *snapshot.Snapshot, keep []string) (*snapshot.Snapshot, error) {
	back, err := e.store().CodeChanges(s.Run.Commit, s.State.Base.Commit)
	back = slices.DeleteFunc(back, func(entry git.Entry) bool { return slices.Contains(keep, entry.Path) })
	if err != nil || len(back) == 0 {
		return s, err
	}
	return e.preview(context.WithoutCancel(ctx), s.Run, record.Change{Entries: back})
}

// execute runs commands on a snapshot's commit, in a clean workspace.
func (e *Engine) execute(ctx context.Context, s *snapshot.Snapshot, commands []acceptance.Command) (checked, error) {
	c := checked{Report: acceptance.Report{Code: s.Code}, files: map[string][]byte{}}
	if len(commands) == 0 && s.Sealed.Setup == "" {
		return c, nil
	}
	m := e.store().Manifest
	// A person who resolves an escalation may have mended the machine, which no tree shows.
	resolved := len(s.State.Escalations) - len(s.State.OpenEscalations())
	key := record.Digest(s.CheckKey(commands), fmt.Sprint(resolved, m.CheckTimeout, m.Sandbox, m.Copy))
	spec := e.newSpec(s.Run.Slug+"/check-"+short(key, 12), s.Run.Commit)
	spec.Setup = s.Sealed.Setup
	for _, command := range commands {
		spec.Checks = append(spec.Checks, job.Check{ID: command.ID, Run: command.Run})
	}
	result, err := e.runChecks(ctx, spec)
	if err != nil {
		return c, err
	}
	c.Job, c.Commit = result.ID, result.Commit
	if result.Status == job.SetupFailed && result.Setup != nil {
		c.Setup = new(e.record(s, &c, acceptance.Command{ID: "setup", Run: spec.Setup}, *result.Setup))
	}
	for i, ran := range result.Checks {
		c.Results = append(c.Results, e.record(s, &c, commands[i], ran))
	}
	return c, nil
}

// runChecks gets the result of a check job. One that says nothing about the
// code, because it was cut short, is not kept.
func (e *Engine) runChecks(ctx context.Context, spec job.Spec) (job.Result, error) {
	if err := e.preflight(ctx); err != nil {
		return job.Result{}, err
	}
	for {
		if err := e.jobs.Start(ctx, spec); err != nil {
			return job.Result{}, err
		}
		result, lost, err := e.wait(ctx, spec.ID)
		if err != nil || !lost && result.Status == job.OK {
			return result, err
		}
		switch err := e.forget(ctx, spec.ID); {
		case err != nil || result.Status == job.SetupFailed:
			return result, err
		case ctx.Err() != nil:
			return result, ctx.Err()
		case !lost && result.Status != job.Cancelled:
			return result, fmt.Errorf("run the checks: %s", result.Error)
		}
	}
}

// forget has a check job run afresh the next time that it is asked for.
func (e *Engine) forget(ctx context.Context, id string) error {
	return job.Forget(context.WithoutCancel(ctx), e.store().Repo, id)
}

// record turns a command's end into a result. Output that is too long to keep
// inline goes to a file of evidence.
func (e *Engine) record(s *snapshot.Snapshot, c *checked, command acceptance.Command, ran job.CheckResult) acceptance.Result {
	result := command.Result(ran.Exit, ran.TimedOut)
	if result.Flaky, result.Output = ran.Flaky, ran.Output; ran.Flooded {
		result.Status, result.Output = acceptance.Failed, ran.Output+"\n[ended at the limit on output]\n"
	}
	m := e.store().Manifest
	bounds := evidence.Bounds{Lines: m.Register.InlineMaxLines, Tokens: m.Register.InlineMaxTokens}
	if !bounds.Fits(result.Output) {
		file := s.Run.Path(snapshot.EvidenceDir + path.Base(c.Job) + "-" + strings.Map(plain, command.ID) + ".txt")
		c.files[file] = []byte(result.Output)
		if pointer, err := evidence.NewPointer(file, c.files[file]); err == nil {
			result.Evidence = pointer.String()
		}
		result.Output = bounds.Excerpt(result.Output)
	}
	return result
}

func plain(r rune) rune {
	if r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r
	}
	return '-'
}

// storeCheck runs a check that a step asked for, and commits its report if the
// run still wants it.
func (e *Engine) storeCheck(ctx context.Context, s *snapshot.Snapshot, check next.Check) error {
	writing := context.WithoutCancel(ctx)
	for {
		var c checked
		var err error
		if check.Base {
			c, err = e.checkBase(ctx, s)
		} else {
			c, err = e.check(ctx, s, check.Unit)
		}
		if err != nil {
			return err
		}
		text := check.String() + ": " + passes(c.Report)
		if c.Setup != nil {
			text = check.String() + ": setup " + c.Setup.Summary()
		}
		_, err = e.write(writing, s, state.Subject{Verb: state.VerbChecked, Text: text}, record.Change{Files: c.files})
		if err == nil && c.Job != "" {
			e.observe(Event{Slug: s.Run.Slug, Text: "checked " + text})
		}
		if !errors.Is(err, record.ErrMoved) {
			return err
		}
		if s, err = e.load(writing, s.Run.Slug); err != nil {
			return err
		}
		if !slices.Contains(next.Derive(s, next.PolicyOf(e.store().Manifest)).Checks, check) {
			return nil
		}
	}
}
