// Package sentence divides a paragraph into sentences and words as a reader would.
// Where it is in doubt it counts fewer, because its counts are used to refuse.
package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stile/stile/internal/text/markdown"
)

// Word is a run of text between spaces or dashes, or a code span.
type Word struct {
	Text   string // without markup and the punctuation around it
	At     int    // offset in the document
	Code   bool   // it is or holds a code span, whose content Text then is
	Aside  bool   // within parentheses
	Quoted bool
	Before rune // the bracket just before it, or 0
	After  rune // the punctuation that follows it, or 0
	Count  int  // how many words it is: more than one in a script without spaces
}

// Sentence is a sentence's words.
type Sentence struct {
	Words []Word
	// Semicolons are the offsets of those that join parts of it: none in code,
	// quotations or parentheses, and none that ends a list item.
	Semicolons []int
}

// Paragraph is a text's sentences. None of them is empty.
type Paragraph []Sentence

// Words counts the paragraph's words. A code span or an address is one.
func (p Paragraph) Words() int {
	n := 0
	for _, s := range p {
		for i := range s.Words {
			n += s.Words[i].Count
		}
	}
	return n
}

// Read divides the lines of a paragraph, heading or cell.
func Read(doc *markdown.Document, lines []markdown.Span) Paragraph {
	if len(lines) == 0 {
		return nil
	}
	r := reader{base: lines[0].Start}
	r.source = doc.Source[r.base:lines[len(lines)-1].End]
	r.masked = mask(doc, lines)
	r.quotes = findQuotations(r.masked)
	r.words = make([]Word, 0, strings.Count(r.masked, " ")+1)
	for at := 0; at < len(r.masked); {
		at = r.token(at)
	}
	r.endSentence()
	return r.done
}

type reader struct {
	source, masked string // of equal length
	base           int    // offset of both in the document
	quotes         []markdown.Span
	depth          int // of parentheses

	done       Paragraph
	words      []Word // of the sentence being read
	semicolons []int
	stop       bool // the last token may have ended the sentence
}

// token reads up to the next space or dash, and returns where to go on.
func (r *reader) token(start int) int {
	end, next, wide := tokenEnd(r.masked, start)
	first, last := core(r.masked[start:end])
	lead, trail := r.masked[start:start+first], r.masked[start+last:end]
	before := r.brackets(lead)
	if first < last {
		r.addWord(start+first, start+last, before)
	}
	r.punctuate(trail, start+last)
	if next-end == len("—") && len(r.words) > 0 && r.words[len(r.words)-1].After == 0 {
		r.words[len(r.words)-1].After = '—'
	}
	if wide && !r.quoted(end-1) && r.depth == 0 {
		r.endSentence()
	}
	return next
}

// tokenEnd finds a token's end and the start of the next. wide tells that it
// ends in a full stop which needs no space after it.
func tokenEnd(masked string, start int) (end, next int, wide bool) {
	for i := start; i < len(masked); {
		if c := masked[i]; c == ' ' {
			return i, i + 1, false
		} else if c < utf8.RuneSelf {
			i++
			continue
		}
		c, size := utf8.DecodeRuneInString(masked[i:])
		switch {
		case c == '—' || unicode.IsSpace(c):
			return i, i + size, false
		case c == '（' && i > start:
			return i, i, false
		case strings.ContainsRune("。！？、，；）", c):
			return i + size, i + size, strings.ContainsRune("。！？", c)
		}
		i += size
	}
	return len(masked), len(masked), false
}

func isCore(c rune) bool {
	if c < utf8.RuneSelf {
		return (c|0x20)-'a' < 26 && c >= 'A' || c >= '0' && c <= '9' || c == maskCode || c == maskURL
	}
	return unicode.In(c, unicode.Letter, unicode.Number, unicode.Mark) && !unicode.Is(unicode.Variation_Selector, c)
}

// core finds a token without the punctuation around it. What makes a path stays.
func core(token string) (first, last int) {
	first = strings.IndexFunc(token, isCore)
	if first < 0 {
		return 0, 0
	}
	last = len(strings.TrimRightFunc(token, func(c rune) bool { return !isCore(c) }))
	for first > 0 && strings.IndexByte("./~#", token[first-1]) >= 0 {
		first--
	}
	if last < len(token) && token[last] == '/' {
		last++
	}
	return first, last
}

