package acceptance_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/run/acceptance"
)

func result(id string, exit int) acceptance.Result {
	return acceptance.Command{ID: id, Criterion: id, Run: "./" + id}.Result(exit, false)
}

func TestReport(t *testing.T) {
	t.Parallel()
	failed := result("AC1.1", 1)
	failed.Output, failed.Evidence = "want a\ngot b\n", "evidence: e.log sha256:000000000000 lines:90"
	hung := acceptance.Command{ID: "F1", Criterion: "defect", Run: "./F1"}.Result(137, true)
	report := acceptance.Report{Results: []acceptance.Result{failed, result("AC1.2", 0), result("AC2.1", 127), hung, result("regression", 2)}}
	report.Results[4].Advisory, report.Results[4].Excused = true, []string{"TestOld"}
	want := strings.ReplaceAll(`- AC1.1: failed (exit 1): './AC1.1'
    want a
    got b
  evidence: e.log sha256:000000000000 lines:90
- AC1.2: passed: './AC1.2'
- AC2.1: cannot start: a program is missing or not executable (exit 127): './AC2.1'
- F1: timed out: './F1'
- regression: failed (exit 2): './regression' (advisory: already red on the base: TestOld)
`, "'", "`")
	if got := report.Text(); got != want {
		t.Errorf("got:\n%s", got)
	}
	if findings := report.Findings(); len(findings) != 3 || !strings.Contains(findings[0].Why, "got b") || report.Passed() {
		t.Errorf("got %v", findings)
	}
}

func TestFailedSetupFailsTheReport(t *testing.T) {
	t.Parallel()
	if setup := result("", 1); (acceptance.Report{Setup: &setup}).Passed() {
		t.Error("passed although setup failed")
	}
}

func TestOnlyWhatTheApproverSawIsAccepted(t *testing.T) {
	t.Parallel()
	failing := func(tests ...string) acceptance.Result {
		r := result("regression", 1)
		r.Tests, r.Findings = &testrun.Counts{Failed: len(tests)}, []acceptance.TestFinding{{Class: acceptance.TestFailed, Tests: tests}}
		return r
	}
	excused, unnamed, released := result("regression", 1), result("regression", 2), result("regression", 1)
	excused.Advisory, excused.Excused, unnamed.Tests, released.Advisory = true, []string{"a"}, &testrun.Counts{}, true
	for name, tc := range map[string]struct {
		seen, now acceptance.Result
		noVerdict string
		want      bool
	}{
		"same exit":                {seen: result("AC1.1", 1), now: result("AC1.1", 1), want: true},
		"it passed":                {seen: result("AC1.1", 0), now: result("AC1.1", 1)},
		"fewer tests":              {seen: failing("a", "b"), now: failing("a"), want: true},
		"one more test":            {seen: failing("a"), now: failing("a", "b")},
		"no longer named":          {seen: failing("a"), now: unnamed},
		"the base has been mended": {seen: excused, now: failing("a")},
		"excused whole, still red": {seen: released, now: result("regression", 1), noVerdict: "fails", want: true},
		"excused whole, mended":    {seen: released, now: result("regression", 1)},
	} {
		report := acceptance.Report{Results: []acceptance.Result{tc.now}, NoVerdict: tc.noVerdict}
		if report.Accept(acceptance.Report{Results: []acceptance.Result{tc.seen}}); report.Passed() != tc.want {
			t.Errorf("%s: passed is %v", name, !tc.want)
		}
	}
}

func TestReasons(t *testing.T) {
	t.Parallel()
	var got []string
	for _, reason := range acceptance.ParseReasons("Chose a map.\n- **Test-Changed:** `a - b` — the spec\n  says so\ntest-failed: X — no\ntest-removed: Y\ncheck-changed: t.sh: faster\r\n") {
		for subject, why := range reason.Readings() {
			got = append(got, subject+"|"+why)
		}
	}
	if want := []string{"a - b|the spec says so", "a|b` — the spec says so", "t.sh|faster"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCheckVerification(t *testing.T) {
	t.Parallel()
	v := artifact.ParseVerification([]byte("## Results\n\n| Criterion | Verdict | Evidence |\n|---|---|---|\n" +
		"| AC1.1 | verified | E1 |\n| AC1.2 | verified | E2 |\n| AC2.1 | failed | E3 |\n"))
	report := acceptance.Report{Results: []acceptance.Result{result("AC1.1", 0), result("AC1.2", 1), result("AC2.1", 1)}}
	got := acceptance.CheckVerification(v, "v.md", report)
	if len(got) != 1 || !strings.HasPrefix(got[0].Location, "v.md:6:") || got[0].What != "AC1.2 is marked verified, but `./AC1.2` failed (exit 1)" {
		t.Errorf("got %v", got)
	}
}

func TestChainIsReadBackInOrder(t *testing.T) {
	t.Parallel()
	p := patch(t)
	want := &acceptance.Chain{Unit: p.unit, Base: &acceptance.Report{Unit: p.unit, Results: []acceptance.Result{result("AC1.1", 1)}}}
	p.store(want.StoreBase(*want.Base))
	for n := range 101 {
		report := acceptance.Report{Unit: p.unit, Job: fmt.Sprint(n)}
		p.store(want.StoreDone(report))
		want.Done = append(want.Done, report)
	}
	if got := p.chain(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestDamagedChainIsRefused(t *testing.T) {
	t.Parallel()
	const folder = dir + "acceptance/01-fix/"
	for want, damage := range map[string]func(*play){
		"contract-r01.json: 6:20: the contract declares": func(p *play) { p.edit(folder+"contract-r01.json", `"run": "./listed.sh"`, `"run": "true"`) },
		"round-02.json: the chain has no round-01.json":  func(p *play) { delete(p.files, folder+"round-01.json") },
		"done-01.json: the document is not JSON":         func(p *play) { p.files[folder+"done/done-01.json"] = "{" },
	} {
		p := patch(t)
		p.judge("approve")
		p.judge("approve")
		damage(p)
		if _, err := acceptance.LoadChains(p.runFiles()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestACheckThatRanNoTestIsNotCountedAsPassing(t *testing.T) {
	t.Parallel()
	report := acceptance.Report{Results: []acceptance.Result{result("a", 0), result("b", 0), result("c", 0)}}
	report.Results[0].Tests, report.Results[1].Tests = &testrun.Counts{}, &testrun.Counts{Passed: 1}
	if got, want := report.Summary(), "2 of 3 checks pass, 1 ran no test"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
