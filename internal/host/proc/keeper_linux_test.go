package proc_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/proc"
)

func init() {
	if role := os.Getenv("PROC_TEST_PART"); role != "" {
		_ = os.Unsetenv("PROC_TEST_PART")
		play(role)
		os.Exit(0)
	}
}

// play is the body of the processes that the tests here start.
func play(role string) {
	switch part, arg, _ := strings.Cut(role, " "); part {
	case "keeper":
		fmt.Println("left children:", proc.KeepWithoutAdopting([]string{"/bin/sh", "-c", arg}))
	case "host":
		exit, err := proc.Run(context.Background(), proc.Command{Argv: proc.Shell(arg), Timeout: 3 * time.Second})
		fmt.Println("timed out:", exit.TimedOut, err)
	case "asker":
		fmt.Println("in a job:", proc.InJobOf(arg), proc.InJobOf("/"))
	}
}

func helper(t *testing.T, dir, part string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PROC_TEST_PART="+part)
	return cmd
}

func TestGroupEndsThoughNoMarkIsSeen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	out, err := helper(t, dir, "keeper env -i sleep 600 >&- 2>&- & echo $! >orphan").Output()
	if err != nil || !strings.Contains(string(out), "left children: true") {
		t.Errorf("got %s (%v)", out, err)
	}
	eventually(t, "the orphan's end", func() bool { return !alive(pidIn(t, dir, "orphan")) })
}

func TestTimeWhileSuspendedDoesNotCount(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// The command stops its host, and then blocks on output until that reads again.
	cmd := helper(t, dir, "host until test -s host; do sleep 0.01; done; kill -STOP $(cat host); echo $$ >stopped; seq 100000")
	var out strings.Builder
	cmd.Stdout = &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, dir, map[string]string{"host": fmt.Sprint(cmd.Process.Pid)})
	pidIn(t, dir, "stopped")
	time.Sleep(3500 * time.Millisecond)
	if err := errors.Join(cmd.Process.Signal(syscall.SIGCONT), cmd.Wait()); err != nil || !strings.Contains(out.String(), "timed out: false <nil>") {
		t.Errorf("got %s (%v)", &out, err)
	}
}

func TestJobIsKnownWithoutEnvironmentOrAncestors(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	asker := helper(t, dir, "")
	// The daemon outlives its keeper, and so its job.
	const line = `(setsid env -i PATH="$PATH" PROC_TEST_PART="asker $PWD" sh -c 'echo $$ >daemon
		for _ in $(seq 6000); do test -e over || sleep 0.01; done; "$0" >answer' "$0" <&- >&- 2>&- &)
		until test -s daemon; do sleep 0.01; done; kill -9 $PPID`
	run(t, proc.Command{Argv: append([]string{"sh", "-c", line}, asker.Args...), Dir: dir, Env: []string{proc.Origin(dir)}})
	testenv.Write(t, dir, map[string]string{"over": ""})
	eventually(t, "the daemon's end", func() bool { return !alive(pidIn(t, dir, "daemon")) })
	if answer, _ := os.ReadFile(filepath.Join(dir, "answer")); !strings.Contains(string(answer), "in a job: true false") || proc.InJobOf(dir) {
		t.Errorf("the daemon said %q, or this process is taken for a job", answer)
	}
}
