// Package proc starts the programs that Stile does not trust: agents and checks.
// Each gets a scrubbed environment, limits and, on request, a sandbox, and none
// of its descendants outlives it.
package proc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/stile/stile/internal/fault"
)

// Command is one run of a program.
type Command struct {
	Argv   []string
	Dir    string
	Env    []string // added to the scrubbed environment; a PATH here also finds Argv[0]
	Stdin  io.Reader
	Stdout io.Writer // nil discards; never written at the same time as Stderr
	Stderr io.Writer

	Timeout   time.Duration // of waking time; zero is no limit
	MaxOutput int64         // bytes on both streams together; zero is no limit
	// Linger is how long descendants may outlive the program before they are
	// ended. Zero ends them at once.
	Linger  time.Duration
	Sandbox Sandbox
	// Tag marks the program and its descendants for [Kill].
	Tag string
}

// Exit is how a program ended.
type Exit struct {
	Code         int  // 128 plus the signal if one ended it
	TimedOut     bool // ended at its Timeout
	Flooded      bool // ended at its MaxOutput
	NotFound     bool // Argv[0] is missing (Code 127) or cannot be executed (126)
	LeftChildren bool // descendants were still there after Linger
}

// The exit codes that a shell gives for a program that it cannot start.
const (
	CodeNotExecutable = 126
	CodeNotFound      = 127
)

var (
	errTimedOut = errors.New("time limit reached")
	errFlooded  = errors.New("output limit reached")
)

func timedOut(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errTimedOut) }

// Shell returns the arguments that run a command line.
func Shell(line string) []string { return []string{"sh", "-c", "--", line} }

// CheckShell returns an error if no command line can run here.
func CheckShell() error {
	if _, err := lookPath("sh", "", os.Environ()); err != nil {
		return fault.Usagef(`"sh" is not on PATH, and Stile runs checks and setup with it; add the folder of a POSIX shell to PATH`)
	}
	return nil
}

// Run runs a program and returns once it and all its descendants are gone. A
// program that fails is no error. An error means that ctx ended, that the
// sandbox or the shell is unavailable, or that the output could not be written.
func Run(ctx context.Context, c Command) (Exit, error) {
	if len(c.Argv) == 0 {
		return Exit{}, errors.New("run a program: the command is empty")
	}
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	if c.Dir != "" {
		if _, err := os.Stat(c.Dir); err != nil {
			return Exit{}, fmt.Errorf("run %s: %w", c.Argv[0], err)
		}
	}
	confine, err := c.Sandbox.prefix(ctx, c.Dir)
	if err != nil {
		return Exit{}, err
	}

	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if c.Timeout > 0 {
		go expire(limited, c.Timeout, func() { stop(errTimedOut) })
	}
	output := &meter{limit: c.MaxOutput, stop: stop}
	l := launch{dir: c.Dir, linger: c.Linger, tag: rand.Text(), stdin: c.Stdin}
	l.stdout, l.stderr = output.streams(c.Stdout, c.Stderr)
	l.env = environment(c, l.tag)

	program, err := lookPath(c.Argv[0], c.Dir, l.env)
	if err != nil && slices.Equal(c.Argv, Shell(c.Argv[len(c.Argv)-1])) && CheckShell() != nil {
		return Exit{}, CheckShell()
	}
	if err != nil {
		return Exit{Code: cannotStart(l.stderr, c.Argv[0], err), NotFound: true}, nil
	}
	l.argv = append(append(confine, program), c.Argv[1:]...)
	exit, err := l.run(limited)
	if err != nil {
		return exit, fmt.Errorf("run %s: %w", c.Argv[0], err)
	}
	switch cause := context.Cause(limited); {
	case timedOut(limited): // the launch knows whether the program was still running then
	case errors.Is(cause, errFlooded):
		exit.Flooded = true
	case ctx.Err() != nil:
		return exit, ctx.Err()
	case cause != nil:
		return exit, fmt.Errorf("keep the output of %s: %w", c.Argv[0], cause)
	}
	return exit, nil
}

// launch is a command made ready for the operating system.
type launch struct {
	argv, env      []string
	dir            string
	tag            string // of this launch alone
	linger         time.Duration
	stdin          io.Reader
	stdout, stderr io.Writer
}

// cannotStart reports a program that did not start as a shell would, and returns the code.
func cannotStart(stderr io.Writer, name string, err error) int {
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(stderr, "%s: not found\n", name)
		return CodeNotFound
	}
	fmt.Fprintf(stderr, "%s: cannot be executed: %v\n", name, err)
	return CodeNotExecutable
}
