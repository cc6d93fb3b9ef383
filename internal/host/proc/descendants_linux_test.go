package proc_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stile/stile/internal/host/proc"
)

// daemon leaves a process that has no parent, session, environment or stream in
// common with the command, and writes its id to the file "daemon".
const daemon = `(setsid env -i /bin/sh -c 'echo $$ >daemon; exec sleep 600' <&- >&- 2>&- &)
until test -s daemon; do sleep 0.01; done
`

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never came about: %s", what)
		}
	}
}

func pidIn(t *testing.T, dir, name string) (pid int) {
	t.Helper()
	eventually(t, name, func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})
	return pid
}

func alive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestDaemonEndsWithItsCommand(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	exit, _ := run(t, proc.Command{Argv: proc.Shell(daemon), Dir: dir})
	if exit != (proc.Exit{LeftChildren: true}) || alive(pidIn(t, dir, "daemon")) {
		t.Errorf("got %+v, or the daemon lives", exit)
	}
}

func TestCancelEndsWhatIgnoresSIGTERM(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := proc.Run(ctx, proc.Command{Argv: proc.Shell("trap '' TERM\n" + daemon + "sleep 600"), Dir: dir})
		done <- err
	}()
	pid := pidIn(t, dir, "daemon")
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) || alive(pid) {
		t.Errorf("got %v, or the daemon lives", err)
	}
}

func TestDescendantsEndWithTheHost(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cmd := host(t, dir, daemon+"sleep 600")
	pid := pidIn(t, dir, "daemon")
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the daemon's end", func() bool { return !alive(pid) })
}

func TestKilledKeeper(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	exit, _ := run(t, proc.Command{Argv: proc.Shell("echo $$ >self; kill -9 $PPID; sleep 600"), Dir: dir})
	if exit.Code != 137 || alive(pidIn(t, dir, "self")) {
		t.Errorf("got %+v, or the command lives", exit)
	}
}

func TestKillEndsOnlyItsTag(t *testing.T) {
	t.Parallel()
	dir, other := t.TempDir(), t.TempDir()
	cmd := host(t, dir, daemon+"echo $PPID >keeper; sleep 600")
	host(t, other, daemon+"sleep 600")
	// A stopped keeper cannot clean up after its host.
	if err := errors.Join(syscall.Kill(pidIn(t, dir, "keeper"), syscall.SIGSTOP), cmd.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	bystander := pidIn(t, other, "daemon")
	if err := proc.Kill(dir); err != nil {
		t.Fatal(err)
	}
	if alive(pidIn(t, dir, "daemon")) || alive(pidIn(t, dir, "keeper")) || !alive(bystander) {
		t.Error("the wrong processes are alive")
	}
}

// host runs a command line from a process of its own, which a test can kill.
func host(t *testing.T, dir, line string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PROC_TEST_HOST="+line, "PROC_TEST_TAG="+dir)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}
