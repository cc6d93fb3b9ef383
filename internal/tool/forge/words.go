package forge

import (
	"fmt"
	"strings"
)

func sentences(texts ...string) string { return strings.TrimSpace(strings.Join(texts, " ")) }

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// list joins clauses as a sentence would.
func list(clauses []string) string {
	last := len(clauses) - 1
	if last == 0 {
		return clauses[0]
	}
	return strings.Join(clauses[:last], ", ") + " and " + clauses[last]
}

// cut shortens a text to about so many words, also in a script without spaces.
func cut(text string, most int) string {
	const lettersInWord = 8
	words := strings.Fields(text)
	kept := []rune(strings.Join(words[:min(len(words), most)], " "))
	if len(words) <= most && len(kept) <= most*lettersInWord {
		return string(kept)
	}
	return string(kept[:min(len(kept), most*lettersInWord)]) + "…"
}
