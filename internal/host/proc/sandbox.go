package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// The kinds of sandbox.
const (
	None       = "none"
	Auto       = "auto" // Bubblewrap where that works, else None
	Bubblewrap = "bubblewrap"
)

// Sandbox confines a command. The zero value confines nothing. A path that does
// not exist is passed over, and of two paths that hold a file, the inner one counts.
type Sandbox struct {
	Kind     string
	ReadOnly []string // besides the user's git settings and Stile's own program
	Writable []string // besides the command's folder, and the user's home and caches
	Hidden   []string // besides ~/.ssh, ~/.gnupg and the sockets of their agents
	// Withheld names more variables that the command does not inherit, whatever the Kind.
	Withheld []string
	// GitHubLogin lets through the user's GitHub token, for an agent program that
	// logs in with it. No other command gets the token of any forge.
	GitHubLogin bool
}

// Confines reports whether a sandbox is to be used where one works.
func (s Sandbox) Confines() bool { return s.Kind != "" && s.Kind != None }

// Required reports whether the command must not run without a sandbox.
func (s Sandbox) Required() bool { return s.Confines() && s.Kind != Auto }

// CheckSandbox returns an error that says why, if that kind of sandbox is
// required and does not work here. It takes a few milliseconds.
func CheckSandbox(ctx context.Context, kind string) error {
	if !(Sandbox{Kind: kind}).Required() {
		return nil
	}
	if kind != Bubblewrap {
		return fault.Usagef("unknown sandbox %q", kind)
	}
	if _, err := bubblewrap(ctx, nil); err != nil {
		return fault.Usagef("sandbox: bubblewrap is asked for, but %w", err)
	}
	return nil
}

// Unconfined returns "" if that kind of sandbox confines jobs on this machine.
// Otherwise it returns a line for a person: that it does not, why, and what helps.
func Unconfined(ctx context.Context, kind string) string {
	const start = "agents run unconfined, with all your rights: "
	if !(Sandbox{Kind: kind}).Confines() {
		return start + `stile.yaml has "sandbox: none"; remove that line to confine them`
	}
	if _, err := bubblewrap(ctx, nil); err != nil && kind == Auto {
		return start + err.Error()
	}
	return ""
}

// prefix returns the arguments that go before a program which is to run in dir.
func (s Sandbox) prefix(ctx context.Context, dir string) ([]string, error) {
	if !s.Confines() {
		return nil, nil
	}
	args, err := bubblewrap(ctx, s.mounts(dir))
	switch {
	case err == nil:
		return args, nil
	case s.Kind == Auto && Unconfined(ctx, Auto) != "":
		return nil, ctx.Err()
	}
	return nil, fault.Usagef("start the sandbox: %w", err)
}

// bubblewrap returns the start of a command line with those mounts, having seen it
// work: a sandbox that fails to start must never pass for a program that failed.
func bubblewrap(ctx context.Context, mounts []string) ([]string, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("it runs only on Linux; run Stile in a container or a virtual machine")
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New(`"bwrap" is not on PATH; install the bubblewrap package`)
	}
	// Its own process ids keep a command from reaching around the mounts through /proc.
	args := slices.Concat([]string{bwrap, "--bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc"}, capabilities(), mounts, []string{"--"})
	out, err := exec.CommandContext(ctx, bwrap, append(slices.Clone(args[1:]), bwrap, "--version")...).CombinedOutput()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		reason := strings.Join(strings.Fields(string(out)), " ")
		return nil, fmt.Errorf("bwrap does not work here: %s (%w); allow it to make user namespaces", reason, err)
	}
	return args, nil
}

// capabilities leaves root what installers and test suites expect of root, and
// nothing with which it could undo a mount.
func capabilities() []string {
	args := []string{"--cap-drop", "ALL"}
	if os.Geteuid() == 0 {
		for _, name := range []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "NET_BIND_SERVICE"} {
			args = append(args, "--cap-add", "CAP_"+name)
		}
	}
	return args
}
