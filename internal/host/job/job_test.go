//go:build unix

package job_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/proc"
)

// specVariable turns the test program into an engine that executes one job.
const specVariable = "JOB_TEST_SPEC"

func TestMain(m *testing.M) {
	if text := os.Getenv(specVariable); text != "" {
		if err := executeJSON(text); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(testenv.Isolate(m))
}

func executeJSON(text string) error {
	var spec job.Spec
	if err := json.Unmarshal([]byte(text), &spec); err != nil {
		return err
	}
	repo, err := git.Open(context.Background(), ".")
	if err == nil {
		_, err = job.Execute(context.Background(), repo, spec)
	}
	return err
}

func open(tb testing.TB, dir string) *git.Repo {
	tb.Helper()
	repo, err := git.Open(tb.Context(), dir)
	must(tb, err)
	tb.Cleanup(func() { repo.Close() })
	return repo
}

func newRepo(t *testing.T) *git.Repo {
	t.Helper()
	t.Parallel()
	return open(t, testenv.Repo(t, map[string]string{"a.txt": "one\n"}))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// agent returns a job whose agent is a shell script. $OUT is a file outside the workspace.
func agent(repo *git.Repo, id, script string) job.Spec {
	return job.Spec{ID: id, Commit: "main", Agent: &job.Agent{
		Command: proc.Shell(script), Role: state.Implementer, Env: []string{"OUT=" + outFile(repo)},
	}}
}

func outFile(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "out") }

func out(repo *git.Repo) string {
	text, _ := os.ReadFile(outFile(repo))
	return string(text)
}

func execute(tb testing.TB, repo *git.Repo, spec job.Spec) job.Result {
	tb.Helper()
	result, err := job.Execute(tb.Context(), repo, spec)
	must(tb, err)
	return result
}

func wantFile(t *testing.T, repo *git.Repo, result job.Result, name, want string) {
	t.Helper()
	if got, err := repo.ReadFile(result.Tree, name); string(got) != want {
		t.Errorf("%s is %q (%v), want %q; result %+v", name, got, err, want, result)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never came about: %s", what)
		}
	}
}

func TestAgentRunsOnceAndItsResultIsACommit(t *testing.T) {
	repo := newRepo(t)
	spec := agent(repo, "fix/1", `echo ran >>"$OUT"; cat >a.txt; git init -q vendor
		echo '{"tokens_in":7,"tokens_out":3,"cost_usd":0.5}' >"$STILE_USAGE_FILE"; echo verdict: done`)
	spec.Base, spec.Agent.Brief = "main", "the brief"
	local := job.NewLocal(repo)
	if _, err := local.Wait(t.Context(), spec.ID); !errors.Is(err, job.ErrUnknown) {
		t.Fatalf("before the start: %v", err)
	}
	must(t, errors.Join(local.Start(t.Context(), spec), local.Start(t.Context(), spec)))
	rival := execute(t, repo, spec)
	result, err := local.Wait(t.Context(), spec.ID)
	must(t, err)

	wantFile(t, repo, result, "a.txt", "the brief")
	if result.Status != job.OK || result.Base != "main" || !strings.Contains(result.Text, "verdict: done") ||
		result.Usage.TokensIn != 7 || result.Attempts != 1 || !slices.Equal(result.Nested, []string{"vendor"}) {
		t.Errorf("result %+v", result)
	}
	later := job.NewLocal(repo)
	must(t, later.Start(t.Context(), spec))
	again, err := later.Wait(t.Context(), spec.ID)
	if err != nil || !reflect.DeepEqual(again, result) || !reflect.DeepEqual(rival, result) || out(repo) != "ran\n" {
		t.Errorf("other callers got %+v and %+v (%v) after %q", again, rival, err, out(repo))
	}
	if got := testenv.Git(t, repo.Dir, "log", "-1", "--format=%T %P", job.RefPrefix+spec.ID); got != result.Tree+" "+result.Commit {
		t.Errorf("the stored commit has %s", got)
	}
	if got := testenv.Git(t, repo.Dir, "status", "--porcelain"); got != "" {
		t.Errorf("the user's checkout changed: %s", got)
	}
}

func TestHowAnAgentEnds(t *testing.T) {
	t.Parallel()
	const spend = `echo '{"cost_usd":1}' >"$STILE_USAGE_FILE"; `
	for name, tc := range map[string]struct {
		script   string
		adjust   func(*job.Spec)
		status   job.Status
		attempts int
		cost     float64
		file     string
	}{
		"failure":           {script: "echo two >a.txt; exit 1", status: job.Failed, attempts: 1, file: "two\n"},
		"hang":              {"sleep 600", func(s *job.Spec) { s.Timeout = time.Millisecond }, job.TimedOut, 1, 0, "one\n"},
		"lasting fault":     {script: "exit 75", status: job.HostFault, attempts: 4, file: "one\n"},
		"no backoff":        {"exit 75", func(s *job.Spec) { s.Backoff = 0 }, job.HostFault, 1, 0, "one\n"},
		"passing fault":     {script: spend + "grep -q two a.txt || { echo two >a.txt; exit 75; }", status: job.OK, attempts: 2, cost: 2, file: "two\n"},
		"fault at the cap":  {spend + "exit 75", func(s *job.Spec) { s.Agent.MaxUSD = 2 }, job.HostFault, 2, 2, "one\n"},
		"missing program":   {"", func(s *job.Spec) { s.Agent.Command = []string{"/no/such/agent"} }, job.HostFault, 4, 0, "one\n"},
		"failed setup":      {"echo two >a.txt", func(s *job.Spec) { s.Setup = "echo three >a.txt; false" }, job.SetupFailed, 0, 0, "one\n"},
		"daemon in setup":   {"echo two >a.txt", func(s *job.Spec) { s.Setup = "sleep 600 &" }, job.OK, 1, 0, "two\n"},
		"deleted workspace": {script: `rm -rf "$PWD"`, status: job.Failed, attempts: 1, file: "one\n"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t)
			spec := agent(repo, "fix/1", tc.script)
			if spec.Backoff = time.Millisecond; tc.adjust != nil {
				tc.adjust(&spec)
			}
			result, cost := execute(t, repo, spec), 0.0
			if result.Usage.CostUSD != nil {
				cost = *result.Usage.CostUSD
			}
			if result.Status != tc.status || result.Attempts != tc.attempts || cost != tc.cost || (result.Error == "") != (tc.status == job.OK) {
				t.Errorf("result %+v, cost %v", result, cost)
			}
			wantFile(t, repo, result, "a.txt", tc.file)
		})
	}
}

