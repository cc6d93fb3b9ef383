package main

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/proc"
)

// TestSecurity runs testdata/security: what docs/security.md promises.
func TestSecurity(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ssh-agent")
	testscript.Run(t, securityParams(t, "testdata/security"))
}

// TestSandbox runs testdata/sandbox, whose scripts find bubblewrap in $BWRAP
// and not on their PATH.
func TestSandbox(t *testing.T) {
	t.Parallel()
	bwrap := testenv.Program(t, "bwrap")
	if err := proc.CheckSandbox(t.Context(), proc.Bubblewrap); err != nil {
		testenv.Missing(t, "a bubblewrap that works: "+err.Error())
	}
	params := securityParams(t, "testdata/sandbox")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("BWRAP", bwrap)
		return setup(env)
	}
	testscript.Run(t, params)
}

func securityParams(t *testing.T, dir string) testscript.Params {
	t.Helper()
	params := scriptParams(t, dir)
	params.Cmds["tamper"], params.Cmds["ssh-agent"] = tamper, sshAgent
	return params
}

// tamper commits by hand what a shell command does in a run's folder, as anyone
// who can push could: tamper [-as NAME] [-m SUBJECT] [-on BRANCH] SLUG COMMAND
func tamper(ts *testscript.TestScript, neg bool, args []string) {
	flags := flag.NewFlagSet("tamper", flag.ContinueOnError)
	name, subject, on := flags.String("as", "Tester", ""), flags.String("m", "Change by hand", ""), flags.String("on", "", "")
	if ts.Check(flags.Parse(args)); neg || flags.NArg() != 2 {
		ts.Fatalf("usage: tamper [-as NAME] [-m SUBJECT] [-on BRANCH] SLUG COMMAND")
	}
	// The subshell's exit is the command's, and a commit of nothing fails.
	const script = `ref=refs/heads/$1 tree=$(mktemp -d) && git worktree add -q --detach "$tree" "$ref"
		(cd "$tree/runs/$2" && eval "$3")
		git -C "$tree" add -A && git -C "$tree" -c user.name="$4" commit -qm "$5" || exit 1
		git update-ref "$ref" "$(git -C "$tree" rev-parse HEAD)"
		git worktree remove --force "$tree"`
	slug := flags.Arg(0)
	ts.Check(ts.Exec("sh", "-ec", script, "tamper", cmp.Or(*on, "run/"+slug), slug, flags.Arg(1), *name, *subject))
}

// sshAgent starts an ssh-agent that ends with the script, and gives it keys: ssh-agent KEY...
func sshAgent(ts *testscript.TestScript, _ bool, keys []string) {
	// The path of a socket has to be short.
	dir, err := os.MkdirTemp("", "agent")
	ts.Check(err)
	socket := filepath.Join(dir, "socket")
	agent := exec.Command("ssh-agent", "-D", "-a", socket)
	agent.Env = []string{}
	out, err := agent.StdoutPipe()
	ts.Check(err)
	ts.Check(agent.Start())
	ts.Defer(func() {
		_ = agent.Process.Kill()
		_ = agent.Wait()
		os.RemoveAll(dir)
	})
	// It listens before it prints.
	_, err = out.Read(make([]byte, 1))
	ts.Check(err)
	ts.Setenv("SSH_AUTH_SOCK", socket)
	ts.Check(ts.Exec("ssh-add", keys...))
}
