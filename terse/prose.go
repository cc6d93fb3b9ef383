package terse

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxSentenceWords = 30

// field is a run of characters between white space.
type field struct {
	span
	line   span
	text   string // as written
	folded string // as it reads
	plain  bool   // nothing but ASCII letters
}

// proseScan reads each field once and feeds it to the rules on words (C1, C2,
// C3, C5 and C9). It is the hot loop of Check, so a field is tested for being
// a literal or quoted only once it has matched a rule.
type proseScan struct {
	*checker
	phrases       *phraseNode
	runs          []phraseRun // those that could still grow into a phrase
	previous      string      // the field before this one, folded
	sentenceStart int
	sentenceWords int
	opening       [6]string // the sentence's first words
	key           []byte    // of this field
}

func (s *proseScan) passage(lines []span) {
	for _, line := range lines {
		text := s.visible[:line.End]
		for at := line.Start; at < len(text); {
			end, plain := fieldEnd(text, at)
			if end > at {
				s.field(&field{span{Start: at, End: end}, line, text[at:end], text[at:end], plain})
			}
			if end == len(text) {
				break
			}
			if text[end] == hidden {
				s.interruptPhrases()
			}
			_, size := utf8.DecodeRuneInString(text[end:])
			at = end + size
		}
	}
	s.endSentence()
	s.previous = ""
}

// fieldEnd finds the end of the field at start, and whether it is plain.
func fieldEnd(text string, start int) (end int, plain bool) {
	end = start
	for end < len(text) && isLetter(text[end]) {
		end++
	}
	letters := end
	for end < len(text) {
		if c := text[end]; c > ' ' && c < utf8.RuneSelf {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		if r == hidden || unicode.IsSpace(r) {
			break
		}
		end += size
	}
	return end, end == letters
}

func (s *proseScan) field(f *field) {
	if f.plain {
		s.word(f)
		return
	}
	f.folded = fold(f.text)
	breaks := breaksSentence(f.folded)
	url := -1
	if !s.Runtime && len(f.text) > len("http://") {
		url = indexURL(f.text)
	}
	if url >= 0 {
		f.text = f.text[:url]
		f.folded = fold(f.text)
	}
	s.word(f)
	if breaks {
		s.endSentence()
	} else if url >= 0 {
		s.interruptPhrases()
	}
}

func (s *proseScan) word(f *field) {
	hasLetter := true
	if f.plain {
		s.key = append(s.key[:0], f.text...)
		for i := range s.key {
			s.key[i] |= 'a' - 'A'
		}
	} else {
		s.key, hasLetter = appendKey(s.key[:0], f.folded)
	}
	if hasLetter {
		if s.sentenceWords == 0 {
			s.sentenceStart = f.Start
		}
		if s.sentenceWords < len(s.opening) {
			s.opening[s.sentenceWords] = f.text
		}
		s.sentenceWords++
		s.words++
		if isArticle(s.key) && !isLiteral(f.text) {
			s.articles++
		}
		if s.Kind.dropsGrammar() {
			s.checkGrammar(f)
		}
	}
	if len(s.key) > 0 {
		s.checkPhrases(f)
	}
	s.previous = f.folded
}

// appendKey reduces a folded field to its letters and digits, in lower case.
func appendKey(key []byte, folded string) (_ []byte, hasLetter bool) {
	for _, r := range folded {
		switch {
		case r < utf8.RuneSelf && isLetter(byte(r)):
			key, hasLetter = append(key, byte(r)|0x20), true
		case r < utf8.RuneSelf && !isDigit(byte(r)):
		case isAlnum(r):
			key, hasLetter = utf8.AppendRune(key, unicode.ToLower(r)), hasLetter || unicode.IsLetter(r)
		}
	}
	return key, hasLetter
}

func isArticle(key []byte) bool {
	return string(key) == "the" || string(key) == "a" || string(key) == "an"
}

// breaksSentence reports whether a sentence ends in or after this field.
func breaksSentence(folded string) bool {
	ends, last := false, ' '
	for _, r := range folded {
		switch r {
		case ';', '→':
			return true
		case '.', '!', '?', ':', '|':
			ends = true
		case ')', ']', '"', '”', '\'', '*', '_', '`': // closers
		default:
			if r == '>' && last == '-' {
				return true
			}
			ends = false
		}
		last = r
	}
	return ends
}

func (s *proseScan) endSentence() {
	if s.sentenceWords > maxSentenceWords {
		s.report(s.sentenceStart, LongSentence, fmt.Sprintf("%d words: %s ...", s.sentenceWords, strings.Join(s.opening[:], " ")))
	}
	s.sentenceWords = 0
	s.interruptPhrases()
}

// exempt reports whether a field that matched a rule is a literal or is quoted.
func (s *proseScan) exempt(f *field) bool {
	if !f.plain && isLiteral(f.text) {
		return true
	}
	return s.quoted(f.line, f.Start+max(strings.IndexFunc(f.text, isAlnum), 0))
}
