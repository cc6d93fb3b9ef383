package terse

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// quotations remembers the quotations of the line last asked about.
type quotations struct {
	line  span
	spans []span
}

// quoted reports whether an offset lies in a quotation on its line, where a
// word is mentioned and not used. The runtime profile has no such exemption.
func (c *checker) quoted(line span, offset int) bool {
	if c.Runtime {
		return false
	}
	if c.quotations.line != line {
		c.quotations = quotations{line, findQuotations(c.visible[:line.End], line.Start)}
	}
	_, found := slices.BinarySearchFunc(c.quotations.spans, offset, func(s span, offset int) int {
		if s.End <= offset {
			return -1
		}
		return max(s.Start-offset, 0)
	})
	return found
}

func findQuotations(text string, at int) []span {
	var spans []span
	// An opener without a closer is not searched for again, which keeps this linear.
	openers := `"“'‘`
	for {
		n := strings.IndexAny(text[at:], openers)
		if n < 0 {
			return spans
		}
		start := at + n
		opener, size := utf8.DecodeRuneInString(text[start:])
		at = start + size
		single := opener == '\'' || opener == '‘'
		if before, _ := utf8.DecodeLastRuneInString(text[:start]); single && (isAlnum(before) || before == hidden) {
			continue // an apostrophe
		}
		if end := quotationEnd(text, at, single); end >= 0 {
			spans = append(spans, span{Start: start, End: end})
			at = end
		} else {
			openers = strings.ReplaceAll(openers, string(opener), "")
		}
	}
}

func quotationEnd(text string, at int, single bool) int {
	closers := `"”`
	if single {
		closers = `'’`
	}
	for {
		n := strings.IndexAny(text[at:], closers)
		if n < 0 {
			return -1
		}
		_, size := utf8.DecodeRuneInString(text[at+n:])
		at += n + size
		if after, _ := utf8.DecodeRuneInString(text[at:]); !single || !isAlnum(after) {
			return at
		}
	}
}
