package proof

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/git"
)

// edit is a file that a change adds, changes or deletes.
type edit struct {
	path string
	// kind is [testrun.Config] also for a script that a check runs, and
	// [testrun.Code] for a file whose edit cannot bear on what is tested.
	kind     testrun.Kind
	was, now git.Entry // with no ID for an absence
	// old is the file with the change's code and the base's tests, and without is
	// the reverse. For a file that holds nothing but tests they are was and now.
	old, without git.Entry
	// before and after are the contents; see readContents.
	before, after []byte
}

func (e edit) isNew() bool { return e.was.ID == "" }

func (e edit) isDeleted() bool { return e.now.ID == "" }

// runsTests reports whether the file decides which tests run and how, as against being one.
func (e edit) runsTests() bool { return e.kind == testrun.Config }

// onlyAdds reports whether every line of the file is still there.
func (e edit) onlyAdds() bool {
	rest := e.after
	for line := range bytes.Lines(e.before) {
		var found bool
		if _, rest, found = bytes.Cut(rest, bytes.TrimSpace(line)); !found {
			return false
		}
	}
	return true
}

// listEdits lists and classifies what differs between the agreed tree and the head.
// Now holds each command's outcome on the head.
func (c *comparison) listEdits(now []outcome) ([]edit, error) {
	forth, err := c.repo.Diff(c.agreed.id, c.head.id)
	if err != nil {
		return nil, err
	}
	back, err := c.repo.Diff(c.head.id, c.agreed.id)
	if err != nil {
		return nil, err
	}
	var edits []edit
	for i, file := range forth {
		kind := testrun.KindOf(file.Path)
		isRecord := kind == testrun.Code && c.Store.Layout.InRuns(file.Path)
		if !isRecord && file.Mode != git.ModeSubmodule && back[i].Mode != git.ModeSubmodule {
			edits = append(edits, edit{path: file.Path, kind: kind, was: back[i], now: file, old: back[i], without: file})
		}
	}
	loaded, err := c.loadedByRunner(edits)
	if err != nil {
		return nil, err
	}
	if err := c.readContents(edits); err != nil {
		return nil, err
	}
	for i, e := range edits {
		switch {
		case e.kind != testrun.Code || e.isNew():
		case loaded[e.path] || loaded[withoutExt(e.path)]:
			edits[i].kind = testrun.Config
		case definesTest(e, now):
			edits[i].kind = testrun.TestFile
		}
	}
	code := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.kind != testrun.Code })
	rename := renameIn(edits)
	for i, e := range edits {
		if rename.isFollowedBy(e, edits) {
			edits[i].kind = testrun.Code // the base's version could not even load the code
		} else if err := c.classify(&edits[i], code, edits); err != nil {
			return nil, err
		}
	}
	return edits, c.keepNewPackages(edits)
}

// keepNewPackages leaves a package that the change adds its tests and their
// settings. The base has no version of them, and a runner that finds no test fails.
func (c *comparison) keepNewPackages(edits []edit) error {
	for m, manifest := range edits {
		dir := path.Dir(manifest.path)
		if dir == "." || !manifest.isNew() || !isBuildFile(manifest.path) || manifest.kind != testrun.Code {
			continue
		}
		files, err := c.repo.Files(c.agreed.id)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(files, func(file git.Entry) bool { return strings.HasPrefix(file.Path, dir+"/") }) {
			continue
		}
		for i, e := range edits {
			if !strings.HasPrefix(e.path, dir+"/") {
				continue
			}
			edits[i].old = e.now
			if testrun.KindOf(e.path) == testrun.TestFile {
				edits[m].kind = testrun.Config // without it the new tests would not be run on the base's code
			}
		}
	}
	return nil
}

// readContents reads the files that can bear on the tests. Code does only if it
// may hold tests, or import a new file that looks like one.
func (c *comparison) readContents(edits []edit) error {
	importable := slices.ContainsFunc(edits, func(e edit) bool { return e.isNew() && e.kind.OfTests() })
	ids := make([]string, 2*len(edits))
	for i, e := range edits {
		if e.kind != testrun.Code || testrun.HoldsInlineTests(e.path) || importable || isShell(e.path) {
			ids[2*i], ids[2*i+1] = e.was.ID, e.now.ID
		}
	}
	objects, err := c.repo.Objects(ids)
	for i := range len(objects) / 2 {
		edits[i].before, edits[i].after = objects[2*i].Data, objects[2*i+1].Data
	}
	return err
}

// classify decides an edit's kind, and splits a file that holds both code and tests.
func (c *comparison) classify(e *edit, code, all []edit) error {
	switch {
	case e.kind == testrun.Code && testrun.HoldsInlineTests(e.path):
		return c.splitInline(e, code)
	case e.kind == testrun.Code:
	case belongsToCode(*e, code, all):
		e.kind = testrun.Code
	case e.kind == testrun.Config && !e.isDeleted() && splitterOf(e.path) != nil:
		split := splitterOf(e.path)
		old, differs := split(e.path, e.after, e.before)
		if !differs {
			e.kind = testrun.Code
			return nil
		}
		without, _ := split(e.path, e.before, e.after)
		err := c.store(e, old, without)
		if e.isNew() {
			e.without = e.now // the new tests may need it
		}
		return err
	}
	return nil
}

// splitInline makes a test file of a file of code whose inline tests have changed.
// Tests that have moved to another file are tried there.
func (c *comparison) splitInline(e *edit, code []edit) error {
	tests := e.before
	if from := testsCameFrom(*e, code); from != nil {
		tests = from.before
	}
	old, differs := testrun.WithTestsOf(e.path, e.after, tests)
	without, differed := testrun.WithTestsOf(e.path, e.before, e.after)
	if !differs && !differed {
		return nil
	}
	gaveAway := slices.ContainsFunc(code, func(to edit) bool {
		from := testsCameFrom(to, code)
		return from != nil && from.path == e.path
	})
	if gaveAway {
		old = e.after
	}
	e.kind = testrun.TestFile
	return c.store(e, old, without)
}

// store sets the two mixed versions of a file. One is absent where its code is.
func (c *comparison) store(e *edit, old, without []byte) (err error) {
	e.old, e.without = e.now, e.was
	if !e.isDeleted() {
		e.old.ID, err = c.repo.WriteBlob(old)
	}
	if !e.isNew() && err == nil {
		e.without.ID, err = c.repo.WriteBlob(without)
	}
	return err
}
