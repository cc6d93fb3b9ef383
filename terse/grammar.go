package terse

import (
	"strings"
	"unicode"
)

// grammarClass returns the part of speech of a lower-case word that terse text drops, or "".
func grammarClass(word string) string {
	switch word {
	case "a", "an", "the":
		return "article"
	case "i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "ourselves",
		"you", "your", "yours", "yourself", "yourselves", "he", "him", "his", "himself",
		"she", "her", "hers", "herself", "it", "its", "itself", "they", "them", "their", "theirs", "themselves",
		"i'm", "you're", "we're", "they're", "he's", "she's", "it's", "i've", "you've", "we've", "they've",
		"i'll", "you'll", "he'll", "she'll", "it'll", "we'll", "they'll",
		"i'd", "you'd", "he'd", "she'd", "it'd", "we'd", "they'd":
		return "pronoun"
	case "am", "is", "are", "was", "were", "be", "been", "being", "isn't", "aren't", "wasn't", "weren't", "ain't":
		return "copula"
	case "have", "has", "had", "having", "do", "does", "did", "doing", "will",
		"haven't", "hasn't", "hadn't", "don't", "doesn't", "didn't":
		return "auxiliary"
	case "can", "cannot", "could", "may", "might", "must", "shall", "should", "would",
		"can't", "couldn't", "mayn't", "mightn't", "mustn't", "shan't", "shouldn't", "won't", "wouldn't":
		return "modal"
	case "thanks", "thank":
		return "politeness"
	default:
		return ""
	}
}

// checkGrammar applies C9 to f, whose key is s.key.
func (s *proseScan) checkGrammar(f *field) {
	if f.plain && grammarClass(string(s.key)) == "" {
		return
	}
	word := strings.TrimFunc(f.folded, func(r rune) bool { return !isAlnum(r) })
	if s.homonym(word) {
		return
	}
	found := grammarWords(word, s.key)
	if len(found) == 0 || s.exempt(f) {
		return
	}
	for _, word := range found {
		s.report(f.Start, Grammar, grammarClass(word)+` "`+word+`"`)
	}
}

// homonym reports whether a word that looks like a grammar word is something
// else here: a unit, an acronym or the idiom "as is".
func (s *proseScan) homonym(word string) bool {
	switch string(s.key) {
	case "am":
		return isQuantity(s.previous)
	case "us":
		return isQuantity(s.previous) || word == "US" || word == "U.S"
	case "is":
		return strings.EqualFold(strings.TrimLeft(s.previous, `("'*_`), "as")
	case "asis":
		return true
	default:
		return false
	}
}

// isQuantity reports whether a field ends in a digit, as "5" and "10:30" do.
func isQuantity(field string) bool { return field != "" && isDigit(field[len(field)-1]) }

// grammarWords finds the grammar words in a word: the word itself, the word
// without its punctuation ("w.e"), or the parts between it ("done,we").
func grammarWords(word string, key []byte) []string {
	if lower := strings.ToLower(word); grammarClass(lower) != "" {
		return []string{lower}
	}
	if len(word) == len(key) {
		return nil
	}
	if grammarClass(string(key)) != "" {
		return []string{string(key)}
	}
	var found []string
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r != '\'' && isSeparator(r) }) {
		if lower := strings.ToLower(part); grammarClass(lower) != "" {
			found = append(found, lower)
			continue
		}
		for piece := range strings.SplitSeq(part, "'") {
			if lower := strings.ToLower(piece); grammarClass(lower) != "" {
				found = append(found, lower)
			}
		}
	}
	// A lone letter is a variable or a label (m[i][j], I/O, A-series), and a name
	// may hold one short word by chance (us-east-1, is_valid).
	long := 0
	for _, word := range found {
		if len(word) > 1 {
			long++
		}
	}
	if long == 0 || len(found) == 1 && isName(word) || isAcronyms(word) {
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
