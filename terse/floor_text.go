package terse

import (
	"iter"
	"strings"
)

// countDirectives adds a line's directives (F6) and negations (F7) to counts.
func countDirectives(counts map[Rule]int, line string) {
	for word := range strings.FieldsFuncSeq(fold(line), func(r rune) bool { return !isAlnum(r) && r != '\'' }) {
		word = strings.Trim(word, "'")
		switch lower := strings.ToLower(word); {
		case word == "MUST" || word == "SHALL" || word == "REQUIRED":
			counts[MustDropped]++
		case lower == "not" || lower == "no" || lower == "never" || lower == "cannot" || strings.HasSuffix(lower, "n't"):
			counts[ProhibitionDropped]++
		}
	}
}

// identifiers yields each ASCII word that does not start with a digit, with its offset.
func identifiers(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); at++ {
			start := at
			for at < len(text) && isWordByte(text[at]) {
				at++
			}
			if at > start && !isDigit(text[start]) && !yield(start, text[start:at]) {
				return
			}
		}
	}
}

// ids yields each word such as ADR-12, with its offset.
func ids(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start, name := range identifiers(text) {
			dash := start + len(name)
			if name = strings.TrimLeft(name, "_"); len(name) < 2 || strings.Trim(name, capitals+digits) != "" || !strings.HasPrefix(text[dash:], "-") {
				continue
			}
			rest := strings.TrimLeft(text[dash+1:], digits)
			end := len(text) - len(rest)
			if end > dash+1 && (rest == "" || !isLetter(rest[0])) && !yield(dash-len(name), text[dash-len(name):end]) {
				return
			}
		}
	}
}

// urls yields each HTTP or HTTPS URL, without the punctuation that follows it, with its offset.
func urls(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; ; {
			n := indexURL(text[at:])
			if n < 0 {
				return
			}
			start, depth := at+n, 0
			for at = start; at < len(text) && text[at] > ' ' && !strings.ContainsRune("<>\"`|", rune(text[at])); at++ {
				if c := text[at]; c == '(' || c == '[' {
					depth++
				} else if c == ')' || c == ']' {
					if depth--; depth < 0 {
						break
					}
				}
			}
			if !yield(start, strings.TrimRight(text[start:at], ".,;:!?'*_”’")) {
				return
			}
		}
	}
}

// numbers yields each word that holds a digit, whole: v8.6.0, -5, 1,000, 24h.
func numbers(text string) iter.Seq2[int, string] {
	alnum := func(i int) bool { return i >= 0 && i < len(text) && (isLetter(text[i]) || isDigit(text[i])) }
	digit := func(i int) bool { return i >= 0 && i < len(text) && isDigit(text[i]) }
	return func(yield func(int, string) bool) {
		for at := 0; at < len(text); at++ {
			start, hasDigit := at, false
			if text[at] == '-' && digit(at+1) && !alnum(at-1) {
				at++
			}
			for alnum(at) || at > start && digit(at-1) && digit(at+1) && (text[at] == '.' || text[at] == ',' && isThousands(text[at+1:])) {
				hasDigit = hasDigit || digit(at)
				at++
			}
			if hasDigit && !yield(start, text[start:at]) {
				return
			}
		}
	}
}

func isThousands(text string) bool {
	return len(text) >= 3 && isDigits(text[:3]) && (len(text) == 3 || !isDigit(text[3]))
}

func (v *inventory) oweNumbers(text string, offset int) {
	for at, number := range numbers(text) {
		v.owe(NumberLost, number, offset+at)
	}
}

// holdNumbers takes each number both with and without its unit, so that "24h"
// and "24 h" stand for each other.
func (v *inventory) holdNumbers(text string) {
	isUnit := func(r rune) bool { return r < 0x80 && isLetter(byte(r)) }
	for at, number := range numbers(text) {
		v.hold(NumberLost, number)
		v.hold(NumberLost, strings.TrimRightFunc(number, isUnit))
		if rest, ok := strings.CutPrefix(text[at+len(number):], " "); ok {
			v.hold(NumberLost, number+rest[:len(rest)-len(strings.TrimLeftFunc(rest, isUnit))])
		}
	}
}

// withoutLabels hides the digits that only label something: a heading's number,
// entities, and the labels of references and footnotes.
func withoutLabels(line []byte, c class) string {
	text := string(line)
	if number, _, _ := strings.Cut(text, " "); c == heading && strings.Trim(number, digits+".)") == "" {
		hide(line, span{End: len(number)})
	}
	label := -1
	for at := range len(text) {
		switch {
		case text[at] == '[' && (strings.HasPrefix(text[at:], "[^") || at > 0 && text[at-1] == ']'):
			label = at
		case text[at] == ']' && label >= 0:
			hide(line, span{Start: label, End: at})
			label = -1
		case text[at] == '&':
			hide(line, span{Start: at, End: at + entityLength(text[at:])})
		}
	}
	return string(line)
}
