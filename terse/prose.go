package terse

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxSentenceWords = 30

// place is where a field, a run of characters between white space, stands.
type place struct {
	span
	line  span
	plain bool // nothing but ASCII letters
}

type field struct {
	place
	folded string // as it reads
	key    string // its letters and digits, in any case
	node   node   // of its key
}

// proseScan reads each field once and feeds it to the rules on words (C1, C2,
// C3, C5 and C9). It is the hot loop of Check, so a field is tested for being
// a literal or quoted only once it has matched a rule.
type proseScan struct {
	*checker
	lexicon       lexicon
	dropsGrammar  bool
	runs          []phraseRun // those that could still grow into a phrase
	reported      []node      // the grammar words of this line, where a repeat is no new finding
	previous      span        // the field before this one
	sentenceStart int
	sentenceWords int
}

func (s *proseScan) passage(lines []span) {
	for _, line := range lines {
		s.line(line)
	}
	s.endSentence()
	s.previous = span{}
}

func (s *proseScan) line(line span) {
	text, lex := s.visible[:line.End], s.lexicon
	s.reported = s.reported[:0]
	for at := line.Start; at < len(text); {
		end, n := at, root
		for ; end < len(text) && isLetter(text[end]); end++ {
			n = lex[n].next[text[end]&31]
		}
		switch word := (span{Start: at, End: end}); {
		case end < len(text) && text[end] != ' ':
			if end = fieldEnd(text, end); end > at {
				s.mixedField(place{span: span{Start: at, End: end}, line: line})
			}
			for ; end < len(text) && text[end] == hidden; end++ {
				s.interruptPhrases()
			}
			if r, size := utf8.DecodeRuneInString(text[end:]); unicode.IsSpace(r) {
				end += size
			}
			at = end
			continue
		case end == at:
		case n == unlisted && len(s.runs) == 0: // most words
			s.count(at)
			s.previous = word
		default:
			s.word(&field{place{word, line, true}, text[at:end], text[at:end], n})
		}
		at = end + 1
	}
}

func fieldEnd(text string, end int) int {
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
	return end
}

// mixedField reads a field that may hold more than letters.
func (s *proseScan) mixedField(p place) {
	text := s.visible[p.Start:p.End]
	f := field{place: p, folded: fold(text)}
	breaks := breaksSentence(f.folded)
	url := -1
	if !s.Runtime && len(text) > len("http://") {
		url = indexURL(text)
	}
	if url >= 0 {
		f.End, f.folded = f.Start+url, fold(text[:url])
	}
	f.key = keyOf(f.folded)
	f.node = s.lexicon.follow(root, f.key)
	if strings.ContainsFunc(f.key, unicode.IsLetter) {
		s.word(&f)
	} else {
		s.previous = f.span
	}
	if breaks {
		s.endSentence()
	} else if url >= 0 || isDigits(f.key) {
		s.interruptPhrases()
	}
}

// keyOf reduces a folded field to its letters and digits.
func keyOf(folded string) string {
	word := trimToAlnum(folded)
	for i := range len(word) {
		if !isLetter(word[i]) && !isDigit(word[i]) {
			return strings.Map(keepAlnum, word)
		}
	}
	return word
}

func keepAlnum(r rune) rune {
	if isAlnum(r) {
		return r
	}
	return -1
}

func (s *proseScan) count(offset int) {
	if s.sentenceWords == 0 {
		s.sentenceStart = offset
	}
	s.sentenceWords++
	s.words++
}

func (s *proseScan) word(f *field) {
	s.count(f.Start)
	if s.lexicon[f.node].article && (f.plain || !isLiteral(s.visible[f.Start:f.End])) {
		s.articles++
	}
	if s.dropsGrammar {
		s.checkGrammar(f)
	}
	s.checkPhrases(f)
	s.previous = f.span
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
		const shown, enough = 6, 200
		source := s.src[s.sentenceStart:min(s.sentenceStart+enough, len(s.src))]
		opening := strings.Fields(strings.ToValidUTF8(source, ""))
		s.report(s.sentenceStart, LongSentence, fmt.Sprintf("%d words: %s ...", s.sentenceWords, strings.Join(opening[:min(shown, len(opening))], " ")))
	}
	s.sentenceWords = 0
	s.interruptPhrases()
}

// exempt reports whether a field that matched a rule is a literal or is quoted.
func (s *proseScan) exempt(p place) bool {
	if p.plain {
		return s.quoted(p.line, p.Start)
	}
	text := s.visible[p.Start:p.End]
	return isLiteral(text) || s.quoted(p.line, p.Start+max(strings.IndexFunc(text, isAlnum), 0))
}
