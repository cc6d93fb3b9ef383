package proc

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// Bubblewrap is the one kind of sandbox.
const Bubblewrap = "bubblewrap"

// Sandbox confines a command. The zero value confines nothing. A path that does
// not exist is passed over.
type Sandbox struct {
	Kind     string   // [Bubblewrap]; "" or "none" for no sandbox
	ReadOnly []string // besides the user's git settings and Stile's own program
	Writable []string // exceptions to ReadOnly, besides the command's folder
	Hidden   []string // besides ~/.ssh, ~/.gnupg and the sockets of their agents
	// Withheld names more variables that the command does not inherit, whatever the Kind.
	Withheld []string
}

// Confines reports whether a sandbox is asked for.
func (s Sandbox) Confines() bool { return s.Kind != "" && s.Kind != "none" }

// CheckSandbox returns nil if commands can run under that kind of sandbox here,
// and otherwise an error that says why not. It takes a few milliseconds.
func CheckSandbox(ctx context.Context, kind string) error {
	if !(Sandbox{Kind: kind}).Confines() {
		return nil
	}
	_, err := isolation(ctx, kind)
	return err
}

// isolation returns the start of a bubblewrap command line, having seen it work:
// a sandbox that fails to start must never pass for a program that failed.
func isolation(ctx context.Context, kind string) ([]string, error) {
	if kind != Bubblewrap {
		return nil, fault.Usagef("unknown sandbox %q; the only one is %q", kind, Bubblewrap)
	}
	if runtime.GOOS != "linux" {
		return nil, fault.Usagef("sandbox: bubblewrap is asked for, but it runs only on Linux")
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fault.Usagef(`sandbox: bubblewrap is asked for, but "bwrap" is not on PATH; install the bubblewrap package`)
	}
	// Its own process ids keep a command from reaching around the mounts through
	// /proc, and without capabilities not even root can undo them.
	args := []string{"--bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL"}
	out, err := exec.CommandContext(ctx, bwrap, slices.Concat(args, []string{"--", bwrap, "--version"})...).CombinedOutput()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		reason := strings.Join(strings.Fields(string(out)), " ")
		return nil, fault.Usagef("sandbox: bubblewrap is asked for, but does not work here: %s (%w)", reason, err)
	}
	return append([]string{bwrap}, args...), nil
}

// prefix returns the arguments that go before a program which is to run in dir.
func (s Sandbox) prefix(ctx context.Context, dir string) ([]string, error) {
	if !s.Confines() {
		return nil, nil
	}
	args, err := isolation(ctx, s.Kind)
	if err != nil {
		return nil, err
	}
	// A later mount covers an earlier one.
	for _, path := range existing(slices.Concat(trustedFiles(), s.ReadOnly)) {
		args = append(args, "--ro-bind", path, path)
	}
	for _, path := range existing(append([]string{dir}, s.Writable...)) {
		args = append(args, "--bind", path, path)
	}
	for _, path := range existing(slices.Concat(s.Hidden, keyStores())) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			args = append(args, "--tmpfs", path)
		} else {
			args = append(args, "--ro-bind", os.DevNull, path)
		}
	}
	return append(args, "--"), nil
}

// trustedFiles decide what runs outside the sandbox the next time Stile starts or calls git.
func trustedFiles() []string {
	self, _ := os.Executable()
	return slices.Concat([]string{self, os.Getenv("GIT_CONFIG_GLOBAL")},
		below("HOME", ".gitconfig", ".config/git"), below("XDG_CONFIG_HOME", "git"))
}

func keyStores() []string {
	return slices.Concat([]string{os.Getenv("SSH_AUTH_SOCK"), os.Getenv("GNUPGHOME")},
		below("HOME", ".ssh", ".gnupg"),
		below("XDG_RUNTIME_DIR", "gnupg", "gcr", "keyring/ssh", "openssh_agent", "ssh-agent.socket"))
}

// below returns paths inside the folder that a variable names, if it is set.
func below(variable string, names ...string) []string {
	var paths []string
	if folder := os.Getenv(variable); folder != "" {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// existing returns the real names of those paths that exist, as a mount cannot
// be placed on a symbolic link.
func existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		if path == "" {
			continue
		}
		path, err := filepath.Abs(path)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}
