package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/dev/testagent"
	"github.com/stile/stile/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"stile": main, "agent": testagent.Main})
}

// TestScript runs each file of testdata/script against the real program.
func TestScript(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptParams(t, "testdata/script"))
}

// searchPath returns a PATH with Stile, the scripted agent and the usual tools.
// A short run leaves out every test that starts the program.
func searchPath(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("starts the program")
	}
	stile, err := exec.LookPath("stile")
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(stile) + string(os.PathListSeparator) + testenv.Tools(t)
}

// scriptParams runs a folder of scripts. Those whose names start with "long_" are among the slow tests.
func scriptParams(t *testing.T, dir string) testscript.Params {
	t.Helper()
	path := searchPath(t)
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			if strings.HasPrefix(filepath.Base(env.WorkDir), "script-long_") {
				testenv.Heavy(env.T())
			}
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, testenv.Vars(home)...)
			env.Setenv("PATH", path)
			env.Setenv("AGENT_DIR", filepath.Join(env.WorkDir, "agent"))
			return testenv.MakeHome(home)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "repo": repo, "project": project},
	}
}

// exits runs a program and requires an exact exit code: exits CODE PROGRAM ARG...
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	wantExit(ts, args[0], args[1], args[2:]...)
}

func wantExit(ts *testscript.TestScript, want, program string, args ...string) {
	code := 0
	err := ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit code %d, want %s", code, want)
	}
}

// repo makes the current folder a repository on main with its files committed.
func repo(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) > 0 {
		ts.Fatalf("usage: repo")
	}
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Start"))
}

// project enters the folder "repo" and makes it a repository, whose jobs go to
// the scripted agent. The rest of its stile.yaml is the script's.
func project(ts *testscript.TestScript, neg bool, args []string) {
	dir := ts.MkAbs("repo")
	ts.Check(os.MkdirAll(dir, 0o777))
	own, _ := os.ReadFile(filepath.Join(dir, "stile.yaml"))
	const agent = "runner: test\nrunners: {test: {command: [agent]}}\nbackoff: 1ms\n"
	ts.Check(os.WriteFile(filepath.Join(dir, "stile.yaml"), append([]byte(agent), own...), 0o666))
	ts.Check(ts.Chdir(dir))
	repo(ts, neg, args)
}
