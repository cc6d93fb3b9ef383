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
	if rest := text[at:]; !strings.Contains(rest, `"`) && !strings.Contains(rest, "'") && !strings.Contains(rest, "“") && !strings.Contains(rest, "‘") {
		return nil
	}
	var spans []span
	// A quote without a closer is not searched for again, which keeps this linear.
	unclosed := map[bool]bool{}
	for {
		start, quote := nextQuote(text, at)
		if start < 0 {
			return spans
		}
		at = start + utf8.RuneLen(quote)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		single := isSingle(quote)
		if quote == '”' || quote == '’' || single && (isAlnum(before) || before == hidden) || unclosed[single] {
			continue
		}
		if end := quotationEnd(text, at, single); end >= 0 {
			spans = append(spans, span{Start: start, End: end})
			at = end
		} else {
			unclosed[single] = true
		}
	}
}

func quotationEnd(text string, at int, single bool) int {
	for {
		start, quote := nextQuote(text, at)
		if start < 0 {
			return -1
		}
		at = start + utf8.RuneLen(quote)
		after, _ := utf8.DecodeRuneInString(text[at:])
		if quote != '“' && quote != '‘' && isSingle(quote) == single && (!single || !isAlnum(after)) {
			return at
		}
	}
}

func isSingle(quote rune) bool { return quote == '\'' || quote == '‘' || quote == '’' }

// nextQuote returns the offset of the next quotation mark, or -1, and the mark.
func nextQuote(text string, from int) (int, rune) {
	for at, r := range text[from:] {
		if r == '"' || r == '\'' || r >= '‘' && (r == '‘' || r == '’' || r == '“' || r == '”') {
			return from + at, r
		}
	}
	return -1, 0
}