// brackets follows the parentheses in text, and returns the last that opens.
func (r *reader) brackets(text string) (opened rune) {
	for _, c := range text {
		switch c {
		case '(', '（':
			r.depth, opened = r.depth+1, '('
		case ')', '）':
			r.depth = max(r.depth-1, 0)
		}
	}
	return opened
}

func (r *reader) addWord(start, end int, before rune) {
	masked := r.masked[start:end]
	w := Word{Text: masked, At: r.base + start, Aside: r.depth > 0, Quoted: r.quoted(start), Before: before, Count: 1}
	if !isPlain(masked) {
		r.brackets(masked)
		w.Text, w.Count = strings.ReplaceAll(masked, string(maskMarkup), ""), countWords(masked)
		if i := strings.IndexAny(masked, string(maskCode)+string(maskURL)); i >= 0 {
			n := len(masked[i:]) - len(strings.TrimLeft(masked[i:], masked[i:i+1]))
			w.Text, w.Code = r.source[start+i:start+i+n], rune(masked[i]) == maskCode
		}
	}
	if r.stop && startsSentence(w) {
		r.endSentence()
	}
	r.stop = false
	r.words = append(r.words, w)
}

func isPlain(word string) bool {
	for i := range len(word) {
		if c := word[i]; c < ' ' || c >= utf8.RuneSelf || c == '(' || c == ')' {
			return false
		}
	}
	return true
}

// charactersPerWord is on the generous side for Chinese, Japanese and Thai.
const charactersPerWord = 3

func countWords(token string) int {
	unspaced := 0
	for _, c := range token {
		if c >= 0x0e00 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			unspaced++
		}
	}
	return max(1, unspaced/charactersPerWord)
}

// punctuate takes in the marks that follow a word, found at offset at.
func (r *reader) punctuate(marks string, at int) {
	if marks == "" {
		return
	}
	if len(r.words) == 0 {
		r.brackets(marks)
		return
	}
	w := &r.words[len(r.words)-1]
	for i, c := range marks {
		switch c {
		case ';', '；':
			if last, _ := utf8.DecodeLastRuneInString(w.Text); r.depth == 0 && !r.quoted(at+i) &&
				!unicode.Is(unicode.Greek, last) && !strings.HasPrefix(marks[i:], ";)") && !strings.HasPrefix(marks[i:], ";-") {
				r.semicolons = append(r.semicolons, r.base+at+i)
			}
		case '.':
			r.stop = !strings.Contains(marks, "..") && (i > 0 || !r.abbreviated())
		case '!', '?':
			r.stop = true
		}
		if c == ',' || c == ';' || c == ':' {
			r.stop = false
		}
		if c == ',' || c == ';' || c == ':' || c == ')' && w.After == 0 {
			w.After = c
		}
		r.brackets(string(c))
	}
	// A stop within a quotation or an aside ends the sentence only where they end too.
	r.stop = r.stop && r.depth == 0 && !r.quoted(at+len(marks))
}

func (r *reader) quoted(at int) bool {
	for len(r.quotes) > 0 && r.quotes[0].End <= at {
		r.quotes = r.quotes[1:]
	}
	return len(r.quotes) > 0 && r.quotes[0].Start <= at
}

func (r *reader) endSentence() {
	if n := len(r.words); n > 0 {
		// A semicolon that only "and" or nothing follows punctuates a list.
		last := r.words[n-1]
		if k := len(r.semicolons); k > 0 && (r.semicolons[k-1] > last.At ||
			n > 1 && r.semicolons[k-1] > r.words[n-2].At && (last.Text == "and" || last.Text == "or")) {
			r.semicolons = r.semicolons[:k-1]
		}
		r.done = append(r.done, Sentence{r.words[:n:n], r.semicolons})
	}
	r.words, r.semicolons, r.stop = r.words[len(r.words):], nil, false
}

func startsSentence(w Word) bool {
	c, _ := utf8.DecodeRuneInString(w.Text)
	return w.Code || !unicode.IsLower(c)
}
