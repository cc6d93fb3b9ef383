package job

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/host/proc"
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

// Checker runs checks in one folder, one after another. Only Dir is required.
type Checker struct {
	Dir     string
	Env     []string
	Sandbox proc.Sandbox
	Timeout time.Duration // of each run of a check; zero is no limit
	Tag     string        // see [proc.Command]
	Log     io.Writer     // gets each command and all its output
	// Restore is called between runs, to undo what the last one did to the files.
	Restore func(context.Context) error

	used bool
}

// Run runs a check and reads its tests. A failure is run once more, in case it is flaky.
func (c *Checker) Run(ctx context.Context, check Check) (CheckResult, error) {
	result, err := c.once(ctx, check, checkLinger)
	if err != nil || check.Once || !result.mayBeFlaky() {
		return result, err
	}
	again, err := c.once(ctx, check, checkLinger)
	if err == nil && again.Passed() {
		result.Exit, result.Flaky = 0, true
	}
	return result, err
}

// mayBeFlaky reports whether the check itself said that it failed.
func (c CheckResult) mayBeFlaky() bool {
	return !c.Passed() && !c.CannotStart() && !c.TimedOut && !c.Flooded && !c.LeftChildren
}

// once runs a command line once. With no time to linger, its children are no fault.
func (c *Checker) once(ctx context.Context, check Check, linger time.Duration) (CheckResult, error) {
	if c.used && c.Restore != nil {
		if err := c.Restore(ctx); err != nil {
			return CheckResult{}, err
		}
	}
	c.used = true
	log := c.Log
	if log == nil {
		log = io.Discard
	}
	fmt.Fprintf(log, "$ %s\n", check.Run)
	kept := evidence.NewCapture(maxKept)
	output := io.MultiWriter(kept, log)
	exit, err := proc.Run(ctx, proc.Command{
		Argv: proc.Shell(check.Run), Dir: c.Dir, Env: c.Env, Stdout: output, Stderr: output,
		Timeout: c.Timeout, MaxOutput: maxCheckOutput, Linger: linger, Sandbox: c.Sandbox, Tag: c.Tag,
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
		fmt.Fprintf(output, "\nstile: the command %s\n", c.Describe(result))
	} else if !result.Passed() {
		fmt.Fprintf(log, "stile: the command %s\n", c.Describe(result))
	}
	// JSON needs valid UTF-8.
	result.Output = strings.ToValidUTF8(string(kept.Bytes()), "?")
	return result, nil
}

// Describe says how a command failed, as in "exited with 1".
func (c *Checker) Describe(r CheckResult) string {
	switch {
	case r.TimedOut:
		return fmt.Sprintf("was ended at its limit of %s (check_timeout)", c.Timeout)
	case r.Flooded:
		return fmt.Sprintf("was ended at its limit of %d MiB of output", maxCheckOutput>>20)
	case r.LeftChildren:
		return "left processes running, which were ended; it must stop what it starts"
	case r.CannotStart():
		return fmt.Sprintf("names a program that is missing or not executable (exit %d)", r.Exit)
	}
	return fmt.Sprintf("exited with %d", r.Exit)
}
