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

// listEdits lists and sorts what differs between the agreed tree and the head.
func (c *comparison) listEdits() ([]edit, error) {
	forth, err := c.repo.Diff(c.agreed.id, c.head.id)
	if err != nil {
		return nil, err
	}
	back, err := c.repo.Diff(c.head.id, c.agreed.id)
	if err != nil {
		return nil, err
	}
	var edits []edit
	for i, now := range forth {
		if !c.Store.Layout.InRuns(now.Path) && now.Mode != git.ModeSubmodule && back[i].Mode != git.ModeSubmodule {
			edits = append(edits, edit{path: now.Path, kind: testrun.KindOf(now.Path), was: back[i], now: now, old: back[i], without: now})
		}
	}
	if err := c.readContents(edits); err != nil {
		return nil, err
	}
	code := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.kind != testrun.Code })
	for i := range edits {
		if err := c.sort(&edits[i], code, edits); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// mayHoldTests reports whether a changed file of code is in a language that keeps tests beside it.
func mayHoldTests(e edit) bool { return path.Ext(e.path) == ".rs" && !e.isNew() && !e.isDeleted() }

// readContents reads the files that can bear on the tests. Code does only if it
// may hold tests, or import a new file that looks like one.
func (c *comparison) readContents(edits []edit) error {
	importable := slices.ContainsFunc(edits, func(e edit) bool { return e.isNew() && e.kind.OfTests() })
	ids := make([]string, 2*len(edits))
	for i, e := range edits {
		if e.kind != testrun.Code || mayHoldTests(e) || importable || isShell(e.path) {
			ids[2*i], ids[2*i+1] = e.was.ID, e.now.ID
		}
	}
	objects, err := c.repo.Objects(ids)
	for i := range len(objects) / 2 {
		edits[i].before, edits[i].after = objects[2*i].Data, objects[2*i+1].Data
	}
	return err
}

// sort settles an edit's kind, and splits a file that holds both code and tests.
func (c *comparison) sort(e *edit, code, all []edit) error {
	var split func(file string, code, tests []byte) ([]byte, bool)
	switch {
	case e.kind == testrun.Code && mayHoldTests(*e):
		e.kind, split = testrun.TestFile, testrun.WithTestsOf
	case e.kind == testrun.Code:
	case belongsToCode(*e, code, all):
		e.kind = testrun.Code
	case e.kind == testrun.Config && !e.isDeleted():
		split = splitterOf(e.path)
	}
	if split == nil {
		return nil
	}
	old, differs := split(e.path, e.after, e.before)
	if !differs {
		e.kind = testrun.Code
		return nil
	}
	without, _ := split(e.path, e.before, e.after)
	e.old, e.without = e.now, e.now
	var err error
	if e.old.ID, err = c.repo.WriteBlob(old); err != nil || e.isNew() {
		return err
	}
	e.without.ID, err = c.repo.WriteBlob(without)
	return err
}

// belongsToCode reports whether an edit that looks like one to the tests is
// needed by the changed code, so that taking it back would prove nothing.
func belongsToCode(e edit, code, all []edit) bool {
	dir := path.Dir(e.path)
	// A test or fixture that moves, unchanged, with the code above it.
	moved := func(from, to edit) bool {
		return from.isDeleted() && to.isNew() && path.Base(from.path) == path.Base(to.path)
	}
	movedFrom := func(from, to edit) bool {
		return moved(from, to) && from.was.ID == to.now.ID && slices.ContainsFunc(code, func(left edit) bool {
			home := path.Dir(left.path)
			return (home == "." || strings.HasPrefix(from.path, home+"/")) && slices.ContainsFunc(code, func(came edit) bool { return moved(left, came) })
		})
	}
	switch {
	case slices.ContainsFunc(all, func(other edit) bool { return movedFrom(e, other) || movedFrom(other, e) }):
		return true
	case e.kind == testrun.Config && e.isNew():
		// A new package brings its own.
		return dir != "." && isBuildFile(e.path) &&
			slices.ContainsFunc(code, func(other edit) bool { return other.isNew() && strings.HasPrefix(other.path, dir+"/") })
	case e.kind == testrun.Config:
		return !e.isDeleted() && listsOnly(e, code)
	}
	return e.isNew() && slices.ContainsFunc(code, func(other edit) bool { return imports(other, e.path) })
}

// imports reports whether a file of code has come to refer to another file: by
// its folder and name, or in its own language as a module.
func imports(from edit, file string) bool {
	folder := path.Base(path.Dir(file))
	names := []string{folder + "/" + path.Base(file)}
	switch {
	case path.Ext(from.path) != path.Ext(file):
	case path.Dir(from.path) == path.Dir(file):
		names = append(names, stem(file))
	default:
		names = append(names, folder+"/"+stem(file), folder+"."+stem(file), folder+"::"+stem(file))
	}
	return !isProse(from.path) && slices.ContainsFunc(names, func(name string) bool {
		return bytes.Contains(from.after, []byte(name)) && !bytes.Contains(from.before, []byte(name))
	})
}

func isProse(file string) bool { return isOneOf(path.Ext(file), ".md .rst .txt .adoc") }

// stem returns a file's name without its folder and extension.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
