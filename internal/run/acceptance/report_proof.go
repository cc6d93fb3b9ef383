package acceptance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/words"
)

// Class is a way in which a check's tests fall short of those on the base.
type Class string

// The classes.
const (
	TestFailed   Class = "test-failed"
	TestRemoved  Class = "test-removed"
	TestSkipped  Class = "test-skipped"
	NoTestsRan   Class = "no-tests-ran"
	TestChanged  Class = "test-changed"
	CheckChanged Class = "check-changed"
)

// Classes returns the classes in the order in which people are shown them.
func Classes() []Class {
	return []Class{TestFailed, TestRemoved, TestSkipped, NoTestsRan, TestChanged, CheckChanged}
}

// Explain says in a sentence when a class is reported. It returns "" for any other name.
func (c Class) Explain() string {
	return map[Class]string{
		TestFailed:   "A test that passed on the base, or a new one, fails, whatever the exit code says.",
		TestRemoved:  "A test that ran on the base no longer runs.",
		TestSkipped:  "A test that ran on the base is now skipped, or marked as an expected failure.",
		NoTestsRan:   "A check runs no test, or ends before its tests do.",
		TestChanged:  "The base's version of a changed or deleted test, snapshot or fixture fails on the new code.",
		CheckChanged: "The change edits what a check runs, and the base's version fails on the new code or cannot be tried.",
	}[c]
}

// TestFinding is what comparing one check with the base found.
type TestFinding struct {
	Class Class  `json:"class"`
	What  string `json:"what"` // a sentence, which names the first tests
	// Tests is empty where the tool gave no names. More counts those left out of a long list.
	Tests []string `json:"tests,omitempty"`
	More  int      `json:"more,omitempty"`
	// Files are the changed files behind the finding, and Hunk is their diff, cut short if long.
	Files []string `json:"files,omitempty"`
	Hunk  string   `json:"hunk,omitempty"`
	// Reason is the word of the change's author. Without one, the finding blocks.
	Reason string `json:"reason,omitempty"`
}

// Blocks reports whether no reason has been given for the finding.
func (f TestFinding) Blocks() bool { return f.Reason == "" }

// within reports whether another finding says all that this one does.
func (f TestFinding) within(other TestFinding) bool {
	return f.Class == other.Class && f.More <= other.More && (len(f.Tests) > 0 || f.What == other.What) &&
		!slices.ContainsFunc(f.Tests, func(test string) bool { return !slices.Contains(other.Tests, test) })
}

// subject returns a name by which a reason can refer to the finding.
func (f TestFinding) subject(check string) string {
	if len(f.Files) == 1 && len(f.Tests) != 1 {
		return f.Files[0]
	}
	return slices.Concat(f.Tests, f.Files, []string{check})[0]
}

// Tested says whether any test tells the changed code from the base's.
type Tested struct {
	// Failing counts the new or changed tests that fail on the base's code.
	Failing int `json:"failing,omitempty"`
	// Broken counts the packages or files of tests that do not compile or load on the base's code.
	Broken int `json:"broken,omitempty"`
	// Fixed counts the tests that failed on the base and now pass.
	Fixed int `json:"fixed,omitempty"`
	// Unnamed says that the tests fail on the base's code, and the tool does not say which.
	Unnamed bool `json:"unnamed,omitempty"`
}

// Noticed reports whether some test tells the change from the base. If none
// does, that is only advisory: a refactoring is honest work.
func (t Tested) Noticed() bool { return t != Tested{} }

// Summary is a clause such as "2 new tests fail without this change".
func (t Tested) Summary() string {
	var parts []string
	switch {
	case t.Failing > 0:
		parts = append(parts, words.Count(t.Failing, "new test fails", "new tests fail")+" without this change")
	case t.Broken > 0:
		parts = append(parts, "the new tests only fail to compile or load without this change")
	case t.Unnamed:
		parts = append(parts, "the tests fail without this change, by exit code")
	}
	if t.Fixed > 0 {
		parts = append(parts, words.Count(t.Fixed, "test that failed on the base now passes", "tests that failed on the base now pass"))
	}
	if len(parts) == 0 {
		return "no test notices this change"
	}
	return strings.Join(parts, "; ")
}

// TestFindings returns the findings of all the checks, by class. One that
// several checks share is listed once.
func (r Report) TestFindings() []TestFinding {
	var all []TestFinding
	for _, class := range Classes() {
		for _, result := range r.Results {
			for _, f := range result.Findings {
				if f.Class == class && !slices.ContainsFunc(all, func(g TestFinding) bool { return g.Class == class && g.What == f.What && g.Reason == f.Reason }) {
					all = append(all, f)
				}
			}
		}
	}
	return all
}

// Summary says in a clause how the checks ended, as in "2 of 3 checks pass, 1 excused".
func (r Report) Summary() string {
	if r.Setup != nil && r.Setup.Blocks() {
		return "setup " + r.Setup.Summary()
	}
	if len(r.Results) == 0 {
		return "no check is declared"
	}
	var passed, empty, altered, excused int
	for _, result := range r.Results {
		switch {
		case result.Status == Passed && result.Tests != nil && result.Tests.Ran() == 0:
			empty++
		case result.Status == Passed:
			passed++
		case result.Altered():
			altered++
		case !result.Blocks():
			excused++
		}
	}
	text := fmt.Sprintf("%d of %d checks pass", passed, len(r.Results))
	if empty > 0 {
		text += fmt.Sprintf(", %d ran no test", empty)
	}
	if altered > 0 {
		text += fmt.Sprintf(", %d altered", altered)
	}
	if excused > 0 {
		text += fmt.Sprintf(", %d excused", excused)
	}
	return text
}

// Clean reports whether every check passed outright, with nothing altered or excused.
func (r Report) Clean() bool {
	return !slices.ContainsFunc(r.all(), func(result Result) bool { return result.Status != Passed })
}

// Some names the first few of a list, as in "a, b, c and 4 more".
func Some(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		names = append(names[:shown:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return words.List(names)
}
