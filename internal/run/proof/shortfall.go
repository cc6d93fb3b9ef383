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

// reports are what one check said of its tests, on each tree.
type reports struct {
	before, now testrun.Report // on the base, and on the change
	old         testrun.Report // of the base's tests on the new code
	again       testrun.Report // on the base once more; zero unless [reports.mayVary]
	sources     sources
}

// shortfalls compares the tests of a check that did not fail with those before the change.
func (r reports) shortfalls(command acceptance.Command) []shortfall {
	before, now, run := r.before, r.now, report.Code(command.Run)
	// The repository's own tests are held to the base, and a criterion also to running any.
	criterion := command.ID != acceptance.Regression
	none := func(format string, args ...any) []shortfall {
		return []shortfall{{class: acceptance.NoTestsRan, what: run + " " + fmt.Sprintf(format, args...) + "."}}
	}
	switch onBase := words.Count(ran(before), "test"); {
	case now.EndedEarly && (criterion || !before.EndedEarly):
		return none("ends before its tests do")
	case ran(now) == 0 && ran(before) > len(r.skipped())+max(now.Unnamed.Skipped-before.Unnamed.Skipped, 0):
		return none("ran %s on the base, and now runs none", onBase)
	case ran(now) == 0 && ran(before) == 0 && now.Known() && criterion,
		// Node passes each file in which its filter matches nothing.
		strings.Contains(command.Run, "--test-name-pattern") && now.Known() && !slices.ContainsFunc(now.Tests, isTest):
		return none("runs no test")
	}
	found := r.missing(run)
	if len(found) > 0 || before.Unnamed.Ran() == 0 || ran(r.old) == 0 || len(r.old.Failures()) > 0 {
		return found
	}
	// New tests make up a count, so it is taken without them too.
	counted := reports{before: before, now: r.old, old: r.old}.missing(run)
	found = slices.DeleteFunc(counted, func(s shortfall) bool { return len(s.tests) > 0 })
	if replaced := r.replaced(); len(found) == 0 && len(replaced) > 0 {
		return []shortfall{{class: acceptance.TestRemoved, tests: replaced}}
	}
	return found
}

// replaced returns the tests that a count hides, as others have come in their
// place. It takes their names from the text of the edited files.
func (r reports) replaced() []testrun.Test {
	was := r.sources.before.report()
	gone, unpaired := reports{before: was, old: was, now: r.sources.after.report(), sources: r.sources}.vanished()
	// If the new tests are all on top of the count, this check never ran those that
	// are gone. What has become a row of a table cannot be told from its text.
	if ran(r.now) >= ran(r.old)+len(unpaired) || r.sources.newTables > 0 {
		return nil
	}
	return slices.DeleteFunc(gone, func(t testrun.Test) bool { return !isTest(t) })
}

// besideFailure is shortfalls for a check that fails. A failure can keep other
// tests from running, so a test counts as removed only if its text is gone.
func (r reports) besideFailure(command acceptance.Command) []shortfall {
	r.old = r.before
	var found []shortfall
	for _, s := range r.missing(report.Code(command.Run)) {
		keep := true
		switch {
		case s.class == acceptance.TestRemoved && len(s.tests) > 0:
			s.tests = slices.DeleteFunc(s.tests, func(t testrun.Test) bool { return !r.sources.deletesTest(t) })
			keep = len(s.tests) > 0
		case s.class == acceptance.TestRemoved:
			keep = r.sources.deletesAny() && !r.now.EndedEarly && !slices.ContainsFunc(r.now.Tests, isBroken)
		}
		if keep {
			found = append(found, s)
		}
	}
	return found
}

// skipped returns the tests that ran on the base, and are named as skipped on the change.
func (r reports) skipped() []testrun.Test {
	now := r.now.Outcomes()
	return slices.DeleteFunc(slices.Clone(r.before.Tests), func(t testrun.Test) bool { return !hasRun(t) || now[t.ID()] != testrun.Skipped })
}

// hasRun reports whether an entry is a test that ran, or a file that ended well.
func hasRun(t testrun.Test) bool { return isTest(t) || t.Outcome == testrun.Passed }

// missing returns the tests that are skipped or removed, by name or else by count.
func (r reports) missing(run string) []shortfall {
	var found []shortfall
	named := func(class acceptance.Class, tests []testrun.Test) {
		if len(tests) > 0 {
			found = append(found, shortfall{class: class, tests: tests})
		}
	}
	skipped, moreSkipped := r.skipped(), max(r.now.Unnamed.Skipped-r.before.Unnamed.Skipped, 0)
	if r.before.Unnamed.Ran()+r.now.Unnamed.Ran() == 0 {
		gone, _ := r.vanished()
		now := r.now.Outcomes()
		var removed, absent []testrun.Test
		for _, t := range gone {
			switch {
			case !hasRun(t) || now[t.Suite] == testrun.Broken:
			case r.sources.deletesTest(t):
				removed = append(removed, t)
			default:
				absent = append(absent, t)
			}
		}
		// Every test that ran has its name, but some tools only count those that they skip.
		if moreSkipped >= len(absent) {
			skipped, absent = append(skipped, absent...), nil
		}
		named(acceptance.TestSkipped, skipped)
		named(acceptance.TestRemoved, append(removed, absent...))
		return found
	}
	named(acceptance.TestSkipped, skipped)
	// While as many tests run, the skipped ones may be new.
	fewer := ran(r.before) - ran(r.now) - len(skipped)
	if moreSkipped > 0 && (fewer > 0 || r.sources.newlyMarked()) {
		found = append(found, shortfall{class: acceptance.TestSkipped, what: fmt.Sprintf("%s skips %s than on the base.", run, words.Count(moreSkipped, "more test"))})
	}
	if fewer > moreSkipped {
		found = append(found, shortfall{class: acceptance.TestRemoved, what: fmt.Sprintf("%s runs %s than on the base.", run, words.Count(fewer-moreSkipped, "fewer test"))})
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
