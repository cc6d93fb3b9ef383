package repair

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/words"
)

// maxReportBytes leaves room for some 50,000 Go tests.
const maxReportBytes = 32 << 20

var errNoTests = errors.New("no test result found; want the output of a test runner that Stile reads, or JUnit XML")

// ReadReport reads what a test command printed or wrote elsewhere, such as in CI.
func ReadReport(r io.Reader) (*testrun.Report, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxReportBytes+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxReportBytes {
		return nil, fmt.Errorf("the report is larger than the limit of %d MiB", maxReportBytes>>20)
	}
	// A test may print stray bytes, which the readers pass over.
	if text, err := textfile.UTF8(raw); err == nil {
		raw = text
	}
	report, err := testrun.Read(string(raw))
	if err == nil && !report.Known() {
		err = errNoTests
	}
	return &report, err
}

// Run is one run of the test command.
type Run struct {
	Exit int `json:"exit"`
	testrun.Report
}

// failuresOf returns the failures of one suite.
func (r Run) failuresOf(suite string) []testrun.Test {
	return slices.DeleteFunc(r.Failures(), func(t testrun.Test) bool { return t.Suite != suite })
}

// objections says why after does not show that a suite was repaired: its
// failures must pass, whatever passed before must pass still, and nothing new
// may fail. Other suites' failures may remain.
func objections(before, after Run, suite string) []string {
	then, now := before.Outcomes(), after.Outcomes()
	var list []string
	for _, t := range after.Failures() {
		if !then[t.ID()].Fails() {
			list = append(list, t.ID()+" now fails")
		} else if t.Suite == suite {
			list = append(list, t.ID()+" still fails")
		}
	}
	// Where a tool only counts what passes, a mended test loses its name and adds to the count.
	unnamed := after.Unnamed.Passed - before.Unnamed.Passed
	if unnamed < 0 {
		list = append(list, words.Count(-unnamed, "test")+" passed before and not now")
	}
	gained := after.Counts().Passed > before.Counts().Passed
	for _, t := range before.Tests {
		switch outcome := now[t.ID()]; {
		case t.Outcome == testrun.Skipped || t.Outcome.Fails() && t.Suite != suite:
		case outcome == testrun.Skipped:
			list = append(list, t.ID()+" is now skipped")
		case outcome != "":
		case t.Outcome.Fails() && t.Name == "" && gained: // a suite that loads gives way to its tests
		case t.Outcome.Fails() && unnamed > 0:
			unnamed--
		default:
			list = append(list, t.ID()+" did not run")
		}
	}
	if after.EndedEarly && !before.EndedEarly {
		list = append(list, "the tests ended early")
	}
	if after.Exit != 0 && len(after.Failures()) == 0 {
		list = append(list, fmt.Sprintf("the test command exited with %d", after.Exit))
	}
	return list
}
