package state

import (
	"strings"

	"github.com/stile/stile/internal/fault"
)

// MaxSlugLength leaves room for a slug inside file and ref names.
const MaxSlugLength = 100

// ValidSlug returns a usage error unless s can name a new run. A slug is a
// folder, a branch and a command's argument, so it is lower-case letters,
// digits and hyphens, and does not start with a hyphen.
func ValidSlug(s string) error {
	foreign := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' }
	switch {
	case s == "":
		return fault.Usagef("the slug is empty")
	case len(s) > MaxSlugLength:
		return fault.Usagef("the slug is longer than the limit of %d characters", MaxSlugLength)
	case s[0] == '-' || strings.ContainsFunc(s, foreign):
		return fault.Usagef("slug %q must be lower-case letters, digits and hyphens, and start with a letter or digit", s)
	}
	return nil
}
