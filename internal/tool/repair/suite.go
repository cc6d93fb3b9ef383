package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
)

// noResults is a test command that ran but said nothing usable.
type noResults struct {
	reason string
	// output is for the terminal alone: a test may print anything.
	output string
}

func (e *noResults) Error() string {
	return strings.TrimSpace(e.reason + "\n" + report.Safe(evidence.Cap(e.output, testrun.MaxOutput)))
}

// baseline runs the tests on the commit to repair. A failure that a second run
// does not repeat is flaky, and not worth a call.
func (r *Repairer) baseline(ctx context.Context, commit string) (*Run, error) {
	r.say("testing " + commit[:12])
	run, err := r.test(ctx, commit, false)
	if _, ok := errors.AsType[*noResults](err); ok {
		return nil, fault.Usagef("%w", err)
	}
	if err == nil && run.Exit != 0 && len(run.Failures()) == 0 {
		return nil, fault.Refusedf("the test command exited with %d, but its report has no failing test to repair", run.Exit)
	}
	return run, err
}

// test runs the tests on a commit, in a clean workspace.
func (r *Repairer) test(ctx context.Context, commit string, once bool) (*Run, error) {
	m := r.Manifest
	check := job.Check{Run: cmp.Or(m.Repair.Test, m.Test), Report: cmp.Or(m.Repair.Report, m.TestReport), Once: once}
	if check.Run == "" {
		return nil, fault.Usagef("say how to run the tests: set test or repair.test in %s", manifest.File)
	}
	ran, err := job.Try(ctx, r.Repo, m, commit, check)
	how := ran.Describe(m.CheckTimeout)
	switch {
	case err != nil:
		return nil, err
	case ran.ID == job.SetupID:
		return nil, &noResults{"setup " + how, ran.Output}
	case ran.TimedOut || ran.Flooded:
		return nil, &noResults{"the test command " + how, ran.Output}
	case !ran.Tests.Known():
		return nil, &noResults{fmt.Sprintf("the test command %s: %v", how, errNoTests), ran.Output}
	}
	return &Run{ran.Exit, ran.Tests}, nil
}
