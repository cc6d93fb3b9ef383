package artifact

import (
	"iter"
	"slices"
	"strings"
)

// IDPattern matches a citation of a requirement, criterion or decision, for
// programs that need it as data. Citations finds the same.
const IDPattern = `\b(?:R\d+|AC\d+\.\d+|ADR-\d+)\b`

// Citations yields the offset and text of each id in text.
func Citations(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		// Every id holds a digit, and digits are rarer than the letters before them.
		for i := 1; i < len(text); i++ {
			if text[i]-'0' > 9 {
				continue
			}
			start, end := -1, i+digits(text[i:])
			switch before := text[:i]; {
			case strings.HasSuffix(before, "R"):
				start = i - len("R")
			case strings.HasSuffix(before, "ADR-"):
				start = i - len("ADR-")
			case strings.HasSuffix(before, "AC") && strings.HasPrefix(text[end:], ".") && digits(text[end+1:]) > 0:
				start, end = i-len("AC"), end+1+digits(text[end+1:])
			}
			whole := start >= 0 && (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end]))
			if whole && !yield(start, text[start:end]) {
				return
			}
			i = end
		}
	}
}

// Cited returns the ids in text, each once, in order of first mention.
func Cited(text string) []string {
	var ids []string
	seen := map[string]bool{}
	for _, id := range Citations(text) {
		if !seen[id] {
			seen[id] = true
			ids = append(ids, id)
		}
	}
	return slices.Clip(ids)
}

// Definitions maps each id to what it stands for: a requirement's name, a
// criterion's statement, a decision's title. Either artifact may be nil. Of
// repeated ids the last is in force.
func Definitions(spec *Spec, plan *Plan) map[string]string {
	defined := map[string]string{}
	if spec != nil {
		for _, r := range spec.Requirements {
			defined[r.ID] = r.Name
		}
		for _, c := range spec.Criteria {
			defined[c.ID] = c.Statement
		}
	}
	if plan != nil {
		for _, adr := range plan.ADRs {
			defined[adr.ID] = adr.Title
		}
	}
	return defined
}

// digits returns the length of the run of digits that s starts with.
func digits(s string) int {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}

func isLetter(c byte) bool   { return (c|0x20)-'a' < 26 }
func isWordByte(c byte) bool { return isLetter(c) || c-'0' <= 9 || c == '_' }
