package repair

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/testrun"
)

func TestReadReportRefusals(t *testing.T) {
	t.Parallel()
	for want, r := range map[string]io.Reader{
		"no test result found":     strings.NewReader("ok  \tm/a\t0.1s\n"),
		"line 3: broken JUnit XML": strings.NewReader("banner\n<testsuite>\n<testcase name="),
		"limit of 32 MiB":          strings.NewReader(strings.Repeat(" ", maxReportBytes+1)),
	} {
		if _, err := ReadReport(r); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestObjections(t *testing.T) {
	t.Parallel()
	// A run is written as suite.name=outcome; a number counts unnamed passes.
	run := func(exit int, tests string) Run {
		r := Run{Exit: exit}
		for field := range strings.FieldsSeq(tests) {
			id, outcome, _ := strings.Cut(field, "=")
			suite, name, _ := strings.Cut(id, ".")
			if n, err := strconv.Atoi(field); err == nil {
				r.Unnamed.Passed = n
				continue
			}
			r.Tests = append(r.Tests, testrun.Test{Suite: suite, Name: name, Outcome: testrun.Outcome(outcome)})
		}
		return r
	}
	const before = "a.x=failed a.y=passed b.z=failed"
	for _, c := range []struct {
		before string
		after  Run
		want   string
	}{
		{before, run(1, "a.x=passed a.y=passed b.z=failed"), ""},
		{before, run(1, "a.x=failed a.y=passed"), "a x still fails"},
		{before, run(1, "a.x=passed a.y=failed"), "a y now fails"},
		{before, run(1, "a.x=passed a.y=passed a.new=failed"), "a new now fails"},
		{before, run(0, "a.x=skipped a.y=passed"), "a x is now skipped"},
		{before, run(0, "a.other=passed"), "a x did not run; a y did not run"},
		{before, run(2, "a.x=passed a.y=passed"), "the test command exited with 2"},
		{"a=broken", run(0, "a.x=passed"), ""},
		{"a=broken b.z=passed", run(0, "b.z=passed"), "a did not run"},
		{"a.x=failed 3", run(0, "4"), ""},
		{"a.x=failed 3", run(0, "3"), "a x did not run"},
		{"a.x=failed 3", run(0, "1"), "2 tests passed before and not now; a x did not run"},
	} {
		if got := strings.Join(objections(run(1, c.before), c.after, "a"), "; "); got != c.want {
			t.Errorf("%s -> %v: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
