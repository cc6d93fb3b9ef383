package job_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/proc"
)

func TestSandbox(t *testing.T) {
	testenv.Program(t, "bwrap")
	home, other := t.TempDir(), t.TempDir()
	must(t, testenv.MakeHome(home))
	testenv.Write(t, home, map[string]string{".ssh/id": "secret", "keys/sign": "secret", "keys/sign.pub": "public"})
	socket, err := net.Listen("unix", filepath.Join(other, "s"))
	must(t, err)
	defer socket.Close()
	t.Setenv("HOME", home)
	t.Setenv("SSH_AUTH_SOCK", socket.Addr().String())
	repo := open(t, testenv.Repo(t, map[string]string{"a.txt": "one\n"}))
	testenv.Git(t, repo.Dir, "config", "user.signingkey", "~/keys/sign.pub")
	testenv.Git(t, repo.Dir, "worktree", "add", "-q", "--detach", other+"/linked")

	// Each of these works without the sandbox, and must not in it.
	var checks []job.Check
	for _, line := range []string{
		"touch " + repo.Dir + "/a.txt", "touch " + repo.CommonDir + "/config", "touch " + other + "/linked/a.txt",
		"touch ~/.gitconfig", "touch ../beside", "grep secret ~/.ssh/id", "grep secret ~/keys/sign", "test -S " + other + "/s",
		"test -f " + job.LogPath(repo, "fix/free"),
	} {
		checks = append(checks, job.Check{Run: line, Once: true})
	}
	free := execute(t, repo, job.Spec{ID: "fix/free", Commit: "main", Checks: checks})
	confined := execute(t, repo, job.Spec{ID: "fix/confined", Commit: "main", Checks: checks, Sandbox: proc.Bubblewrap})
	for i, check := range checks {
		if !free.Checks[i].Passed() || confined.Checks[i].Passed() {
			t.Errorf("%s: exit %d when free, %d when confined", check.Run, free.Checks[i].Exit, confined.Checks[i].Exit)
		}
	}

	if !strings.Contains(confined.Checks[0].Output, "sandbox may be the cause") || strings.Contains(confined.Checks[5].Output, "sandbox") {
		t.Errorf("the sandbox is blamed wrongly: %+v", confined.Checks)
	}

	spec := agent(repo, "fix/agent", `touch "$OUT"; cat ready >a.txt && git commit -qam work && echo '{"tokens_in":1}' >"$STILE_USAGE_FILE"`)
	spec.Sandbox, spec.Setup = proc.Bubblewrap, "touch "+outFile(repo)+"; echo two >ready"
	result := execute(t, repo, spec)
	wantFile(t, repo, result, "a.txt", "two\n")
	if _, err := os.Stat(outFile(repo)); err == nil || result.Status != job.OK || result.Usage.TokensIn != 1 {
		t.Errorf("the real repository was written, or the agent was hindered: %+v", result)
	}
}

func TestSandboxWithoutACacheFolder(t *testing.T) {
	testenv.Program(t, "bwrap")
	t.Setenv("XDG_CACHE_HOME", os.DevNull)
	repo := open(t, testenv.Repo(t, nil))
	spec := agent(repo, "fix/1", `touch "$OUT"; rm -rf .git; git rev-parse || pwd >where`)
	spec.Sandbox = proc.Bubblewrap
	where, err := repo.ReadFile(execute(t, repo, spec).Tree, "where")
	if _, statErr := os.Stat(outFile(repo)); statErr == nil || !strings.HasPrefix(string(where), repo.StileDir()) {
		t.Errorf("ran in %q (%v), or reached the real repository", where, err)
	}
}

func TestChildrenInTheSandbox(t *testing.T) {
	repo := newRepo(t)
	testenv.Program(t, "bwrap")
	result := execute(t, repo, job.Spec{ID: "fix/1", Commit: "main", Sandbox: proc.Bubblewrap, Checks: []job.Check{{Run: "true"}, {Run: "sleep 600 &"}}})
	if !result.Checks[0].Passed() || !result.Checks[1].LeftChildren {
		t.Errorf("got %+v", result.Checks)
	}
}

func TestUnavailableSandboxRunsNothing(t *testing.T) {
	repo := open(t, testenv.Repo(t, nil))
	tools := testenv.Tools(t)
	t.Setenv("PATH", tools)
	spec := agent(repo, "fix/1", `echo ran >"$OUT"`)
	spec.Sandbox = proc.Bubblewrap
	refused := func(want string) {
		t.Helper()
		err := job.NewLocal(repo).Start(t.Context(), spec)
		if fault.KindOf(err) != fault.Usage || !strings.Contains(err.Error(), want) || out(repo) != "" {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	refused(`"bwrap" is not on PATH`)
	must(t, os.WriteFile(filepath.Join(tools, "bwrap"), []byte("#!/bin/sh\necho no user namespaces >&2; exit 1"), 0o755))
	refused("does not work here: no user namespaces")
}
