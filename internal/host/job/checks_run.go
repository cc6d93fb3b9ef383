package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/testrun"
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

	used, deleted bool
}

// Run runs a check and reads its tests. A failure is run once more, in case it is flaky.
func (c *Checker) Run(ctx context.Context, check Check) (CheckResult, error) {
	result, err := c.once(ctx, check)
	if err != nil || check.Once || !result.mayBeFlaky() {
		return result, err
	}
	again, err := c.once(ctx, check)
	if err == nil && again.betterThan(result) {
		result.Exit, result.Tests, result.Flaky = again.Exit, again.Tests, true
	}
	return result, err
}

// ended reports whether the command never gave a verdict of its own.
func (c CheckResult) ended() bool {
	return c.CannotStart() || c.TimedOut || c.Flooded || c.LeftChildren
}

// mayBeFlaky reports whether the check itself said that it failed.
func (c CheckResult) mayBeFlaky() bool {
	return !c.ended() && (!c.Passed() || c.Tests.Counts().Failed > 0)
}

// betterThan reports whether a second run passed what the first had failed, and failed nothing else.
func (c CheckResult) betterThan(first CheckResult) bool {
	then, now := first.Tests.Counts(), c.Tests.Counts()
	if c.ended() || now.Ran() < then.Ran() && now.Passed <= then.Passed || c.Tests.EndedEarly && !first.Tests.EndedEarly {
		return false
	}
	if now.Failed == 0 {
		return c.Passed()
	}
	before := first.Tests.Outcomes()
	return now.Failed < then.Failed && !slices.ContainsFunc(c.Tests.Failures(), func(t testrun.Test) bool { return !before[t.ID()].Fails() })
}

// once runs a check once, and reads its tests.
func (c *Checker) once(ctx context.Context, check Check) (CheckResult, error) {
	if c.used && c.Restore != nil {
		if err := c.Restore(ctx); errors.Is(err, workspace.ErrGone) {
			c.deleted = true
		} else if err != nil {
			return CheckResult{}, err
		}
	}
	c.used = true
	if c.deleted {
		return c.refuse(check, exitEnded, "an earlier check deleted the workspace"), nil
	}
	had := hasFiles(c.Dir)
	watcher := testrun.Watch(c.Dir, check.Report)
	result, err := c.command(ctx, check, testrun.Env(), checkLinger)
	if err != nil {
		return CheckResult{}, err
	}
	if !result.Flooded {
		var unreadable error
		result.Tests, result.Output, unreadable = watcher.Read(result.Output)
		if unreadable != nil {
			c.note(&result, "a test report cannot be read: "+unreadable.Error())
		}
	}
	if had && !hasFiles(c.Dir) {
		result.Exit, c.deleted = exitEnded, true
		c.note(&result, "the command deleted its workspace")
	}
	return result.cut(), nil
}

// hasFiles tells whether a workspace is still there. In a sandbox, deleting it only empties it.
func hasFiles(dir string) bool {
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // a folder that cannot be read is no use either
	return len(entries) > 0
}

// command runs a command line, and returns all of its output. With no time to linger, its children are no fault.
func (c *Checker) command(ctx context.Context, check Check, env []string, linger time.Duration) (CheckResult, error) {
	fmt.Fprintf(c.log(), "$ %s\n", check.Run)
	var all strings.Builder
	output := io.MultiWriter(&all, c.log())
	exit, err := proc.Run(ctx, proc.Command{
		Argv: proc.Shell(check.Run), Dir: c.Dir, Env: append(env, c.Env...), Stdout: output, Stderr: output,
		Timeout: c.Timeout, MaxOutput: maxCheckOutput, Linger: linger, Sandbox: c.Sandbox, Tag: c.Tag,
	})
	if err != nil {
		return CheckResult{}, err
	}
	result := CheckResult{
		ID: check.ID, Run: check.Run, Exit: exit.Code, Output: all.String(),
		TimedOut: exit.TimedOut, Flooded: exit.Flooded, LeftChildren: exit.LeftChildren && linger > 0,
	}
	if result.TimedOut || result.Flooded || result.LeftChildren {
		result.Exit = exitEnded
		c.note(&result, "the command "+result.Describe(c.Timeout))
	} else if !result.Passed() {
		fmt.Fprintf(c.log(), "stile: the command %s\n", result.Describe(c.Timeout))
	}
	return result, nil
}

// refuse fails a check without running it.
func (c *Checker) refuse(check Check, exit int, why string) CheckResult {
	result := CheckResult{ID: check.ID, Run: check.Run, Exit: exit}
	c.note(&result, fmt.Sprintf("%q was not run: %s", check.Run, why))
	return result
}

func (c *Checker) log() io.Writer { return cmp.Or(c.Log, io.Discard) }

// note adds a line of Stile's own to a command's output.
func (c *Checker) note(result *CheckResult, text string) {
	text = "\nstile: " + text + "\n"
	result.Output += text
	fmt.Fprint(c.log(), text)
}

// cut keeps the two ends of the output, as the valid UTF-8 that JSON needs.
func (c CheckResult) cut() CheckResult {
	c.Output = strings.ToValidUTF8(evidence.Cap(c.Output, maxKept), "?")
	return c
}

// Describe says how a command that had a time limit failed, as in "exited with 1".
func (c CheckResult) Describe(limit time.Duration) string {
	switch {
	case c.TimedOut:
		return fmt.Sprintf("was ended at its limit of %s (check_timeout)", limit)
	case c.Flooded:
		return fmt.Sprintf("was ended at its limit of %d MiB of output", maxCheckOutput>>20)
	case c.LeftChildren:
		return "left processes running, which were ended; it must stop what it starts"
	case c.Exit == proc.CodeNotFound:
		return fmt.Sprintf("names a program that is missing (exit %d)", c.Exit)
	case c.Exit == proc.CodeNotExecutable:
		return fmt.Sprintf("cannot be run as it is (exit %d)", c.Exit)
	}
	return fmt.Sprintf("exited with %d", c.Exit)
}
