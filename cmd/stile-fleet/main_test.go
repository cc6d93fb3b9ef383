package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/dev/testagent"
	"github.com/stile/stile/internal/ui/cli"
)

func TestMain(m *testing.M) {
	stile := func() {
		os.Exit(cli.Main(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}
	testscript.Main(m, map[string]func(){"stile-fleet": main, "stile": stile, "agent": testagent.Main})
}

func TestOnlyTheFleetLinksTemporal(t *testing.T) {
	t.Parallel()
	for program, want := range map[string]bool{"../stile": false, ".": true} {
		deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", program).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, module := range []string{"go.temporal.io/", "google.golang.org/grpc"} {
			if got := strings.Contains(string(deps), module); got != want {
				t.Errorf("%s links %s: %t, want %t", program, module, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner := w.clone("owner")
	refused := func(code int, want string, env []string, args ...string) {
		t.Helper()
		cmd := owner.command("stile-fleet", args...)
		cmd.Env = append(cmd.Env, env...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), want) {
			t.Errorf("%v: exit %d, %q; want exit %d, %q", args, cmd.ProcessState.ExitCode(), out, code, want)
		}
	}
	refused(2, `unknown runner "tset"`, nil, "worker", "--runner", "tset")
	refused(2, "the program of runner claude is not on this machine", nil, "worker", "--runner", "claude")
	refused(2, "needs a --runner", nil, "worker", "--checks=false")
	refused(2, "--jobs must be at least 1", nil, "worker", "--jobs", "0")
	refused(2, "--jobs must be at least 1", nil, "up", "--jobs", "0")
	refused(2, "--worker-timeout must be at least 1s", nil, "up", "--worker-timeout", "1ms")
	refused(2, `has no namespace "other"`, []string{"TEMPORAL_NAMESPACE=other"}, "worker")
	refused(2, "read Temporal's settings", []string{"TEMPORAL_PROFILE=absent"}, "worker")
	w.server.kill()
	refused(3, "connect to Temporal at "+w.address, nil, "up")

	owner.run("git", "config", "remote.origin.pushurl", w.path("nowhere"))
	refused(2, "a worker must be able to push to origin", nil, "worker")
	owner.write("stile.local.yaml", "push: false\n")
	refused(2, `set "push: true"`, nil, "up")
}
