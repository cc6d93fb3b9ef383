//go:build unix

package job_test

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/format/testrun"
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

func TestACheckThatDeletesItsWorkspaceFails(t *testing.T) {
	repo := newRepo(t)
	result := execute(t, repo, job.Spec{ID: "fix/checks", Commit: "main", Checks: []job.Check{{Run: `rm -rf "$PWD"`}, {Run: "true"}}})
	if result.Status != job.OK || len(result.Checks) != 2 {
		t.Fatalf("result %+v", result)
	}
	for _, check := range result.Checks {
		if check.Passed() || !strings.Contains(check.Output, "deleted") {
			t.Errorf("%+v", check)
		}
	}
	if next := execute(t, repo, job.Spec{ID: "fix/next", Commit: "main", Checks: []job.Check{{Run: "cat a.txt"}}}); !next.Checks[0].Passed() {
		t.Errorf("the next job: %+v", next)
	}
}

func TestFlakyTests(t *testing.T) {
	t.Parallel()
	// Each run prints TAP for the tests a, b and c: "+" passes, "-" fails, and "." is absent.
	for _, tc := range []struct {
		first, second string
		exit          int // of a run that has a failure
		want          string
		flaky         bool
	}{
		{"+-+", "+++", 1, "", true},
		{"+-+", "+++", 0, "", true},
		{"--+", "-++", 1, "a", true},
		{"-++", "+-+", 1, "a", false},
		{"--+", "++-", 1, "a b", false},
		{"+-+", "+.+", 1, "b", false},
		{"+-+", "...", 1, "b", false},
	} {
		script := func(marks string) (line string) {
			n := 0
			for i, mark := range marks {
				if mark != '.' {
					n++
					line += fmt.Sprintf("echo %s %d - %c; ", map[rune]string{'+': "ok", '-': "not ok"}[mark], n, 'a'+i)
				}
			}
			return line + fmt.Sprintf("echo 1..%d; exit %d", n, tc.exit*min(1, strings.Count(marks, "-")))
		}
		checker := job.Checker{Dir: t.TempDir()}
		got, err := checker.Run(t.Context(), job.Check{Run: "if test -f seen; then " + script(tc.second) + "; fi; touch seen; " + script(tc.first)})
		must(t, err)
		var failed []string
		for _, test := range got.Tests.Failures() {
			failed = append(failed, test.ID())
		}
		if strings.Join(failed, " ") != tc.want || got.Flaky != tc.flaky || got.Passed() != (tc.want == "") {
			t.Errorf("%+v: got %+v", tc, got)
		}
	}
}

func TestTestsAreReadFromTheWholeOutput(t *testing.T) {
	t.Parallel()
	checker := job.Checker{Dir: t.TempDir()}
	got, err := checker.Run(t.Context(), job.Check{Once: true, Run: "echo 1..1; seq 20000; echo not ok 1 - middle; seq 20000"})
	must(t, err)
	if strings.Contains(got.Output, "middle") || got.Tests.Outcomes()["middle"] != testrun.Failed {
		t.Errorf("kept %d bytes, and read %+v", len(got.Output), got.Tests)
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
