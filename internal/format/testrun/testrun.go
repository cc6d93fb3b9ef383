// Package testrun reads what a test command did, test by test, from what it
// prints and the reports that it writes. It also knows which paths are tests.
package testrun

import "slices"

// Outcome is how one test ended.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "passed"
	// Failed includes a test that started and never ended.
	Failed Outcome = "failed"
	// Skipped includes a test that is marked as an expected failure.
	Skipped Outcome = "skipped"
	// Broken is a package or file that did not compile or load, so that none of its tests ran.
	Broken Outcome = "broken"
)

// Fails reports whether the outcome is [Failed] or [Broken].
func (o Outcome) Fails() bool { return o == Failed || o == Broken }

// Test is one test, or a whole suite where the tool names nothing inside it.
type Test struct {
	// Suite is where the test lives: a Go package, a file, a class, a cargo target
	// or a group. It is empty if the tool does not say. Moving a test changes Suite alone.
	Suite string `json:"suite,omitempty"`
	// Name is empty for a whole suite.
	Name    string  `json:"name,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Output is the start of what a failed test printed.
	Output string `json:"output,omitempty"`
}

// ID names the test for a person. It is unique within a report, and the same in every workspace.
func (t Test) ID() string {
	if t.Suite == "" || t.Name == "" {
		return t.Suite + t.Name
	}
	return t.Suite + " " + t.Name
}

// Counts is a number of tests by outcome. A broken suite counts as one failure.
type Counts struct {
	Passed  int `json:"passed,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
}

// Ran is the number of tests that were not skipped.
func (c Counts) Ran() int { return c.Passed + c.Failed }

// plus returns c with sign times other added. No count falls below zero.
func (c Counts) plus(sign int, other Counts) Counts {
	return Counts{max(0, c.Passed+sign*other.Passed), max(0, c.Failed+sign*other.Failed), max(0, c.Skipped+sign*other.Skipped)}
}

func (c *Counts) add(outcome Outcome, n int) {
	switch outcome {
	case Passed:
		c.Passed += n
	case Skipped:
		c.Skipped += n
	case Failed, Broken:
		c.Failed += n
	}
}

// Report is what one run of a command showed of its tests. The zero report says
// that nothing is known, which leaves only the exit code to go by.
type Report struct {
	// Tools are the test runners that were recognised, such as "go" or "pytest".
	Tools []string `json:"tools,omitempty"`
	// Tests are those that the tools named. Every tool names its failures.
	Tests []Test `json:"tests,omitempty"`
	// Unnamed are the tests that a tool only counted. A test that is missing
	// from Tests may be one of these.
	Unnamed Counts `json:"unnamed,omitzero"`
	// EndedEarly says that a tool began its tests and never summed them up, as
	// when a test exits the process.
	EndedEarly bool `json:"ended_early,omitempty"`
}

// Known reports whether any test runner was recognised, even one that ran no test.
func (r Report) Known() bool { return len(r.Tools) > 0 }

// Counts returns the number of tests, named or not.
func (r Report) Counts() Counts {
	counts := r.Unnamed
	for _, t := range r.Tests {
		counts.add(t.Outcome, 1)
	}
	return counts
}

// Failures returns the failed tests and the broken suites.
func (r Report) Failures() []Test {
	return slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool { return !t.Outcome.Fails() })
}

// WithoutOutput returns the report with nothing in it that a test printed.
func (r Report) WithoutOutput() Report {
	r.Tests = slices.Clone(r.Tests)
	for i := range r.Tests {
		r.Tests[i].Output = ""
	}
	return r
}

// Outcomes returns the outcome of each named test by its [Test.ID].
func (r Report) Outcomes() map[string]Outcome {
	outcomes := make(map[string]Outcome, len(r.Tests))
	for _, t := range r.Tests {
		outcomes[t.ID()] = t.Outcome
	}
	return outcomes
}
