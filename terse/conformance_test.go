package terse_test

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/terse"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	read := func(name string) string {
		data, err := os.ReadFile(testenv.Conformance(t, "terse", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	rows := strings.Split(strings.TrimSpace(read("cases.tsv")), "\n")[1:]
	if len(rows) == 0 {
		t.Fatal("no cases")
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		name, kind, want := cells[0], cells[1], cells[3]
		var findings []terse.Finding
		if kind == "floor" {
			findings = floor(t, read(path.Join(path.Dir(name), "before.md")), read(name))
		} else {
			kind, runtime := strings.CutPrefix(kind, "runtime-")
			findings = check(t, read(name), terse.Options{Kind: terse.Kind(kind), Runtime: runtime}).Findings
		}
		if got := ruleIDs(findings); got != want {
			t.Errorf("%s: rules %s, want %s\n%v", name, got, want, findings)
		}
	}
}

// ruleIDs lists the rules broken, in their own order, or "-".
func ruleIDs(findings []terse.Finding) string {
	var ids []string
	for _, rule := range terse.Rules() {
		if slices.ContainsFunc(findings, func(f terse.Finding) bool { return f.Rule == rule }) {
			ids = append(ids, rule.ID())
		}
	}
	if len(ids) == 0 {
		return "-"
	}
	return strings.Join(ids, ",")
}

func check(tb testing.TB, text string, opts terse.Options) terse.Report {
	tb.Helper()
	report, err := terse.Check(text, opts)
	if err != nil {
		tb.Fatal(err)
	}
	return report
}

func floor(tb testing.TB, before, after string) []terse.Finding {
	tb.Helper()
	findings, err := terse.Floor(before, after)
	if err != nil {
		tb.Fatal(err)
	}
	return findings
}
