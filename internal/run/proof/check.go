package proof

import (
	"cmp"
	"context"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/acceptance"
)

// check is the work on one command of a change.
type check struct {
	*comparison
	acceptance.Command
	now outcome // on the head
	// noVerdict says why the base could excuse nothing, once that has been asked.
	noVerdict string
}

func (k *check) isRegression() bool { return k.ID == acceptance.Regression }

// decide returns the command's result on the change.
func (k *check) decide(ctx context.Context) (acceptance.Result, error) {
	result, err := k.failures(ctx)
	if err != nil || k.Probe || !k.now.explained() {
		return result, err
	}
	line := k.read(k.Command)
	if line.onlyLooks {
		return result, nil
	}
	before, err := k.before(ctx, result.Deferred)
	if err != nil {
		return result, err
	}
	edits := line.concerns(k.edits)
	r := reports{before: before.Tests, now: k.now.Tests, sources: sourcesOf(k.edits)}
	if result.Blocks() {
		// The work goes back anyway, so nothing more is run, but its author hears all that is known.
		more, err := k.explain(ctx, r.besideFailure(k.Command), edits, r.sources)
		result.Findings = append(result.Findings, more...)
		return result, err
	}
	old, changed, err := k.tryOld(ctx, line, edits, before)
	if r.old = old.Tests; err == nil && r.mayVary() {
		r.again, err = k.baseAgain(ctx)
	}
	if err != nil {
		return result, err
	}
	if result.Findings, err = k.explain(ctx, append(r.shortfalls(k.Command), changed...), edits, r.sources); err != nil {
		return result, err
	}
	switch {
	case slices.ContainsFunc(result.Findings, acceptance.TestFinding.Blocks):
		result.Status, result.Advisory = acceptance.Failed, false
		if !old.green() {
			result.Output, result.Digest = "With the base's tests and scripts, on the new code:\n"+old.Output, ""
		}
	case len(result.Findings) > 0 && result.Status == acceptance.Passed:
		result.Status = acceptance.Altered
	}
	return result, nil
}

// failures returns the command's result as far as failures go. This is the one
// place where a failure is excused: only in the repository's own tests, and only
// test by test.
func (k *check) failures(ctx context.Context) (acceptance.Result, error) {
	if k.now.green() || k.Probe && k.now.Passed() {
		return plain(k.Command, k.now.CheckResult), nil
	}
	excuse := func(outcome) (excused []string, deferred, all bool) { return nil, false, false }
	if k.isRegression() {
		var err error
		if excuse, err = k.excuses(ctx); err != nil {
			return acceptance.Result{}, err
		}
	}
	// A check that Stile had to end is not given the time twice.
	if _, _, all := excuse(k.now); !all && k.now.finished() {
		var err error
		if k.now, err = k.confirm(ctx, k.head, k.Command, k.now); err != nil {
			return acceptance.Result{}, err
		}
	}
	result := plain(k.Command, k.now.CheckResult)
	if result.Fails() {
		result.Excused, result.Deferred, result.Advisory = excuse(k.now)
		if !result.Advisory {
			result.Deferred, result.Findings = false, failed(k.Command, k.now.Tests, result.Excused)
		}
	}
	return result, nil
}

// excuses returns a function that says which of an outcome's failures are not
// the change's, whether some wait for other tasks, and whether that is all of them.
func (k *check) excuses(ctx context.Context) (func(outcome) (excused []string, deferred, all bool), error) {
	base, err := k.confirmed(ctx, k.base)
	if err != nil {
		return nil, err
	}
	agreed := base
	if k.Partial {
		if agreed, err = k.confirmed(ctx, k.agreed); err != nil {
			return nil, err
		}
	}
	k.noVerdict = k.whyNoVerdict(k.Run, base)
	was, pinned := base.Tests.Outcomes(), agreed.Tests.Outcomes()
	// Pinned tests that do not compile hide the names of others.
	hidden := agreed.Tests.EndedEarly || slices.ContainsFunc(agreed.Tests.Tests, isBroken)
	return func(now outcome) (excused []string, deferred, all bool) {
		if k.Partial && !agreed.explained() {
			return nil, true, true
		}
		failures := now.Tests.Failures()
		for _, t := range failures {
			switch id := t.ID(); {
			case k.noVerdict == "" && was[id].Fails() && !slices.Contains(base.Wavered, id):
			case k.Partial && (pinned[id].Fails() || hidden && was[id] != testrun.Passed && !isBroken(t)):
				deferred = true
			default:
				continue
			}
			excused = append(excused, t.ID())
		}
		return excused, deferred, now.explained() && len(excused) == len(failures)
	}, nil
}

