package testrun

import (
	"strings"
)

var (
	jestFile    = lazy(`^ ?(PASS|FAIL) +(?:\./)?(\S.*?)(?: \([\d.]+ m?s.*\))?$`)
	jestFailure = lazy(`^  ● (\S.*)$`)
	jestEnd     = lazy(`^(  ● |\S)`)
	jestSummary = lazy(`^Tests: +(.*\d+ total)$`)
)

// readJest reads the failures by name, and counts the rest. Jest lists passing
// tests only in some runs, so their names cannot be compared.
func readJest(lines []*line) (Report, bool) {
	var (
		report  Report
		tests   batch
		failing string // the file whose failures are being listed
		found   bool
	)
	for i, l := range lines {
		if m := jestFile().FindStringSubmatch(l.text); m != nil {
			failing = ""
			if m[1] == "FAIL" {
				failing = m[2]
			}
		} else if m := jestFailure().FindStringSubmatch(l.text); m != nil && failing != "" && m[1] != "Console" && !strings.HasPrefix(m[1], "Cannot log after tests are done") {
			t := Test{Suite: failing, Name: strings.ReplaceAll(m[1], " › ", " > "), Outcome: Failed, Output: section(lines[i+1:], jestEnd())}
			if t.Name == "Test suite failed to run" {
				t.Name, t.Outcome = "", Broken
			}
			tests.put(t)
		} else if m := jestSummary().FindStringSubmatch(l.text); m != nil {
			tests.end(&report, totals(m[1]))
			failing, found = "", true
		} else if strings.HasPrefix(l.text, "  ●  process.exit called with") {
			report.EndedEarly, found = true, true
		} else if strings.HasPrefix(l.text, "No tests found, exiting with code") {
			found = true
		}
	}
	return report, found
}

var (
	vitestStart   = lazy(`^ RUN  v\d`)
	vitestFailure = lazy(`^ FAIL  +(\S.*?)(?: > (.*)| \[ .* \])$`)
	vitestEnd     = lazy(`^⎯`)
	vitestSummary = lazy(`^ +Tests  (?:no tests|(.*) \((\d+)\))$`)
)

// readVitest reads the failures by name, and counts the rest.
func readVitest(lines []*line) (Report, bool) {
	var (
		report         Report
		tests          batch
		found, started bool
	)
	for i, l := range lines {
		if vitestStart().MatchString(l.text) {
			report.EndedEarly = report.EndedEarly || started
			found, started = true, true
		} else if m := vitestFailure().FindStringSubmatch(l.text); m != nil && started {
			t := Test{Suite: m[1], Name: m[2], Outcome: Failed, Output: section(lines[i:], vitestEnd())}
			if t.Name == "" {
				t.Outcome = Broken
			}
			tests.put(t)
		} else if m := vitestSummary().FindStringSubmatch(l.text); m != nil {
			sum := totals(m[1])
			report.EndedEarly = report.EndedEarly || sum.Ran()+sum.Skipped < number(m[2])
			tests.end(&report, sum)
			found, started = true, false
		} else if strings.HasPrefix(l.text, "No test files found") {
			started = false
		}
	}
	tests.end(&report, Counts{})
	report.EndedEarly = report.EndedEarly || started
	return report, found
}

var (
	mochaPassing = lazy(`^  \d+ passing \(\d+\w+\)$`)
	mochaOthers  = lazy(`^  \d+ (pending|failing)$`)
	mochaEntry   = lazy(`^  ((?:  )*)(?:([✔✓√-]|\d+\)) )?(\S.*?)(?: \(\d+ms\))?$`)
	mochaFailure = lazy(`^  (\d+)\) (.*)$`)
	mochaEnd     = lazy(`^(  \d+\) |\S)`)
)

// readMocha reads the default reporter's list of tests. If that does not add up
// to the summary, as with the dot reporter, it names only the failures.
func readMocha(lines []*line) (Report, bool) {
	var report Report
	found, start := false, 0
	for i := 0; i < len(lines); i++ {
		if !mochaPassing().MatchString(lines[i].text) {
			continue
		}
		listed := mochaList(lines[start:i])
		summary := lines[i].text
		for i+1 < len(lines) && mochaOthers().MatchString(lines[i+1].text) {
			i++
			summary += lines[i].text
		}
		sum := totals(summary)
		failures, n := mochaFailures(lines[i+1:], sum.Failed)
		if (Report{Tests: listed}).Counts() != sum || len(failures) != sum.Failed {
			listed = failures
		}
		for j := range listed {
			if listed[j].Outcome == Failed {
				listed[j].Output, failures = failures[0].Output, failures[1:]
			}
		}
		report.merge(Report{Tests: listed, Unnamed: sum.plus(-1, Report{Tests: listed}.Counts())})
		found, start = true, i+1+n
	}
	return report, found
}

// mochaList reads tests and their groups by indentation. What tests print lies
// between them, so a group's title counts only right after a blank line or one of mocha's own.
func mochaList(lines []*line) []Test {
	var tests []Test
	var groups []string
	own := false
	for _, l := range lines {
		m := mochaEntry().FindStringSubmatch(l.text)
		if m == nil {
			own = l.text == ""
			continue
		}
		depth := len(m[1]) / 2
		t := Test{Suite: groupPath(groups[:min(depth, len(groups))]), Name: m[3], Outcome: Passed}
		switch {
		case m[2] == "":
			if own && depth <= len(groups) {
				groups = append(groups[:depth], m[3])
			}
			continue
		case m[2] == "-":
			t.Outcome = Skipped
		case strings.HasSuffix(m[2], ")"):
			t.Outcome = Failed
		}
		tests, own = append(tests, t), true
	}
	return tests
}

// mochaFailures reads the numbered failures after the summary, and says how many
// lines it took. A title has a line for each group, and ends in a colon.
func mochaFailures(lines []*line, want int) (failures []Test, taken int) {
	for i := 0; i < len(lines) && len(failures) < want; i++ {
		m := mochaFailure().FindStringSubmatch(lines[i].text)
		if m == nil || number(m[1]) != len(failures)+1 {
			continue
		}
		title := []string{m[2]}
		for i+1 < len(lines) && strings.HasPrefix(lines[i+1].text, strings.Repeat("  ", len(title))+"     ") {
			i++
			title = append(title, strings.TrimSpace(lines[i].text))
		}
		last := len(title) - 1
		failures = append(failures, Test{Suite: groupPath(title[:last]), Name: strings.TrimSuffix(title[last], ":"), Outcome: Failed, Output: section(lines[i+1:], mochaEnd())})
		taken = i + 1
	}
	return failures, taken
}
