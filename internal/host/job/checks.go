package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/workspace"
)

// maxKept bounds what a result holds of a command's output.
const maxKept = 64 << 10

const (
	maxCheckOutput = 64 << 20
	// checkLinger lets a check's helpers finish dying, or flush a cache, before
	// they count as left behind.
	checkLinger = 2 * time.Second
	// exitEnded is the code of a check that Stile ended, as in timeout(1).
	exitEnded = 124
)

// setUp runs the setup command. Whatever that leaves running is ended at once, and
// is no failure: package managers start daemons unasked.
func (e *execution) setUp(ctx context.Context) error {
	setup, err := e.command(ctx, Check{ID: "setup", Run: e.spec.Setup}, 0)
	if err != nil {
		return err
	}
	e.result.Setup = &setup
	if setup.Passed() {
		return e.ws.SetupDone(ctx)
	}
	e.result.Status, e.result.Error = SetupFailed, fmt.Sprintf("setup %q %s", setup.Run, e.describe(setup))
	return nil
}

func (e *execution) runChecks(ctx context.Context) error {
	used := false
	// Each run sees the committed files, whatever the one before has done to them.
	run := func(check Check) (CheckResult, error) {
		if used {
			if err := e.ws.Restore(ctx); err != nil {
				return CheckResult{}, err
			}
		}
		used = true
		return e.command(ctx, check, checkLinger)
	}
	for _, check := range e.spec.Checks {
		result, err := run(check)
		if err == nil && !check.Once && result.mayBeFlaky() {
			var again CheckResult
			if again, err = run(check); again.Passed() {
				result.Exit, result.Flaky = 0, true
			}
		}
		if errors.Is(err, workspace.ErrGone) {
			e.result.Status, e.result.Error = Failed, "a check deleted the workspace"
			return nil
		}
		if err != nil {
			return err
		}
		e.result.Checks = append(e.result.Checks, result)
	}
	return nil
}

// mayBeFlaky reports whether the check itself said that it failed.
func (c CheckResult) mayBeFlaky() bool {
	return !c.Passed() && !c.CannotStart() && !c.TimedOut && !c.Flooded && !c.LeftChildren
}

// command runs a command line once. With no time to linger, its children are no fault.
func (e *execution) command(ctx context.Context, check Check, linger time.Duration) (CheckResult, error) {
	fmt.Fprintf(e.log(), "$ %s\n", check.Run)
	kept := evidence.NewCapture(maxKept)
	output := io.MultiWriter(kept, e.log())
	exit, err := proc.Run(ctx, proc.Command{
		Argv: proc.Shell(check.Run), Dir: e.ws.Dir, Env: e.ws.Env(), Stdout: output, Stderr: output,
		Timeout: e.spec.CheckTimeout, MaxOutput: maxCheckOutput, Linger: linger,
		Sandbox: e.sandbox, Tag: tag(e.claim.repo, e.spec.ID),
	})
	if err != nil {
		return CheckResult{}, err
	}
	result := CheckResult{
		ID: check.ID, Run: check.Run, Exit: exit.Code,
		TimedOut: exit.TimedOut, Flooded: exit.Flooded, LeftChildren: exit.LeftChildren && linger > 0,
	}
	if result.TimedOut || result.Flooded || result.LeftChildren {
		result.Exit = exitEnded
		fmt.Fprintf(output, "\nstile: the command %s\n", e.describe(result))
	} else if !result.Passed() {
		fmt.Fprintf(e.log(), "stile: the command %s\n", e.describe(result))
	}
	// JSON needs valid UTF-8.
	result.Output = strings.ToValidUTF8(string(kept.Bytes()), "?")
	return result, nil
}

// describe says how a command failed.
func (e *execution) describe(c CheckResult) string {
	switch {
	case c.TimedOut:
		return fmt.Sprintf("was ended at its limit of %s (check_timeout)", e.spec.CheckTimeout)
	case c.Flooded:
		return fmt.Sprintf("was ended at its limit of %d MiB of output", maxCheckOutput>>20)
	case c.LeftChildren:
		return "left processes running, which were ended; it must stop what it starts"
	case c.CannotStart():
		return fmt.Sprintf("names a program that is missing or not executable (exit %d)", c.Exit)
	}
	return fmt.Sprintf("exited with %d", c.Exit)
}
