// Package surface decides which files a task may change, and whether two tasks
// may change the same one.
package surface

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Surface is a work item's file_contact_surface. Each entry is relative to the
// repository: a file, a folder with or without its trailing slash, a glob, or
// "." for everything. An entry that looks like a glob also names itself, since
// real paths such as app/[id]/page.tsx hold the same characters.
type Surface []string

// globMeta is every character with a meaning in a glob.
const globMeta = `*?[]{}\`

// Covers reports whether the surface holds the file. An invalid entry holds nothing.
func (s Surface) Covers(file string) bool {
	file = path.Clean(file)
	if escapes(file) {
		return false
	}
	return slices.ContainsFunc(s, func(entry string) bool {
		return Valid(entry) == nil && covers(entry, file)
	})
}

func covers(entry, file string) bool {
	name := clean(entry)
	if name == "." || file == name || strings.HasPrefix(file, name+"/") {
		return true
	}
	return strings.ContainsAny(name, globMeta) && doublestar.MatchUnvalidated(pattern(entry), file)
}

// Valid says why an entry cannot be part of a surface, or returns nil.
func Valid(entry string) error {
	name := clean(entry)
	switch {
	case strings.TrimSpace(entry) == "":
		return errors.New(`a surface entry is empty; write "." for the whole repository`)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("surface entry %q holds a control character", entry)
	case path.IsAbs(name) || strings.HasPrefix(name, "~/") || strings.HasPrefix(name[1:], `:\`) || strings.HasPrefix(name[1:], ":/"):
		return fmt.Errorf("surface entry %q is absolute; write it relative to the repository", entry)
	case escapes(name):
		return fmt.Errorf("surface entry %q leaves the repository", entry)
	case !doublestar.ValidatePattern(name):
		return fmt.Errorf("surface entry %q is not a valid glob", entry)
	}
	return nil
}

func clean(entry string) string { return path.Clean(strings.TrimSpace(entry)) }

// pattern is the entry as a glob: a trailing slash takes in all below it.
func pattern(entry string) string {
	if strings.HasSuffix(strings.TrimSpace(entry), "/") {
		return clean(entry) + "/**"
	}
	return clean(entry)
}

func escapes(cleaned string) bool {
	return path.IsAbs(cleaned) || cleaned == ".." || strings.HasPrefix(cleaned, "../")
}
