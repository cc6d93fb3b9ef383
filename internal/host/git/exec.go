// Package git drives the git program. Objects are read and written through
// long-lived batch processes, so a question costs a pipe round trip, not a fork.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/fault"
)

// Cmd is one run of git.
type Cmd struct {
	Args   []string
	Dir    string
	Env    []string // added to the process's environment
	Stdin  io.Reader
	Stdout io.Writer // nil returns the output instead
	// Interactive lets git ask on the terminal, for a password or a PIN. Any
	// other command is shielded from Ctrl-C, which would leave its locks behind.
	Interactive bool
}

// Error is a git command that failed.
type Error struct {
	Command string
	Code    int
	Stderr  string
}

func (e *Error) Error() string {
	reason := strings.Join(strings.Fields(strings.TrimPrefix(e.Stderr, "fatal: ")), " ")
	if reason == "" {
		reason = fmt.Sprintf("exit status %d", e.Code)
	}
	return "git " + e.Command + ": " + reason
}

// ExitCode returns the exit code of the git command behind err, or -1.
func ExitCode(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return -1
}

// Exec runs git and returns what it printed, also when it fails.
func Exec(ctx context.Context, c Cmd) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := command(ctx, c)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, &stderr
	if c.Stdout == nil {
		cmd.Stdout = &stdout
	}
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return stdout.Bytes(), explain(c, err, stderr.String())
}

func command(ctx context.Context, c Cmd) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", c.Args...)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), redirects),
		[]string{"LC_ALL=C", "GIT_NO_REPLACE_OBJECTS=1", "GIT_OPTIONAL_LOCKS=0"}, c.Env)
	cmd.WaitDelay = 5 * time.Second
	tame(cmd, c.Interactive)
	return cmd
}

// redirects reports whether a variable would point git at another repository
// or index, as those do that git sets for its hooks.
func redirects(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS":
		return true
	}
	return false
}

func explain(c Cmd, err error, stderr string) error {
	if err == nil {
		return nil
	}
	if gone := checkPresent(c.Dir); gone != nil {
		return gone
	}
	if errors.Is(err, exec.ErrNotFound) {
		return fault.Usagef("git is not on PATH; Stile needs git 2.39 or later")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Command: subcommand(c.Args), Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr)}
	}
	return fmt.Errorf("git %s: %w", subcommand(c.Args), err)
}

func checkPresent(dir string) error {
	if _, err := os.Stat(dir); dir != "" && errors.Is(err, fs.ErrNotExist) {
		return fault.Usagef("%s has been moved or deleted; if the repository has moved, run Stile again where it is now", dir)
	}
	return nil
}

func subcommand(args []string) string {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-c" || args[i] == "-C":
			i++
		case !strings.HasPrefix(args[i], "-"):
			return args[i]
		}
	}
	return ""
}
