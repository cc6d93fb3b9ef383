package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/runner"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

func run(t *testing.T, req runner.Request) runner.Result {
	t.Helper()
	result, err := runner.Run(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// request names a runner, with a PATH that holds no agent program.
func request(t *testing.T, name string) runner.Request {
	t.Helper()
	return runner.Request{
		Runner: name, Role: state.Implementer, Dir: t.TempDir(), Scratch: t.TempDir(),
		Env: []string{"PATH=" + testenv.Tools(t)},
	}
}

// standIn is a request whose program is a shell script of that name.
func standIn(t *testing.T, name, script string) runner.Request {
	t.Helper()
	req := request(t, name)
	bin := strings.TrimPrefix(req.Env[0], "PATH=")
	// Written by a child: a file that this process had open for writing while
	// another test forked could not be executed.
	req.Command = []string{"sh", "-c", `cat > "$0" && chmod +x "$0"`, filepath.Join(bin, name)}
	req.Brief = "#!/bin/sh\n" + script + "\n"
	if got := run(t, req); got.Status != runner.OK {
		t.Fatal(got.Error)
	}
	req.Command, req.Brief = nil, ""
	return req
}

func TestMissingProgramIsAHostFault(t *testing.T) {
	t.Parallel()
	for _, name := range runner.Names() {
		got := run(t, request(t, name))
		if got.Status != runner.HostFault || got.Fault != runner.FaultMissing || got.Started || !strings.Contains(got.Error, "npm install -g") {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	noScratch := request(t, "copilot")
	noScratch.Scratch = ""
	for want, req := range map[string]runner.Request{
		`unknown runner "cluade": use claude, codex`: request(t, "cluade"),
		"no scratch folder":                          noScratch,
	} {
		if _, err := runner.Run(t.Context(), req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnfitHostIsReportedBeforeStarting(t *testing.T) {
	t.Parallel()
	underGit, comma, nested := request(t, "claude"), request(t, "gemini"), request(t, "codex")
	underGit.Dir = filepath.Join(underGit.Dir, ".git", "stile", "work")
	comma.Scratch = filepath.Join(comma.Scratch, "a,b")
	nested.Sandbox.Kind = proc.Bubblewrap
	cases := map[string]runner.Request{"below a .git folder": underGit, "has a comma": comma}
	if os.Geteuid() == 0 {
		cases["run Stile as another user"] = nested
	}
	for want, req := range cases {
		if got := run(t, req); got.Status != runner.HostFault || got.Started || !strings.Contains(got.Error, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestExitBeforeAnyAnswerIsAHostFault(t *testing.T) {
	t.Parallel()
	for _, name := range runner.Names() {
		got := run(t, standIn(t, name, `printf 'error: unknown option\n    at main (error.js:1)\nTry --help.\n' >&2; exit 2`))
		if got.Fault != runner.FaultOther || got.Started || got.Error != name+": no model answered: exit code 2: error: unknown option" {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestNoRoleSkipsPermissions(t *testing.T) {
	t.Parallel()
	for _, name := range runner.Names() {
		req := standIn(t, name, `printf '%s\n' "$@" > argv`)
		for _, req.Role = range state.Roles() {
			run(t, req)
			argv, err := os.ReadFile(filepath.Join(req.Dir, "argv"))
			if err != nil {
				t.Fatal(err)
			}
			for _, flag := range []string{"danger", "bypass", "yolo", "allow-all", "--auto\n", "--skip"} {
				if strings.Contains(string(argv), flag) {
					t.Errorf("%s as %s is given %q:\n%s", name, req.Role, flag, argv)
				}
			}
		}
	}
}

func TestFoundLaunchesNothing(t *testing.T) {
	witness := filepath.Join(t.TempDir(), "launched")
	t.Setenv("PATH", strings.TrimPrefix(standIn(t, "gemini", "touch "+witness).Env[0], "PATH="))
	if got := runner.Found(); !slices.Equal(got, []string{"gemini"}) {
		t.Errorf("found %v", got)
	}
	if _, err := os.Stat(witness); err == nil {
		t.Error("the program was launched")
	}
}

func TestVendor(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ runner, model, want string }{
		{"claude", "", "anthropic"},
		{"codex", "", "openai"},
		{"gemini", "flash", "google"},
		{"copilot", "claude-haiku-4.5", "anthropic"},
		{"copilot", "GPT-4.1", "openai"},
		{"copilot", "", "copilot"},
		{"opencode", "google-vertex/claude-sonnet-4@latest", "anthropic"},
		{"opencode", "local/egpt", "opencode"},
		{"mine", "o3-mini", "openai"},
	} {
		if got := runner.Vendor(c.runner, c.model); got != c.want {
			t.Errorf("Vendor(%q, %q) = %q, want %q", c.runner, c.model, got, c.want)
		}
	}
}
