package testrun

import (
	"cmp"
	"strings"
)

var (
	pytestRule    = lazy(`^=+ (.+?) =+$`)
	pytestSummary = lazy(`^(?:=+ )?(no tests (?:ran|collected).*|[\d/]+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warning|error|subtest|tests? collected).*) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$`)
	// Alone, a line such as "2 warnings in 0.3s" is likelier a linter's.
	linterSummary = lazy(`^\d+ (warning|error)`)
	pytestStop    = lazy(`^!+ .+ !+$`)
	pytestFolded  = lazy(`^SKIPPED \[(\d+)\] `)
	// A test's id may be followed by a message. Parameters, in brackets, may hold anything.
	pytestEntry   = lazy(`^(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|SUBFAILED)(?:[\[(].*?[\])])? (.+?)(?:::([^\s\[]+(?:\[.*?\])?)(?: .*)?| - .*)?$`)
	pytestHeading = lazy(`^_+ (?:ERROR (?:collecting|at \w+ of) )?(.*[^_ ].*?) _+$`)
	pytestEnd     = lazy(`^(_+ .*[^_ ].* _+|=+ .+ =+)$`)
)

// readPytest reads the "short test summary info", which names all but the skipped tests if [Env] is set.
func readPytest(lines []*line) (Report, bool) {
	var (
		report                  Report
		tests                   batch
		folded                  Counts
		found, started, listing bool
		outputs                 = sections(lines, pytestHeading(), pytestEnd())
	)
	end := func(sum Counts) {
		tests.end(&report, sum)
		folded, started, listing = Counts{}, false, false
	}
	for _, l := range lines {
		if m := pytestSummary().FindStringSubmatch(l.text); m != nil && (found || !linterSummary().MatchString(m[1])) {
			found = true
			end(totals(m[1]))
		} else if m := pytestRule().FindStringSubmatch(l.text); m != nil {
			listing = m[1] == "short test summary info"
			if m[1] == "test session starts" {
				report.EndedEarly = report.EndedEarly || started
				started = true
			}
			found = found || listing || started
		} else if pytestStop().MatchString(l.text) && (started || listing) {
			report.EndedEarly = true
		} else if !listing {
			continue
		} else if m := pytestFolded().FindStringSubmatch(l.text); m != nil {
			folded.Skipped += number(m[1])
		} else if m := pytestEntry().FindStringSubmatch(l.text); m != nil {
			l.noise = m[1] == "PASSED"
			t := pytestTest(m[1], m[2], m[3])
			if l.noise {
				t.Suite, t.Name, _ = strings.Cut(strings.TrimPrefix(l.text, "PASSED "), "::")
			}
			if t.Outcome.Fails() {
				t.Output = cmp.Or(outputs[cmp.Or(strings.ReplaceAll(t.Name, "::", "."), t.Suite)], excerpt(l.text))
			}
			tests.put(t)
		}
	}
	// With -qq there is neither a start nor a summary.
	report.EndedEarly = report.EndedEarly || started
	report.Unnamed.Skipped += folded.Skipped
	end(Counts{})
	return report, found
}

func pytestTest(word, file, name string) Test {
	t := Test{Suite: file, Name: name, Outcome: Failed}
	switch {
	case word == "PASSED":
		t.Outcome = Passed
	case word == "SKIPPED" || word == "XFAIL" || word == "XPASS":
		t.Outcome = Skipped
	case name == "":
		t.Outcome = Broken
	}
	return t
}

var (
	unittestFailure = lazy(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([^\s)]*)\)`)
	unittestEnd     = lazy(`^(={70}$|Ran \d+ tests? in )`)
	unittestRan     = lazy(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict = lazy(`^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$`)
	unittestSkips   = lazy(`(?:skipped|expected failures)=(\d+)`)
)

// readUnittest reads the failures by name, and counts the rest.
func readUnittest(lines []*line) (Report, bool) {
	var (
		report Report
		tests  batch
		found  bool
		ran    = -1
		// fixtures counts failures of setUpClass and its kin, which "Ran" leaves out.
		fixtures int
	)
	for i, l := range lines {
		if m := unittestFailure().FindStringSubmatch(l.text); m != nil && i > 0 && unittestEnd().MatchString(lines[i-1].text) {
			t := Test{Suite: strings.TrimSuffix(m[2], "."+m[1]), Name: m[1], Outcome: Failed, Output: section(lines[i:], unittestEnd())}
			switch {
			case t.Suite == "unittest.loader._FailedTest":
				t.Suite, t.Name, t.Outcome = t.Name, "", Broken
			case t.Name == "setUpClass" || t.Name == "setUpModule":
				t.Name, t.Outcome = "", Broken
				fixtures++
			case t.Name == "tearDownClass" || t.Name == "tearDownModule":
				fixtures++
			}
			tests.put(t)
		} else if m := unittestRan().FindStringSubmatch(l.text); m != nil {
			ran = number(m[1])
		} else if ran >= 0 && unittestVerdict().MatchString(l.text) {
			var sum Counts
			for _, m := range unittestSkips().FindAllStringSubmatch(l.text, -1) {
				sum.Skipped += number(m[1])
			}
			sum.Passed = ran + fixtures - len(tests.tests) - sum.Skipped
			tests.end(&report, sum)
			ran, fixtures, found = -1, 0, true
		}
	}
	return report, found
}
