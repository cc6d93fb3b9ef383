package terse

import (
	"slices"
	"strings"
	"unicode"
)

// checkGrammar applies C9 to f. It tries the word, the word without its
// punctuation ("w.e"), and the parts between it ("done,we").
func (s *proseScan) checkGrammar(f *field) {
	if f.plain && (s.lexicon[f.node].grammar == "" || slices.Contains(s.reported, f.node)) {
		return
	}
	word, found := f.folded, []string{s.lexicon[f.node].grammar}
	if !f.plain {
		word = trimToAlnum(word)
	}
	if word != f.key {
		if whole := s.lexicon.grammar(word); whole != "" {
			found[0] = whole
		} else if found[0] == "" && !strings.EqualFold(word, "as-is") {
			found = grammarParts(word)
		}
	}
	if len(found) == 0 || found[0] == "" || s.homonym(f.key) || s.exempt(f.place) {
		return
	}
	for _, excerpt := range found {
		s.report(f.Start, Grammar, excerpt)
	}
	if f.plain {
		s.reported = append(s.reported, f.node)
	}
}

// homonym reports whether the key of a grammar word means something else here:
// a unit, an acronym or the idiom "as is".
func (s *proseScan) homonym(key string) bool {
	if len(key) != 2 {
		return false
	}
	switch previous := s.visible[s.previous.Start:s.previous.End]; strings.ToLower(key) {
	case "am":
		return isQuantity(previous)
	case "us":
		return isQuantity(previous) || key == "US"
	case "is":
		return strings.EqualFold(trimToAlnum(previous), "as")
	default:
		return false
	}
}

// isQuantity reports whether a field ends in a digit, as "5" and "10:30" do.
func isQuantity(field string) bool { return field != "" && isDigit(field[len(field)-1]) }

// grammarParts returns the excerpts of the grammar words between a word's punctuation.
func grammarParts(word string) []string {
	var found []string
	onlyLetters := true
	add := func(part string) bool {
		excerpt := theLexicon().grammar(part)
		if excerpt != "" {
			found, onlyLetters = append(found, excerpt), onlyLetters && len(part) == 1
		}
		return excerpt != ""
	}
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r != '\'' && isSeparator(r) }) {
		if !add(part) && strings.Contains(part, "'") {
			for piece := range strings.SplitSeq(part, "'") {
				add(piece)
			}
		}
	}
	// A lone letter is a variable or a label (m[i][j], I/O, A-series), and a name
	// may hold one short word by chance (us-east-1, is_valid).
	if onlyLetters || len(found) == 1 && isName(word) || isAcronyms(word) {
		return nil
	}
	return found
}

// isName reports whether a word has the marks of an identifier.
func isName(word string) bool { return strings.ContainsAny(word, digits+"_[(<=") }

// isAcronyms reports whether a word is capitals joined by slashes, as in "EU/US".
func isAcronyms(word string) bool {
	return strings.Contains(word, "/") && !strings.ContainsFunc(word, unicode.IsLower)
}
