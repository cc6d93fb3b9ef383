package artifact

import (
	"iter"
	"slices"
	"strings"
)

// IDPattern matches a citation of a requirement, criterion or decision, for
// programs that need it as data. Citations finds the same.
const IDPattern = `\b(?:R\d+|AC\d+\.\d+|ADR-\d+)\b`

// IsRequest reports whether an id is that of an owner's request: N1, N2 and so on.
func IsRequest(id string) bool { return len(id) > 1 && id[0] == 'N' && digits(id[1:]) == len(id)-1 }

// Citations yields the offset and text of each id in text.
func Citations(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		// Every id has an R or a C just before its number, and searching for a byte is fast.
		next := func(letter byte, from int) int {
			if n := strings.IndexByte(text[from:], letter); n >= 0 {
				return from + n
			}
			return len(text)
		}
		for r, c := next('R', 0), next('C', 0); r != c; {
			at := min(r, c)
			if start, end, ok := idAround(text, at); ok && !yield(start, text[start:end]) {
				return
			}
			if at == r {
				r = next('R', r+1)
			} else {
				c = next('C', c+1)
			}
		}
	}
}

// idAround returns the id, if there is one, whose last letter is at an offset.
func idAround(text string, at int) (start, end int, ok bool) {
	start, end = at, at+1
	number := func() bool {
		n := digits(text[end:])
		end += n
		return n > 0
	}
	then := func(mark string) bool {
		found := strings.HasPrefix(text[end:], mark)
		if found {
			end++
		}
		return found
	}
	switch {
	case strings.HasSuffix(text[:end], "AC"):
		start, ok = at-1, number() && then(".") && number()
	case strings.HasSuffix(text[:end], "ADR"):
		start, ok = at-2, then("-") && number()
	default:
		ok = text[at] == 'R' && number()
	}
	return start, end, ok && (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end]))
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
		defined = make(map[string]string, 2*len(spec.Criteria))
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
