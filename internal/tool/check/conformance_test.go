package check_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/tool/check"
)

// These runs were written under older contracts, and checked for headings only.
// Each blocking finding counted here has been read against its file.
func TestGatelineRuns(t *testing.T) {
	t.Parallel()
	for run, want := range map[string]map[string]int{
		"budget-guards": {}, "csvpeek": {}, "escalation-visibility": {}, "historian-2026-07-12": {}, "inbox-decide-link": {},
		"criterion-check":  {"readability-coverage-table": 22},
		"fleetview-design": {"missing-section": 5, "missing-label": 3},
		"dupefind":         {"readability-coverage-table": 3, "readability-opening": 5, "readability-semicolon": 7, "verdict": 1},
		"escalation-visibility-2": {
			"readability-coverage-table": 6, "readability-opening": 8, "readability-semicolon": 2, "readability-paragraph": 1, "verdict": 1,
		},
	} {
		result, err := check.Check(t.Context(), check.Request{Paths: []string{testenv.Conformance(t, "gateline", "runs", run)}})
		if err != nil {
			t.Fatal(err)
		}
		if err := result.Response.Validate(); err != nil {
			t.Error(err)
		}
		got := map[string]int{}
		for _, f := range result.Response.Blocking() {
			got[f.Class]++
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: blocking findings %v, want %v", run, got, want)
		}
	}
}

// What a repair leaves of those runs' faults: none that punctuation could mend.
func TestGatelineRunsAfterRepair(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Conformance(t, "gateline", "runs"))); err != nil {
		t.Fatal(err)
	}
	result, err := check.Check(t.Context(), check.Request{Paths: []string{dir}, Fix: true})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]int{}
	for _, f := range result.Response.Blocking() {
		got[f.Class]++
	}
	want := map[string]int{"readability-coverage-table": 9, "readability-opening": 11, "missing-section": 5, "missing-label": 3, "verdict": 2}
	if !maps.Equal(got, want) {
		t.Errorf("blocking findings %v, want %v", got, want)
	}
}

func TestStrictRefusesCoverageThatOmitsAClass(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Conformance(t, "aac", "chains", "extension-then-close"))); err != nil {
		t.Fatal(err)
	}
	last, err := os.ReadFile(filepath.Join(dir, "round-2.json"))
	if err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, dir, map[string]string{"round-2.json": regexp.MustCompile(`"classes": \[[^]]*]`).ReplaceAllString(string(last), `"classes": ["other"]`)})
	for _, strict := range []bool{false, true} {
		result, err := check.Check(t.Context(), check.Request{Chain: dir, Strict: strict})
		if err != nil {
			t.Fatal(err)
		}
		if r := result.Response; len(r.Findings) != 1 || r.Findings[0].Class != "aac-15" || r.Verdict.Stops() != strict {
			t.Errorf("strict %v: %+v", strict, r)
		}
	}
}

func TestAGCCases(t *testing.T) {
	t.Parallel()
	table, err := os.ReadFile(testenv.Conformance(t, "agc", "cases.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Fields(row)
		path := testenv.Conformance(t, "agc", fields[0])
		req := check.Request{Chain: path}
		if strings.HasSuffix(path, ".json") {
			req = check.Request{Paths: []string{path}}
		}
		result, err := check.Check(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		got := "-"
		for _, f := range result.Response.Blocking() {
			got = strings.Replace(f.Class, "agc-", "G", 1)
		}
		if got != fields[2] {
			t.Errorf("%s: breaks %s, want %s", fields[0], got, fields[2])
		}
	}
}
