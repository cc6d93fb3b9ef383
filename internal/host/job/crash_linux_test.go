package job_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/workspace"
)

// engine returns another process that executes one job, run by wrapper if there is one.
func engine(t *testing.T, repo *git.Repo, spec job.Spec, wrapper ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	text, err := json.Marshal(spec)
	must(t, err)
	argv := slices.Concat(wrapper, []string{self})
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = repo.Dir, append(os.Environ(), specVariable+"="+string(text))
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have finished
	_ = cmd.Wait()
}

// stubborn is the start of an agent that outlasts a SIGTERM, and that writes
// "overlap" to $OUT if an earlier one is still running.
const stubborn = `trap '' TERM
for pid in $(cat "$OUT.pids" 2>/dev/null); do grep -qs '^State:.[^ZX]' /proc/$pid/status && echo overlap >>"$OUT"; done
echo $$ >>"$OUT.pids"
`

func TestKilledMidJob(t *testing.T) {
	repo := newRepo(t)
	cmd := engine(t, repo, agent(repo, "fix/1", stubborn+`echo half >a.txt; pwd >>"$OUT"; sleep 600`))
	must(t, cmd.Start())
	eventually(t, "the agent", func() bool { return out(repo) != "" })
	if live := job.Running(repo); len(live) != 1 {
		t.Errorf("running: %+v", live)
	}
	kill(cmd)

	local := job.NewLocal(repo)
	must(t, local.Recover(t.Context()))
	if _, err := os.Stat(strings.TrimSpace(out(repo))); err == nil || job.Running(repo) != nil {
		t.Error("the dead job still has a workspace, or is listed")
	}
	for range 2 {
		if _, err := local.Wait(t.Context(), "fix/1"); !errors.Is(err, job.ErrLost) {
			t.Fatalf("got %v", err)
		}
	}
	wantFile(t, repo, execute(t, repo, agent(repo, "fix/1", stubborn+"echo two >>a.txt")), "a.txt", "one\ntwo\n")
	if strings.Contains(out(repo), "overlap") {
		t.Error("two agents ran at once")
	}
}

func TestKilledAtAnyMoment(t *testing.T) {
	repo := newRepo(t)
	spec := agent(repo, "fix/whole", stubborn+`echo ran >>"$OUT"; echo two >>a.txt`)
	spec.Setup = "touch ready"
	start := time.Now()
	must(t, engine(t, repo, spec).Run())
	span := time.Since(start)
	want, _, err := job.Load(repo, spec.ID)
	must(t, err)

	random := rand.New(rand.NewPCG(1, 2))
	for i := range 12 {
		spec.ID = fmt.Sprintf("fix/%d", i)
		must(t, os.Remove(outFile(repo)+".pids"))
		cmd := engine(t, repo, spec)
		must(t, cmd.Start())
		time.Sleep(time.Duration(random.Float64() * float64(span)))
		kill(cmd)
		_, stored, err := job.Load(repo, spec.ID)
		must(t, err)
		before := out(repo)
		if got := execute(t, repo, spec); got.Tree != want.Tree || got.Status != job.OK || stored && out(repo) != before {
			t.Errorf("kill %d: %+v, stored before: %v", i, got, stored)
		}
	}
	if strings.Contains(out(repo), "overlap") {
		t.Error("two agents ran at once")
	}
	testenv.Git(t, repo.Dir, "fsck", "--strict")
}

func TestKilledWhileTakingFiles(t *testing.T) {
	repo := newRepo(t)
	// The filter holds the engine still at the moment when it takes the new file.
	gate := outFile(repo) + ".gate"
	testenv.Git(t, repo.Dir, "config", "filter.gate.clean", fmt.Sprintf("if mkdir %s 2>/dev/null; then while test -d %[1]s; do sleep 0.05; done; fi; cat", gate))
	spec := agent(repo, "fix/1", `echo ran >>"$OUT"; echo 'new filter=gate' >.gitattributes; echo paid >new; echo verdict: done`)
	cmd := engine(t, repo, spec)
	must(t, cmd.Start())
	eventually(t, "the taking", func() bool { _, err := os.Stat(gate); return err == nil })
	kill(cmd)

	result, err := job.NewLocal(repo).Wait(t.Context(), spec.ID)
	must(t, err)
	wantFile(t, repo, result, "new", "paid\n")
	if !strings.Contains(result.Text, "done") || out(repo) != "ran\n" {
		t.Errorf("result %+v after %q", result, out(repo))
	}
}

func TestRecoverDropsAWorkspaceThatNoJobLeft(t *testing.T) {
	repo := newRepo(t)
	ws, err := workspace.Open(t.Context(), repo, workspace.Request{Owner: "other", Commit: testenv.Git(t, repo.Dir, "rev-parse", "main")})
	must(t, err)
	for _, inUse := range []bool{true, false} {
		must(t, job.NewLocal(repo).Recover(t.Context()))
		if _, err := os.Stat(ws.Dir); (err == nil) != inUse {
			t.Errorf("in use: %v, but %v", inUse, err)
		}
		ws.Leave()
	}
}

func TestStaleRefLock(t *testing.T) {
	repo := newRepo(t)
	testenv.Write(t, repo.CommonDir, map[string]string{job.RefPrefix + "fix/1.lock": ""})
	wantFile(t, repo, execute(t, repo, agent(repo, "fix/1", "echo two >a.txt")), "a.txt", "two\n")
}

func TestFullDiskLosesNothing(t *testing.T) {
	repo := newRepo(t)
	// For the first engine, the object store is a small file system that the
	// agent's file does not fit into.
	objects := filepath.Join(repo.CommonDir, "objects")
	testenv.Git(t, repo.Dir, "clone", "-q", "--bare", "--no-hardlinks", ".", ".git/saved")
	spec := agent(repo, "fix/1", `echo ran >>"$OUT"; head -c 500000 /dev/urandom >big; cp big "$OUT.big"`)
	output, err := engine(t, repo, spec, testenv.Program(t, "bwrap"), "--dev-bind", "/", "/", "--size", "131072", "--tmpfs", objects,
		"sh", "-c", `cp -R .git/saved/objects .git && exec "$0"`).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "No space left on device") || !strings.Contains(string(output), "its files stay in") {
		t.Fatalf("got %v: %s", err, output)
	}

	// Another job must not be given the workspace meanwhile.
	execute(t, repo, agent(repo, "fix/2", "true"))
	big, err := os.ReadFile(outFile(repo) + ".big")
	must(t, err)
	if got, err := repo.ReadFile(execute(t, repo, spec).Tree, "big"); string(got) != string(big) || out(repo) != "ran\n" {
		t.Errorf("got %d bytes (%v) after %q", len(got), err, out(repo))
	}
}
