//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stile/stile/internal/dev/corpus"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
)

const memoryCap = 512 << 20

// head keeps the start of an output. A child's peak of memory is never below
// that of its parent, which therefore must stay small.
type head struct{ strings.Builder }

func (h *head) Write(p []byte) (int, error) {
	if h.Len() < 1<<20 {
		h.Builder.Write(p)
	}
	return len(p), nil
}

// capped runs the program, and requires that it ends by itself within the
// memory cap. Its allowance of processor time is one that only a quadratic step
// could use up.
func capped(t *testing.T, dir string, args ...string) (output string, code int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -t 60 && exec stile "$@"`, "sh"}, args...)...)
	var out head
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &out
	cmd.Env = append(testenv.Vars(t.TempDir()), "PATH="+os.Getenv("PATH"))
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	t.Logf("%v of processor time, %d MB", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), usage.Maxrss>>10)
	if code = cmd.ProcessState.ExitCode(); code < 0 || code > 2 || strings.Contains(out.String(), "goroutine ") {
		t.Fatalf("%v: %.2000s", cmd.ProcessState, &out)
	}
	if usage.Maxrss<<10 > memoryCap && !instrumented() {
		t.Errorf("it used %d MB", usage.Maxrss>>10)
	}
	return out.String(), code
}

func tryExtremes(t *testing.T, extremes []corpus.Extreme) {
	t.Helper()
	for _, e := range extremes {
		t.Run(e.Name, func(t *testing.T) {
			dir := t.TempDir()
			if err := e.Write(dir); err != nil {
				t.Fatal(err)
			}
			out, code := capped(t, dir, e.Args...)
			if e.Refusal == "" && strings.Contains(out, "than the limit of") || e.Refusal != "" && (code == 0 || !strings.Contains(out, e.Refusal)) {
				t.Errorf("exit code %d: %.500s", code, out)
			}
		})
	}
}

func TestBeyondEachLimitIsRefused(t *testing.T) {
	t.Parallel()
	tryExtremes(t, corpus.Refused())
}

func needsHeavy(t *testing.T) {
	t.Helper()
	if os.Getenv("STILE_TEST_HEAVY") == "" || instrumented() {
		t.Skip("takes about a minute; set STILE_TEST_HEAVY, without -race")
	}
}

func TestWithinEachLimitFitsTheCap(t *testing.T) {
	t.Parallel()
	needsHeavy(t)
	tryExtremes(t, corpus.Accepted())
}

func TestDecidingOnTheLongestStateFitsTheCap(t *testing.T) {
	t.Parallel()
	needsHeavy(t)
	dir := repoWithRun(t, map[string]string{"runs/r/state.yaml": corpus.LongState(16<<20 - 1000)})
	if out, code := capped(t, dir, "pause", "r"); code != 0 {
		t.Fatal(out)
	}
	if diff := testenv.Git(t, dir, "diff", "run/r^!", "--", "runs/r/state.yaml"); !strings.Contains(diff, "+phase: paused") || len(diff) > 1000 {
		t.Errorf("the change is %.1000s", diff)
	}
}

// instrumented reports whether the race detector is in the program, and so in its memory.
func instrumented() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestTheLargestPlanIsListed(t *testing.T) {
	t.Parallel()
	needsHeavy(t)
	const gates = "gates:\n  G0: { approved: true }\n  G1: { approved: true }\n  G2: { approved: false }\n"
	files := map[string]string{"runs/r/state.yaml": "run: r\nbranch: run/r\nphase: implement\nprofile: standard\n" + gates}
	var spec strings.Builder
	for task := 1; task <= state.MaxTasks; task++ {
		files[fmt.Sprintf("runs/r/tasks/t%d.yaml", task)] = fmt.Sprintf("id: t%d\nrequirements: [R%[1]d]\nfile_contact_surface: [a%[1]d]\n", task)
		fmt.Fprintf(&spec, "\n### R%d — A thing\n\n", task)
		for criterion := range 20 {
			fmt.Fprintf(&spec, "- [ ] AC%d.%d — It holds.\n", task, criterion+1)
		}
	}
	files["runs/r/spec.md"] = "## Requirements\n" + spec.String()
	if out, _ := capped(t, repoWithRun(t, files), "status", "--json"); !strings.Contains(out, `"problem": null`) {
		t.Error(out)
	}
}

// repoWithRun returns a repository that has files on the branch run/r.
func repoWithRun(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, files)
	for _, args := range []string{
		"init -qb main", "config user.name Tester", "config user.email tester@example.test", "config commit.gpgsign false",
		"commit -q --allow-empty -m Start", "switch -qc run/r", "add .", "commit -qm Stage", "switch -q main",
	} {
		testenv.Git(t, dir, strings.Fields(args)...)
	}
	return dir
}
