package proof

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/format/testrun"
)

// vanished returns the tests of the base that the change lacks, apart from those
// that were only moved, renamed, split or merged. Each that was moved or renamed is
// paired with one new test that passes; unpaired are the new tests that are left.
func (r reports) vanished() (gone, unpaired []testrun.Test) {
	was, still, is := r.before.Outcomes(), r.old.Outcomes(), r.now.Outcomes()
	gone = slices.DeleteFunc(slices.Clone(r.before.Tests), func(t testrun.Test) bool { return is[t.ID()] != "" })
	added := slices.DeleteFunc(slices.Clone(r.now.Tests), func(t testrun.Test) bool { return was[t.ID()] != "" || t.Outcome != testrun.Passed })
	pair := func(match func(from, to testrun.Test) bool) {
		gone = slices.DeleteFunc(gone, func(from testrun.Test) bool {
			i := slices.IndexFunc(added, func(to testrun.Test) bool { return match(from, to) })
			if i >= 0 {
				added = slices.Delete(added, i, i+1)
			}
			return i >= 0
		})
	}
	olds, news := cachedFind(r.sources.before), cachedFind(r.sources.after)
	// The test has moved, or the whole project has a new name. A namesake in a new file does not stand for an untouched test.
	allGone := len(gone) == len(r.before.Tests)
	pair(func(from, to testrun.Test) bool {
		return from.Name == to.Name && (allGone || from.Name == "" || news(to) == nil || olds(from) != nil)
	})
	anyPair := func(from, to []block, match func(a, b block) bool) bool {
		return slices.ContainsFunc(from, func(a block) bool { return slices.ContainsFunc(to, func(b block) bool { return match(a, b) }) })
	}
	// It has moved into or out of a module or class that is part of its name. Unless
	// the base's version passes too, it must have kept its text.
	pair(func(from, to testrun.Test) bool {
		tried := still[from.ID()] == testrun.Passed && olds(from) != nil && !strings.Contains(from.Name, "[")
		return leaf(from.Name) == leaf(to.Name) && (tried || anyPair(olds(from), news(to), block.keepsWordsIn))
	})
	// Its name holds a line number, a count or a version. In a case of a test, a number is what is tested.
	pair(func(from, to testrun.Test) bool {
		harmless := still[from.ID()] != "" || from.Outcome == testrun.Passed && !strings.ContainsAny(from.Name, "[/")
		return harmless && from.Name != to.Name && withoutDigits(from.Name) == withoutDigits(to.Name)
	})
	// Its name differs from run to run.
	if again := r.again.Outcomes(); ran(r.again) >= ran(r.before) {
		pair(func(from, to testrun.Test) bool { return again[from.ID()] == "" && to.Name != "" })
	}

	// Any other test that the code itself has made vanish was not renamed.
	pairEdited := func(match func(from, to testrun.Test) bool) {
		pair(func(from, to testrun.Test) bool { return still[from.ID()] != "" && to.Name != "" && match(from, to) })
	}
	pairEdited(func(from, to testrun.Test) bool { return isCaseOf(to, from) })
	pairEdited(func(from, to testrun.Test) bool { return anyPair(olds(from), news(to), block.livesOnIn) })
	// Where a test's text cannot be found, the count has to do.
	all := slices.Concat(slices.Collect(maps.Values(r.sources.after))...)
	pairEdited(func(from, to testrun.Test) bool {
		return olds(from) == nil || news(to) == nil && anyPair(olds(from), all, block.livesOnIn)
	})
	if len(gone) == 0 {
		return nil, added
	}
	// It has been split or merged: all that it did is done by tests that pass, and
	// that are new or edited. The parameters of a case are not among its steps.
	var heirs []block
	for _, t := range r.now.Tests {
		if t.Outcome == testrun.Passed && !slices.EqualFunc(olds(t), news(t), func(a, b block) bool { return slices.Equal(a.steps, b.steps) }) {
			heirs = append(heirs, news(t)...)
		}
	}
	return slices.DeleteFunc(gone, func(t testrun.Test) bool {
		texts := olds(t)
		return still[t.ID()] == testrun.Passed && !strings.Contains(t.Name, "[") && news(t) == nil && len(texts) == 1 && texts[0].stepsAreIn(heirs)
	}), added
}

// cachedFind is [index.find] for many calls.
func cachedFind(x index) func(testrun.Test) []block {
	known := map[string][]block{}
	return func(t testrun.Test) []block {
		if _, ok := known[t.Name]; !ok {
			known[t.Name] = x.find(t)
		}
		return known[t.Name]
	}
}

// mayVary reports whether tests have vanished, and others have come, with no edit
// to the tests that explains it. Their names may hold the time, or be random.
func (r reports) mayVary() bool {
	gone, unpaired := r.vanished()
	still := r.old.Outcomes()
	return slices.ContainsFunc(unpaired, isTest) && slices.ContainsFunc(gone, func(t testrun.Test) bool { return isTest(t) && still[t.ID()] == "" })
}

// isCaseOf reports whether a test is one of the cases into which another has been turned.
func isCaseOf(t, whole testrun.Test) bool {
	return whole.Name != "" && (strings.HasPrefix(t.Name, whole.Name+"[") || strings.HasSuffix(" > "+t.Suite, " > "+whole.Name))
}

// leaf returns a test's name without its modules, classes and parameters.
func leaf(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return name[strings.LastIndexByte(name, ':')+1:]
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}
