package testrun

import (
	"strings"
)

var (
	// The hash in a binary's name differs between workspaces.
	cargoTarget  = lazy(`^ +(?:Running unittests .*[/\\](\S+)-[0-9a-f]{16}(?:\.exe)?\)|Running (\S+) \(.*\)|(Doc-tests \S+))$`)
	cargoStart   = lazy(`^running \d+ tests?$`)
	cargoTest    = lazy(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)(?:, .*)?$`)
	cargoFailure = lazy(`^---- (.+) stdout ----$`)
	cargoEnd     = lazy(`^(---- .+ ----|failures:|stack backtrace:)$`)
	cargoBroken  = lazy("^error: could not compile `(.+?)`")
	// A doc test is named after its line, which any edit above it changes.
	cargoLine = lazy(` ?\(line \d+\)$`)
)

var cargoOutcomes = map[string]Outcome{"ok": Passed, "FAILED": Failed, "ignored": Skipped}

// readCargo reads cargo test. With -q it names only the failures.
func readCargo(lines []*line) (Report, bool) {
	var (
		report                  Report
		tests, broken           batch
		suite                   string
		found, running, listing bool
		outputs                 = sections(lines, cargoFailure(), cargoEnd())
	)
	put := func(name string, outcome Outcome) {
		t := Test{Suite: suite, Name: name, Outcome: outcome}
		if outcome == Failed {
			t.Output = outputs[name]
		}
		tests.put(t)
	}
	for i, l := range lines {
		if m := cargoTarget().FindStringSubmatch(l.text); m != nil {
			suite, found = m[1]+m[2]+m[3], true
		} else if cargoStart().MatchString(l.text) {
			report.EndedEarly = report.EndedEarly || running
			tests.end(&report, Counts{})
			running = true
		} else if m := cargoBroken().FindStringSubmatch(l.text); m != nil {
			broken.put(Test{Suite: m[1], Outcome: Broken, Output: firstError(lines[:i])})
			found = true
		} else if !running {
			continue
		} else if m := cargoTest().FindStringSubmatch(l.text); m != nil {
			put(m[1], cargoOutcomes[m[2]])
		} else if summary, ok := strings.CutPrefix(l.text, "test result: "); ok {
			tests.end(&report, totals(summary))
			found, running, listing = true, false, false
		} else if name, ok := strings.CutPrefix(l.text, "    "); ok && listing {
			put(name, Failed)
		} else {
			listing = l.text == "failures:"
		}
	}
	tests.end(&report, Counts{})
	broken.end(&report, Counts{})
	report.EndedEarly = report.EndedEarly || running
	for i, t := range report.Tests {
		report.Tests[i].Name = cargoLine().ReplaceAllString(t.Name, "")
	}
	return report, found
}

// firstError returns the compiler's complaints, without the progress before them.
func firstError(lines []*line) string {
	for i, l := range lines {
		if strings.HasPrefix(l.text, "error") {
			return section(lines[i:], cargoBroken())
		}
	}
	return ""
}