func (k *check) confirmed(ctx context.Context, t tree) (outcome, error) {
	o, err := k.runOne(ctx, t, k.Command, false)
	if err != nil {
		return o, err
	}
	return k.confirm(ctx, t, k.Command, o)
}

// before returns the outcome whose tests must still run. That is the one with
// the pinned files, unless those keep tests of the base from running.
func (k *check) before(ctx context.Context, deferred bool) (outcome, error) {
	agreed, err := k.runOne(ctx, k.agreed, k.Command, false)
	if err != nil || deferred || agreed.green() || !k.isRegression() {
		return agreed, err
	}
	base, err := k.runOne(ctx, k.base, k.Command, false)
	if ran(base.Tests) > ran(agreed.Tests) {
		return base, err
	}
	return agreed, err
}

// baseAgain runs the check on the base afresh, to see which tests keep their names.
func (k *check) baseAgain(ctx context.Context) (testrun.Report, error) {
	t, err := k.seenBy(k.Command, k.agreed)
	if err != nil {
		return testrun.Report{}, err
	}
	t.name += " again, to see whether its tests' names vary"
	command := k.Command
	command.Run = testrun.Afresh(command.Run)
	outcomes, err := k.execute(ctx, t, []acceptance.Command{command}, false)
	if err != nil {
		return testrun.Report{}, err
	}
	return outcomes[0].Tests, nil
}

// plain returns a command's result by itself. Of a pass it keeps no output, which
// nobody would read and may hold a secret.
func plain(command acceptance.Command, ran job.CheckResult) acceptance.Result {
	result := command.Result(ran.Exit, ran.TimedOut)
	result.Flaky = ran.Flaky
	if ran.Tests.Known() {
		result.Tests, result.EndedEarly = new(ran.Tests.Counts()), ran.Tests.EndedEarly
	}
	if ran.Passed() && !command.Probe && len(ran.Tests.Failures()) > 0 {
		result.Status = acceptance.Failed
	}
	if result.Fails() {
		result.Output = ran.Output
	} else if ran.Output != "" {
		result.Digest = agc.Fingerprint([]byte(ran.Output))
	}
	return result
}

// WithoutBase returns a command's result where there is no base to compare
// with: no test may fail, and a criterion that runs a test runner must run a test.
func WithoutBase(command acceptance.Command, ran job.CheckResult) acceptance.Result {
	result := plain(command, ran)
	if result.Findings = failed(command, ran.Tests, nil); result.Fails() || command.Probe {
		return result
	}
	for _, f := range (reports{now: ran.Tests}).shortfalls(command) {
		result.Status, result.Findings = acceptance.Failed, append(result.Findings, f.finding())
	}
	return result
}

// failed returns the finding for the tests that fail and are not excused, if there are any.
func failed(command acceptance.Command, now testrun.Report, excused []string) []acceptance.TestFinding {
	tests := slices.DeleteFunc(now.Failures(), func(t testrun.Test) bool { return slices.Contains(excused, t.ID()) })
	if len(tests) == 0 || command.Probe {
		return nil
	}
	return []acceptance.TestFinding{shortfall{class: acceptance.TestFailed, tests: tests}.finding()}
}

func isBroken(t testrun.Test) bool { return t.Outcome == testrun.Broken }

// isTest reports whether an entry is a single test that ran, as against a whole file or package.
func isTest(t testrun.Test) bool {
	return t.Name != "" && (t.Outcome == testrun.Passed || t.Outcome == testrun.Failed)
}

// ran counts the tests that ran. A file that merely ended well counts only where there is nothing better.
func ran(r testrun.Report) int {
	var tests, files int
	for _, t := range r.Tests {
		if isTest(t) {
			tests++
		} else if t.Outcome == testrun.Passed {
			files++
		}
	}
	return cmp.Or(tests+r.Unnamed.Ran(), files)
}
