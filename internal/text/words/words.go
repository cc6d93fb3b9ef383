// Package words holds the small phrases that messages for people are made of.
package words

import (
	"strconv"
	"strings"
)

// Count returns a number with its noun, as in "1 job" and "2 jobs". A noun
// whose plural is irregular gives it as well.
func Count(n int, noun string, plural ...string) string {
	switch {
	case n == 1:
	case len(plural) > 0:
		noun = plural[0]
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Clip shortens text to at most limit characters, the last of which is then "…".
func Clip(text string, limit int) string {
	seen, last := 0, 0
	for i := range text {
		if seen == limit {
			return text[:last] + "…"
		}
		seen, last = seen+1, i
	}
	return text
}

// List joins items as a sentence would: "a", "a and b", "a, b and c".
func List(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
