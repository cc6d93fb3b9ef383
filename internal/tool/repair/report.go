package repair

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stile/stile/internal/text/textfile"
)

const (
	// maxReportBytes leaves room for some 50,000 Go tests.
	maxReportBytes = 32 << 20
	// maxFailureBytes is how much of one test's output is kept.
	maxFailureBytes = 2048
)

// Outcome is how one test ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// Test is one test of a report.
type Test struct {
	// Suite is a Go package, or a JUnit class or suite.
	Suite string `json:"suite"`
	// Name is empty for a Go package as a whole.
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Placeholder marks an entry that may stand for a file of tests that could
	// not be loaded, and that gives way to them once it can.
	Placeholder bool `json:"placeholder,omitempty"`
	// output is what a failed test printed. It goes to the model, never to disk.
	output string
}

func (t Test) String() string {
	if t.Name == "" || t.Suite == "" {
		return t.Suite + t.Name
	}
	return t.Suite + " " + t.Name
}

type testID struct{ suite, name string }

func (t Test) id() testID { return testID{t.Suite, t.Name} }

// Report is the tests of one run of a test command.
type Report []Test

// ReadReport reads go test -json events or JUnit XML. Either may be
// surrounded by other output, such as a package manager's banner.
func ReadReport(r io.Reader) (Report, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxReportBytes+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxReportBytes {
		return nil, fmt.Errorf("the report is larger than the limit of %d MiB", maxReportBytes>>20)
	}
	text, _, err := textfile.Decode(raw)
	if err != nil {
		return nil, err
	}
	report, err := parseGoTest(text)
	if start := bytes.Index(text, []byte("<testsuite")); err == nil && len(report) == 0 && start >= 0 {
		report, err = parseJUnit(text[start:], bytes.Count(text[:start], []byte("\n")))
	}
	if err == nil && len(report) == 0 {
		err = errors.New("no test result found; want go test -json events or JUnit XML")
	}
	return report, err
}

// failures returns the tests that failed.
func (r Report) failures() Report {
	return slices.DeleteFunc(slices.Clone(r), func(t Test) bool { return t.Outcome != Failed })
}

func (r Report) ofSuite(suite string) Report {
	return slices.DeleteFunc(slices.Clone(r), func(t Test) bool { return t.Suite != suite })
}

// Run is one run of the test command.
type Run struct {
	Exit  int    `json:"exit"`
	Tests Report `json:"tests"`
}

// objections says why after does not show that a suite was repaired: its
// failures must pass, whatever passed before must pass still, and nothing new
// may fail. Other suites' failures may remain.
func objections(before, after Run, suite string) []string {
	now := map[testID]Outcome{}
	for _, t := range after.Tests {
		now[t.id()] = t.Outcome
	}
	then := map[testID]Outcome{}
	for _, t := range before.Tests {
		then[t.id()] = t.Outcome
	}
	gained := slices.ContainsFunc(after.Tests, func(t Test) bool { return t.Outcome == Passed && then[t.id()] == "" })

	var list []string
	failures := after.Tests.failures()
	for _, t := range failures {
		if then[t.id()] != Failed {
			list = append(list, t.String()+" now fails")
		} else if t.Suite == suite {
			list = append(list, t.String()+" still fails")
		}
	}
	for _, t := range before.Tests {
		required := t.Outcome == Passed || t.Outcome == Failed && t.Suite == suite
		replaced := t.Outcome == Failed && t.Placeholder && gained
		if outcome := now[t.id()]; required && outcome == Skipped {
			list = append(list, t.String()+" is now skipped")
		} else if required && outcome == "" && !replaced {
			list = append(list, t.String()+" did not run")
		}
	}
	if after.Exit != 0 && len(failures) == 0 {
		list = append(list, fmt.Sprintf("the test command exited with %d", after.Exit))
	}
	return list
}

// excerpt keeps the start of a failure, where its cause is.
func excerpt(output []byte) string {
	return string(bytes.ToValidUTF8(bytes.TrimSpace(output[:min(len(output), maxFailureBytes)]), nil))
}
