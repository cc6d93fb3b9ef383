package proof

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/testrun"
)

// A file's name does not always tell its part in testing. These functions find
// the tests that look like code, and the code that looks like tests.

// definesTest reports whether a runner has named a test function of a file. An
// example in a docstring is no such function: it is named after the module.
func definesTest(e edit, now []outcome) bool {
	return slices.ContainsFunc(now, func(o outcome) bool {
		return slices.ContainsFunc(o.Tests.Tests, func(t testrun.Test) bool {
			return t.Suite == e.path && leaf(t.Name) != stem(e.path) && bytes.Contains(e.before, []byte("def "+leaf(t.Name)+"("))
		})
	})
}

// loadedByRunner returns the files that the base's test configuration has a runner
// load before the tests, some without their extension. It looks in the folders above the edits.
func (c *comparison) loadedByRunner(edits []edit) (map[string]bool, error) {
	setting := regexp.MustCompile(`\b(?:setupFiles\w*|globalSetup|testEnvironment|testRunner|require|pytest_plugins)["']?[ \t]*[:=](\s*\[[^\]]*\]|(?:\s*- .*)+|.*)`)
	word := regexp.MustCompile(`[\w./-]+`)
	loaded, seen := map[string]bool{}, map[string]bool{}
	for _, e := range edits {
		for dir := path.Dir(e.path); e.kind == testrun.Code && !e.isNew() && !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			files, err := c.repo.Tree(c.agreed.id + ":" + strings.TrimPrefix(path.Clean("/"+dir), "/"))
			if err != nil {
				return nil, err
			}
			for _, file := range files {
				name := path.Base(file.Path)
				if testrun.KindOf(name) != testrun.Config || isBuildFile(name) && name != "package.json" {
					continue
				}
				text, _ := c.repo.ReadFile(c.agreed.id, path.Join(dir, name)) // it may be a folder
				if name == "package.json" {
					text = runnerSettings(text)
				}
				for _, m := range setting.FindAllSubmatch(text, -1) {
					for _, value := range word.FindAllString(string(m[1]), -1) {
						if name == "conftest.py" {
							value = strings.ReplaceAll(value, ".", "/") + ".py"
						}
						loaded[path.Join(dir, value)] = true
					}
				}
			}
		}
	}
	return loaded, nil
}

// testsCameFrom returns the file whose inline tests have all moved to a file that had none, or nil.
func testsCameFrom(e edit, all []edit) *edit {
	has := testrun.RustTests(e.path, e.after)
	if len(has) == 0 || len(testrun.RustTests(e.path, e.before)) > 0 {
		return nil
	}
	for i, from := range all {
		had := testrun.RustTests(from.path, from.before)
		if len(had) > 0 && testrun.KindOf(from.path) == testrun.Code && len(testrun.RustTests(from.path, from.after)) == 0 &&
			!slices.ContainsFunc(had, func(name string) bool { return !slices.Contains(has, name) }) {
			return &all[i]
		}
	}
	return nil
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
		return bytes.Contains(from.after, []byte(name)) && !bytes.Contains(from.before, []byte(name)) &&
			bytes.Contains(withoutComments(from.after), []byte(name))
	})
}

// withoutComments drops what most languages take for a comment. It spares #include and //go:embed.
func withoutComments(text []byte) []byte {
	return regexp.MustCompile(`(?m)(^|\s)(#|//|/\*+)\s.*$`).ReplaceAll(text, nil)
}

func isProse(file string) bool { return isOneOf(path.Ext(file), ".md .rst .txt .adoc") }

// stem returns a file's name without its folder and extension.
func stem(file string) string { return withoutExt(path.Base(file)) }

func withoutExt(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
