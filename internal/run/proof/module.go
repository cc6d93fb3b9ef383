package proof

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/stile/stile/internal/format/testrun"
)

// moduleRename is the words that a change takes out of the names of its modules, and those that it puts in.
type moduleRename struct{ gone, come []string }

// renameIn reads those from the paths of the code that is deleted and added, and from what a manifest calls its module.
func renameIn(edits []edit) moduleRename {
	declared := regexp.MustCompile(`(?m)^(?:module |name *= *|\s*"name": *)(.*)`)
	var was, is []string
	for _, e := range edits {
		before, after := declared.FindSubmatch(e.before), declared.FindSubmatch(e.after)
		switch {
		case e.kind == testrun.Code && e.isDeleted():
			was = append(was, tokens(withoutExt(e.path))...)
		case e.kind == testrun.Code && e.isNew():
			is = append(is, tokens(withoutExt(e.path))...)
		case splitterOf(e.path) != nil && before != nil && after != nil:
			was, is = append(was, tokens(string(before[1]))...), append(is, tokens(string(after[1]))...)
		}
	}
	if len(was) == 0 || len(is) == 0 {
		return moduleRename{}
	}
	only := func(in, others []string) []string {
		return slices.DeleteFunc(slices.Clone(in), func(word string) bool { return withoutDigits(word) == "" || slices.Contains(others, word) })
	}
	return moduleRename{only(was, is), only(is, was)}
}

// explains reports whether two texts differ, and only in the names of the modules.
func (r moduleRename) explains(before, after []byte) bool {
	if len(r.gone)+len(r.come) == 0 || bytes.Equal(before, after) {
		return false
	}
	// Import lines may be reordered, or take another form, as long as they name the same things.
	importLine := regexp.MustCompile(`(?m)^[ \t]*(?:(?:import|from|use) [^;\n]*;?|(?:\w+ )?"[\w./-]+")\r?(?:\n|$)`)
	word := regexp.MustCompile(`[\pL\pN]+(?:[./_-]|::)?`)
	isName := func(word string) bool { return slices.Contains(r.gone, word) || slices.Contains(r.come, word) }
	split := func(text []byte) (imported []string, rest []byte) {
		imported = tokens(string(bytes.Join(importLine.FindAll(text, -1), nil)))
		imported = slices.DeleteFunc(imported, func(word string) bool { return isName(word) || isOneOf(word, "import from use") })
		slices.Sort(imported)
		return slices.Compact(imported), word.ReplaceAllFunc(importLine.ReplaceAll(text, nil), func(found []byte) []byte {
			if slices.ContainsFunc(tokens(string(found)), isName) {
				return nil
			}
			return found
		})
	}
	importedBefore, restBefore := split(before)
	importedAfter, restAfter := split(after)
	return slices.Equal(importedBefore, importedAfter) && bytes.Equal(restBefore, restAfter)
}

// isFollowedBy reports whether the edit to a test, in place or as it moves, does no more than follow the rename.
func (r moduleRename) isFollowedBy(e edit, all []edit) bool {
	return e.kind == testrun.TestFile && slices.ContainsFunc(all, func(other edit) bool {
		switch {
		case testrun.KindOf(other.path) != testrun.TestFile:
			return false
		case e.isNew():
			return other.isDeleted() && r.explains(other.before, e.after)
		case e.isDeleted():
			return other.isNew() && r.explains(e.before, other.after)
		}
		return other.path == e.path && r.explains(e.before, e.after)
	})
}
