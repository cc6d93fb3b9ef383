//go:build unix

package job_test

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/host/job"
)

func TestChecks(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		job.Check
		limit  time.Duration
		want   job.CheckResult
		runs   int
		output string
	}{
		"pass":          {Check: job.Check{Run: "cat a.txt"}, runs: 1, output: "one\n"},
		"fail":          {Check: job.Check{Run: "echo no >&2; exit 3"}, want: job.CheckResult{Exit: 3}, runs: 2, output: "no\n"},
		"fail once":     {Check: job.Check{Run: "false", Once: true}, want: job.CheckResult{Exit: 1}, runs: 1},
		"flaky":         {Check: job.Check{Run: "test -f seen || { touch seen; echo first; false; }"}, want: job.CheckResult{Flaky: true}, runs: 2, output: "first\n"},
		"mends itself":  {Check: job.Check{Run: "grep -q two a.txt || { echo two >a.txt; false; }"}, want: job.CheckResult{Exit: 1}, runs: 2},
		"missing":       {Check: job.Check{Run: "no-such-program"}, want: job.CheckResult{Exit: 127}, runs: 1, output: "no-such-program"},
		"not a program": {Check: job.Check{Run: "./a.txt"}, want: job.CheckResult{Exit: 126}, runs: 1, output: "a.txt"},
		"hang":          {Check: job.Check{Run: "trap 'exit 0' TERM; sleep 600"}, limit: 50 * time.Millisecond, want: job.CheckResult{Exit: 124, TimedOut: true}, output: "limit of 50ms"},
		"flood":         {Check: job.Check{Run: "echo head; yes"}, want: job.CheckResult{Exit: 124, Flooded: true}, runs: 1, output: "64 MiB"},
		"children":      {Check: job.Check{Run: "sleep 600 &"}, want: job.CheckResult{Exit: 124, LeftChildren: true}, runs: 1, output: "left processes"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t)
			tc.ID, tc.Run = name, "echo >>"+outFile(repo)+"; "+tc.Run
			result := execute(t, repo, job.Spec{ID: "fix/checks", Commit: "main", CheckTimeout: tc.limit, Checks: []job.Check{tc.Check}})
			if result.Status != job.OK || len(result.Checks) != 1 {
				t.Fatalf("result %+v", result)
			}
			got := result.Checks[0]
			if !strings.Contains(got.Output, tc.output) || len(got.Output) > 64<<10 {
				t.Errorf("output of %d bytes: %.200q", len(got.Output), got.Output)
			}
			tc.want.ID, tc.want.Run, got.Output = name, tc.Run, ""
			if runs := len(out(repo)); !reflect.DeepEqual(got, tc.want) || tc.runs > 0 && runs != tc.runs {
				t.Errorf("got %+v in %d runs, want %+v in %d", got, runs, tc.want, tc.runs)
			}
			if got.CannotStart() != (name == "missing" || name == "not a program") {
				t.Errorf("cannot start: %v", got.CannotStart())
			}
		})
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	repo := newRepo(t)
	result := execute(t, repo, job.Spec{ID: "fix/checks", Commit: "main", Checks: []job.Check{{Run: `printf '\377\0'; seq 100000`}}})
	got := result.Checks[0].Output
	const printed = 2 + 588895
	head, rest, _ := strings.Cut(got, "\n[... ")
	gap, tail, _ := strings.Cut(rest, " bytes left out ...]\n")
	if !strings.HasPrefix(head, "?\x001\n2\n") || !strings.HasSuffix(tail, "99999\n100000\n") || len(got) > 64<<10 || gap != strconv.Itoa(printed-len(head)-len(tail)) {
		t.Errorf("kept %d bytes: %.40q", len(got), got)
	}
}

func TestChecksSeeOnlyWhatWasTaken(t *testing.T) {
	repo := newRepo(t)
	build := agent(repo, "fix/build", "echo two >a.txt; echo cheat >.gitignore; touch cheat")
	build.Setup = "echo setup >>" + outFile(repo) + "; touch ready"
	built := execute(t, repo, build)
	check := func(id, commit, line string) {
		t.Helper()
		result := execute(t, repo, job.Spec{ID: id, Commit: commit, Setup: build.Setup, Checks: []job.Check{{Run: line}}})
		if !result.Checks[0].Passed() {
			t.Errorf("%s: %+v", id, result.Checks)
		}
	}
	check("fix/base", "main", "test -f ready && test ! -e cheat && grep one a.txt")
	if built.Setup == nil || out(repo) != "setup\n" {
		t.Errorf("setup ran as %q on one commit", out(repo))
	}
	check("fix/work", job.RefPrefix+build.ID, "test -f ready && test ! -e cheat && grep two a.txt")
}

func TestWithheldVariablesReachNoCheck(t *testing.T) {
	repo := newRepo(t)
	spec := job.Spec{ID: "r/withheld", Commit: "main", Withheld: []string{"TZ"}, Checks: []job.Check{{ID: "env", Run: `echo "$TZ,$LC_ALL"`}}}
	result, err := job.Execute(t.Context(), repo, spec)
	must(t, err)
	if got := result.Checks[0].Output; got != ",C\n" {
		t.Errorf("the check saw %q, want LC_ALL alone", got)
	}
}
