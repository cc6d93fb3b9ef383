package proof

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
)

// tryOld runs the base's version of the edited tests and scripts on the new
// code. It returns the outcome, and the edits without which the check fails.
func (k *check) tryOld(ctx context.Context, line commandLine, edits []edit, before outcome) (outcome, []shortfall, error) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.old == e.now })
	old, fails, err := k.undo(ctx, edits)
	if err != nil || !fails || k.needsWhatIsAdded(line, edits, before, old) {
		return old, nil, err
	}
	tests := slices.DeleteFunc(slices.Clone(edits), edit.runsTests)
	scripts := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return !e.runsTests() })
	blameTests, blameScripts, ofTests := len(tests) > 0, len(scripts) > 0, old
	if blameTests && blameScripts {
		if ofTests, blameTests, err = k.undo(ctx, tests); err == nil {
			_, blameScripts, err = k.undo(ctx, scripts)
		}
		if !blameTests && !blameScripts {
			blameTests, blameScripts, ofTests = true, true, old
		}
	}
	var found []shortfall
	if blameTests {
		found = append(found, shortfall{acceptance.TestChanged, k.newFailures(ofTests), k.failsWith(tests, ofTests), tests})
	}
	if blameScripts {
		found = append(found, shortfall{acceptance.CheckChanged, nil, k.failsWith(scripts, old), scripts})
	}
	return old, found, err
}

// undo runs the check on the head with some edits taken back, and reports whether
// it then fails in a way that the head does not.
func (k *check) undo(ctx context.Context, edits []edit) (o outcome, fails bool, err error) {
	if len(edits) == 0 {
		return k.now, false, nil
	}
	entries := make([]git.Entry, len(edits))
	for i, e := range edits {
		entries[i] = e.old
	}
	t, err := k.edit(k.head, "the base's tests on the new code", entries)
	if err != nil {
		return o, false, err
	}
	worse := func() bool { return !o.explained() || k.hides(o) }
	if o, err = k.runOne(ctx, t, k.Command, false); err == nil && worse() && (o.finished() || o.Occasion != k.Occasion) {
		o, err = k.confirm(ctx, t, k.Command, o)
	}
	return o, err == nil && worse(), err
}

// hides reports whether the head hides a failure that another outcome names: the
// test does not fail there, or no longer makes the check fail.
func (k *check) hides(o outcome) bool {
	return len(k.newFailures(o)) > 0 || k.now.Passed() && !o.Passed() && len(o.Tests.Failures()) > 0
}

// newFailures returns the failures of an outcome that the head does not have.
func (k *check) newFailures(o outcome) []testrun.Test {
	now := k.now.Tests.Outcomes()
	return slices.DeleteFunc(o.Tests.Failures(), func(t testrun.Test) bool { return now[t.ID()].Fails() })
}

// needsWhatIsAdded reports whether a check fails without the edits only because
// it asks for the tests that they add: by a filter or path that names them, or by
// a threshold of coverage.
func (k *check) needsWhatIsAdded(line commandLine, edits []edit, before, old outcome) bool {
	all := func(is func(edit) bool) bool { return !slices.ContainsFunc(edits, func(e edit) bool { return !is(e) }) }
	if !k.isRegression() && ran(before.Tests)+ran(old.Tests) == 0 && line.selectsAdded(edits) {
		return true
	}
	if k.hides(old) || slices.ContainsFunc(edits, edit.runsTests) {
		return false
	}
	if all(edit.isNew) {
		// Where no test is named, a new file may as well have silenced a failing one.
		asked := regexp.MustCompile(`(?i)coverage`).MatchString(old.Output) || line.selectsAdded(edits) ||
			slices.ContainsFunc(edits, func(e edit) bool { return strings.Contains(old.Output, path.Base(e.path)) })
		return old.Tests.Known() || asked || !k.hadTests()
	}
	return all(edit.onlyAdds) && old.finished() && ran(old.Tests) > 0 && !old.Tests.EndedEarly
}

// hadTests reports whether the base has any file of tests.
func (k *check) hadTests() bool {
	files, err := k.repo.Files(k.agreed.id)
	return err != nil || slices.ContainsFunc(files, func(file git.Entry) bool { return testrun.KindOf(file.Path).OfTests() })
}

// failsWith says that the check fails with the base's version of some files.
func (k *check) failsWith(edits []edit, o outcome) string {
	var changed, added []string
	for _, e := range edits {
		if e.isNew() {
			added = append(added, e.path)
		} else {
			changed = append(changed, e.path)
		}
	}
	with, fails := "With the base's "+acceptance.Some(changed), "fails"
	if len(changed) == 0 {
		with = "Without " + acceptance.Some(added)
	}
	if !o.finished() {
		fails = "cannot be tried"
	}
	return fmt.Sprintf("%s, %s %s on the new code.", with, report.Code(k.Run), fails)
}
