// Package surface decides which files a task may change, and whether two tasks
// may change the same one.
package surface

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Surface is a work item's file_contact_surface. Each entry is relative to the
// repository: a file, a folder with or without its trailing slash, a glob, or
// "." for everything. An entry that looks like a glob also names itself, and
// brackets that look like a route's parameter, as in app/[id]/*.css, are plain text,
// as are a template's double braces.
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

// Names returns the entries as paths. Each may be a file's.
func (s Surface) Names() []string {
	names := make([]string, len(s))
	for i, entry := range s {
		names[i] = clean(entry)
	}
	return names
}

func covers(entry, file string) bool {
	name := clean(entry)
	if name == "." || file == name || strings.HasPrefix(file, name+"/") {
		return true
	}
	if !strings.ContainsAny(name, globMeta) {
		return false
	}
	// Other brackets can be either: *.[ch] has a class, and users.[id].* has none.
	glob := template().ReplaceAllString(pattern(entry), `\{\{$1\}\}`)
	return doublestar.MatchUnvalidated(escapeParameters(glob), file) ||
		!strings.Contains(entry, `\`) && doublestar.MatchUnvalidated(escapeBrackets.Replace(glob), file)
}

var escapeBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// escapeParameters escapes each pair of brackets that stands as a word of a name,
// as in [id], [[...slug]].tsx and user-[id], unless it holds a range or a negation.
func escapeParameters(glob string) string {
	var out strings.Builder
	done := 0
	for _, at := range parameter().FindAllStringIndex(glob, -1) {
		before, text, after := "/"+glob[:at[0]], glob[at[0]:at[1]], glob[at[1]:]+"/"
		if strings.ContainsAny(before[len(before)-1:], "/-_@{,)") && strings.ContainsAny(after[:1], "/-_.+},") && !ranges().MatchString(text) {
			out.WriteString(glob[done:at[0]] + escapeBrackets.Replace(text))
			done = at[1]
		}
	}
	return out.String() + glob[done:]
}

var (
	template  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{([\w. ]+)\}\}`) })
	parameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\[[\w.=+-]+\]\]|\[[\w.=+-]+\]`) })
	ranges    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[_?(\w-\w)+[_.-]*\]$`) })
)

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
