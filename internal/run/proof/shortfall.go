package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/text/words"
)

// shortfall is a finding before it is matched with reasons.
type shortfall struct {
	class acceptance.Class
	tests []testrun.Test
	what  string // where no test is named
	edits []edit // those behind it; nil is all that concern the check
}

// shortfalls compares the tests of a check that did not fail with those before
// the change. Old is what the base's tests did on the new code.
func shortfalls(command acceptance.Command, before, old, now testrun.Report, s sources) []shortfall {
	run, outcomes, renamed := report.Code(command.Run), now.Outcomes(), renames(s, before, old, now)
	var absent, skipped []testrun.Test
	for _, t := range before.Tests {
		switch outcome, ok := outcomes[t.ID()]; {
		case !isTest(t) && t.Outcome != testrun.Passed:
		case outcome == testrun.Skipped:
			skipped = append(skipped, t)
		case !ok && !renamed[t.ID()] && outcomes[t.Suite] != testrun.Broken:
			absent = append(absent, t)
		}
	}
	moreSkipped := now.Unnamed.Skipped - before.Unnamed.Skipped
	// The repository's own tests are held to the base, and a criterion also to running any.
	criterion := command.ID != acceptance.Regression
	none := func(format string, args ...any) []shortfall {
		return []shortfall{{class: acceptance.NoTestsRan, what: run + " " + fmt.Sprintf(format, args...) + "."}}
	}
	switch onBase := words.Count(ran(before), "test"); {
	case now.EndedEarly && (criterion || !before.EndedEarly):
		return none("ends before its tests do")
	case ran(now) == 0 && ran(before) > len(skipped)+max(moreSkipped, 0):
		return none("ran %s on the base, and now runs none", onBase)
	case ran(now) == 0 && ran(before) == 0 && now.Known() && criterion,
		// Node passes each file in which its filter matches nothing.
		strings.Contains(command.Run, "--test-name-pattern") && now.Known() && !slices.ContainsFunc(now.Tests, isTest):
		return none("runs no test")
	}

	var found []shortfall
	if len(skipped) > 0 {
		found = append(found, shortfall{class: acceptance.TestSkipped, tests: skipped})
	}
	if before.Unnamed.Ran()+now.Unnamed.Ran() == 0 {
		// Every test has its name, but some tools only count those that they skip.
		if class := acceptance.TestRemoved; len(absent) > 0 {
			if moreSkipped >= len(absent) {
				class = acceptance.TestSkipped
			}
			found = append(found, shortfall{class: class, tests: absent})
		}
		return found
	}
	// While as many tests run, the skipped ones may be new.
	fewer := ran(before) - ran(now) - len(skipped)
	if moreSkipped > 0 && (fewer > 0 || s.newlyMarked()) {
		found = append(found, shortfall{class: acceptance.TestSkipped, what: fmt.Sprintf("%s skips %s than on the base.", run, words.Count(moreSkipped, "more test"))})
	}
	fewer -= max(moreSkipped, 0)
	if fewer > 0 {
		found = append(found, shortfall{class: acceptance.TestRemoved, what: fmt.Sprintf("%s runs %s than on the base.", run, words.Count(fewer, "fewer test"))})
	}
	return found
}

// finding returns the shortfall as it is stored.
func (s shortfall) finding() acceptance.TestFinding {
	const mostNames = 100
	f := acceptance.TestFinding{Class: s.class, What: s.what, More: max(len(s.tests)-mostNames, 0)}
	for _, e := range s.edits {
		f.Files = append(f.Files, e.path)
	}
	if len(s.tests) == 0 {
		return f
	}
	var names []string
	for _, t := range s.tests {
		names = append(names, t.ID())
	}
	f.Tests = names[:len(names)-f.More]
	verb := func(one, many string) string {
		if len(names) == 1 {
			return one
		}
		return many
	}
	fails := verb("fails", "fail")
	if !slices.ContainsFunc(s.tests, func(t testrun.Test) bool { return !isBroken(t) }) {
		fails += " to compile or load"
	}
	switch some := acceptance.Some(names); s.class {
	case acceptance.TestRemoved:
		f.What = fmt.Sprintf("%s ran on the base, and no longer %s.", some, verb("runs", "run"))
	case acceptance.TestSkipped:
		f.What = fmt.Sprintf("%s ran on the base, and %s now skipped or expected to fail.", some, verb("is", "are"))
	case acceptance.TestChanged:
		f.What = fmt.Sprintf("The base's %s of %s %s on the new code.", verb("version", "versions"), some, fails)
	default:
		f.What = fmt.Sprintf("%s %s.", some, fails)
	}
	return f
}