func TestCancelKeepsTheFiles(t *testing.T) {
	repo := newRepo(t)
	local := job.NewLocal(repo)
	starting, stop := context.WithCancel(t.Context())
	for _, id := range []string{"fix/cancel", "fix/close"} {
		must(t, local.Start(starting, agent(repo, id, `echo two >a.txt; echo >>"$OUT"; sleep 600`)))
	}
	stop()
	if _, err := local.Wait(starting, "fix/cancel"); !errors.Is(err, context.Canceled) {
		t.Fatalf("an ended wait: %v", err)
	}
	eventually(t, "both agents", func() bool { return out(repo) == "\n\n" })
	must(t, job.NewLocal(repo).Recover(t.Context()))
	if live := job.Running(repo); len(live) != 2 || live[0].ID != "fix/cancel" || live[0].Role != state.Implementer {
		t.Errorf("running: %+v", live)
	}
	if job.Remove(t.Context(), repo, "fix") == nil {
		t.Error("a running job was removed")
	}

	must(t, local.Cancel(t.Context(), "fix/cancel"))
	cancelled, err := local.Wait(t.Context(), "fix/cancel")
	must(t, errors.Join(err, local.Close()))
	closed, _, err := job.Load(repo, "fix/close")
	must(t, err)
	for _, result := range []job.Result{cancelled, closed} {
		wantFile(t, repo, result, "a.txt", "two\n")
		if result.Status != job.Cancelled {
			t.Errorf("result %+v", result)
		}
	}
	if live := job.Running(repo); live != nil {
		t.Errorf("still running: %+v", live)
	}
}

func TestCancelBeforeTheAgent(t *testing.T) {
	repo := newRepo(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := job.Execute(ctx, repo, agent(repo, "fix/1", `echo ran >"$OUT"`))
	if err != nil || result.Status != job.Cancelled || result.Started || out(repo) != "" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestBadSpecRunsNothing(t *testing.T) {
	repo := newRepo(t)
	local := job.NewLocal(repo)
	for want, spoil := range map[string]func(*job.Spec){
		`"nameless" is not a job id`:   func(s *job.Spec) { s.ID = "nameless" },
		`"fix/../x" is not a job id`:   func(s *job.Spec) { s.ID = "fix/../x" },
		`"fix/a\nb" is not a job id`:   func(s *job.Spec) { s.ID = "fix/a\nb" },
		"both an agent and checks":     func(s *job.Spec) { s.Checks = []job.Check{{Run: "true"}} },
		`unknown sandbox "docker"`:     func(s *job.Spec) { s.Sandbox = "docker" },
		`copy: "../key" is not a path`: func(s *job.Spec) { s.Copy = []string{"../key"} },
		`unknown runner "nobody"`:      func(s *job.Spec) { s.Agent.Command, s.Agent.Runner = nil, "nobody" },
	} {
		spec := agent(repo, "fix/1", `echo ran >"$OUT"`)
		spoil(&spec)
		err := local.Start(t.Context(), spec)
		if err == nil {
			_, err = local.Wait(t.Context(), spec.ID)
		}
		if fault.KindOf(err) != fault.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := local.Wait(t.Context(), "fix/1"); !errors.Is(err, job.ErrUnknown) || out(repo) != "" {
		t.Errorf("afterwards: %v, and the agent wrote %q", err, out(repo))
	}
}

func TestForgetAndRemove(t *testing.T) {
	repo := newRepo(t)
	run := func(id string) { execute(t, repo, agent(repo, id, `echo said; pwd >>"$OUT"`)) }
	run("fix-more/1")
	run("fix/1")
	must(t, job.Forget(t.Context(), repo, "fix/1"))
	run("fix/1")
	dirs := strings.Fields(out(repo))
	if len(dirs) != 3 {
		t.Fatalf("ran in %q", dirs)
	}

	must(t, job.Remove(t.Context(), repo, "fix"))
	for id, want := range map[string]bool{"fix/1": false, "fix-more/1": true} {
		log, _ := os.ReadFile(job.LogPath(repo, id))
		if _, stored, err := job.Load(repo, id); err != nil || stored != want || strings.Contains(string(log), "said") != want {
			t.Errorf("%s: stored %v, log %q, %v", id, stored, log, err)
		}
	}
	if _, err := os.Stat(dirs[2]); err == nil {
		t.Error("the workspace is still there")
	}
}
