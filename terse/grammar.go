package terse

import (
	"strings"
	"sync"
	"unicode"
)

// grammar maps each word that terse text drops to its excerpt, such as `pronoun "we"`.
var grammar = sync.OnceValue(func() map[string]string {
	excerpts := map[string]string{}
	for class, words := range map[string]string{
		"article": "a an the",
		"pronoun": `i me my mine myself we us our ours ourselves you your yours yourself yourselves
			he him his himself she her hers herself it its itself they them their theirs themselves
			i'm you're we're they're he's she's it's i've you've we've they've
			i'll you'll he'll she'll it'll we'll they'll i'd you'd he'd she'd it'd we'd they'd`,
		"copula":    "am is are was were be been being isn't aren't wasn't weren't ain't",
		"auxiliary": "have has had having do does did doing will haven't hasn't hadn't don't doesn't didn't",
		"modal": `can cannot could may might must shall should would
			can't couldn't mayn't mightn't mustn't shan't shouldn't won't wouldn't`,
		"politeness": "thanks thank",
	} {
		for word := range strings.FieldsSeq(words) {
			excerpts[word] = class + ` "` + word + `"`
		}
	}
	return excerpts
})

// checkGrammar applies C9 to f, whose key is s.key. It tries the word, the word
// without its punctuation ("w.e"), and the parts between it ("done,we").
func (s *proseScan) checkGrammar(f *field) {
	word, found := f.folded, []string{grammar()[string(s.key)]}
	if !f.plain {
		word = strings.TrimFunc(word, func(r rune) bool { return !isAlnum(r) })
	}
	if len(word) != len(s.key) {
		if whole := grammar()[strings.ToLower(word)]; whole != "" {
			found[0] = whole
		} else if found[0] == "" {
			found = grammarParts(word)
		}
	}
	if len(found) == 0 || found[0] == "" || s.homonym(word) || s.exempt(f) {
		return
	}
	for _, excerpt := range found {
		s.report(f.Start, Grammar, excerpt)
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

// grammarParts returns the excerpts of the grammar words between a word's punctuation.
func grammarParts(word string) []string {
	var found []string
	onlyLetters := true
	add := func(part string) bool {
		excerpt := grammar()[part]
		if excerpt != "" {
			found, onlyLetters = append(found, excerpt), onlyLetters && len(part) == 1
		}
		return excerpt != ""
	}
	for part := range strings.FieldsFuncSeq(strings.ToLower(word), func(r rune) bool { return r != '\'' && isSeparator(r) }) {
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
