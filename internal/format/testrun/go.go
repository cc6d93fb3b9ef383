package testrun

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// A test's own output may lack its line end. Lines that it logs are indented, and events are JSON.
	goMarker   = lazy(`^(?:[^\s{].*)?=== (RUN|PAUSE|CONT|NAME) +(\S*)$`)
	goVerdict  = lazy(`^(.*)--- (PASS|FAIL|SKIP): (\S+) \(-?[\d.]+s\)$`)
	goTestName = lazy(`^(Test|Example|Fuzz|Benchmark)`)
	goPackage  = lazy(`^(ok  |FAIL|\?   )\t(\S+)(.*)$`)
	// The compiler's complaints stand under "# PACKAGE".
	goBuild    = lazy(`^# \[?([^\s\]]+?)(?:_test)?(?:\]| \[.*\])?$`)
	goBuildEnd = lazy(`^(=== |ok  \t|FAIL\t|\?   \t)`)
)

var goOutcomes = map[string]Outcome{"PASS": Passed, "BENCH": Passed, "FAIL": Failed, "SKIP": Skipped}

// goSuite gathers the tests of one package.
type goSuite struct {
	order    []string
	outcomes map[string]Outcome // "" until the test has ended
	outputs  map[string][]*line // under "" is what no test printed
}

func newGoSuite() *goSuite {
	return &goSuite{outcomes: map[string]Outcome{}, outputs: map[string][]*line{}}
}

// set records a test's start or end. With -count, one failure decides.
func (s *goSuite) set(test string, outcome Outcome) {
	before, seen := s.outcomes[test]
	if !seen {
		s.order = append(s.order, test)
	}
	if before != Failed {
		s.outcomes[test] = outcome
	}
}

// end adds the package to a report. If it failed and no test accounts for that,
// the package itself is listed, with build as the cause.
func (s *goSuite) end(r *Report, name string, failed bool, build string) {
	explained := false
	for _, test := range s.order {
		t := Test{Suite: name, Name: test, Outcome: s.outcomes[test]}
		if t.Outcome == "" && strings.HasPrefix(test, "Benchmark") {
			continue // benchmarks get no verdict
		}
		if t.Outcome == "" {
			t.Outcome, r.EndedEarly = Failed, true
		}
		if t.Outcome == Failed {
			explained, t.Output = true, excerpt(join(s.outputs[test]))
			r.EndedEarly = r.EndedEarly || slices.ContainsFunc(s.outputs[test], func(l *line) bool { return strings.HasPrefix(l.text, "panic: ") })
		}
		r.Tests = append(r.Tests, t)
	}
	if failed && !explained {
		t := Test{Suite: name, Outcome: Failed, Output: excerpt(build + join(s.outputs[""]))}
		if len(s.order) == 0 {
			t.Outcome = Broken
		}
		r.Tests = append(r.Tests, t)
	}
}

// hush marks the output of tests that did not fail, which go test shows only with -v.
func (s *goSuite) hush() {
	for test, outcome := range s.outcomes {
		for _, l := range s.outputs[test] {
			l.noise = outcome == Passed || outcome == Skipped
		}
	}
}

// readGo reads go test -v. Without -v it names no passing test, and nothing is known.
func readGo(lines []*line) (Report, bool) {
	var (
		report                  Report
		suite                   = newGoSuite()
		current                 string
		found, verbose, unnamed bool
		builds                  = sections(lines, goBuild(), goBuildEnd())
	)
	for _, l := range lines {
		if m := match(goMarker(), "=== ", l); m != nil {
			if m[1] == "RUN" && goTestName().MatchString(m[2]) {
				suite.set(m[2], "")
				verbose = true
			}
			current, l.noise = m[2], true
		} else if m := match(goVerdict(), "--- ", l); m != nil {
			if _, started := suite.outcomes[m[3]]; !started {
				unnamed = true
				continue
			}
			suite.set(m[3], goOutcomes[m[2]])
			l.noise = m[2] == "PASS"
			// A panic is printed after its test's verdict.
			current = ""
			if m[2] == "FAIL" {
				current = m[3]
			}
		} else if m := goPackage().FindStringSubmatch(l.text); m != nil {
			unnamed = unnamed || m[1] == "ok  " && !strings.Contains(m[3], "[no tests to run]")
			suite.hush()
			suite.end(&report, m[2], m[1] == "FAIL", builds[m[2]])
			suite, current, found = newGoSuite(), "", true
		} else if l.text == "PASS" || l.text == "FAIL" {
			current, l.noise = "", l.text == "PASS" && len(suite.order) > 0
		} else {
			suite.outputs[current] = append(suite.outputs[current], l)
		}
	}
	// A test binary that is run by itself prints no package.
	suite.end(&report, "", false, "")
	return report, verbose || found && !unnamed
}

// match spares a pattern that has no anchor the lines that cannot match it.
func match(pattern *regexp.Regexp, needed string, l *line) []string {
	if !strings.Contains(l.text, needed) {
		return nil
	}
	return pattern.FindStringSubmatch(l.text)
}

// goEvent is one line of go test -json.
type goEvent struct {
	Action, Package, Test, Output string
	// ImportPath keys a compiler's output, and FailedBuild refers to it.
	ImportPath, FailedBuild string
}

// readGoEvents reads go test -json.
func readGoEvents(lines []*line) (Report, bool, error) {
	var (
		report Report
		open   []string
		suites = map[string]*goSuite{}
		builds = map[string]string{}
		found  bool
	)
	for i, l := range lines {
		if !slices.ContainsFunc([]string{`{"Time":`, `{"Action":`, `{"ImportPath":`}, func(start string) bool { return strings.HasPrefix(l.text, start) }) {
			continue
		}
		var e goEvent
		if err := json.Unmarshal([]byte(l.text), &e); err != nil && found {
			report.EndedEarly = true
			return report, true, fmt.Errorf("line %d: broken go test event: %w", i+1, err)
		}
		if e.Action == "build-output" && len(builds[e.ImportPath]) < MaxOutput {
			builds[e.ImportPath] += e.Output
		}
		if e.Action == "" || e.Package == "" {
			continue
		}
		if suites[e.Package] == nil {
			suites[e.Package], open, found = newGoSuite(), append(open, e.Package), true
		}
		suite := suites[e.Package]
		outcome, ended := goOutcomes[strings.ToUpper(e.Action)]
		switch {
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
			suite.outputs[e.Test] = append(suite.outputs[e.Test], &line{text: strings.TrimSuffix(e.Output, "\n")})
		case e.Test != "" && (ended || e.Action == "run"):
			suite.set(e.Test, outcome)
		case ended:
			suite.end(&report, e.Package, outcome == Failed, builds[e.FailedBuild])
			delete(suites, e.Package)
		}
	}
	for _, name := range open {
		if suite := suites[name]; suite != nil {
			suite.end(&report, name, false, "")
			report.EndedEarly = true
			delete(suites, name)
		}
	}
	return report, found, nil
}
