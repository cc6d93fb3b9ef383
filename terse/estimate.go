package terse

import (
	"unicode"
	"unicode/utf8"
)

// Estimate returns the tokens that a model will take to read text: 1.3 for each
// run of characters between white space, rounded down.
func Estimate(text string) int {
	fields, inField := 0, false
	for i := 0; i < len(text); {
		c, size := text[i], 1
		space := c == ' ' || c-'\t' <= '\r'-'\t'
		if c >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRuneInString(text[i:])
			space = unicode.IsSpace(r)
		}
		if !space && !inField {
			fields++
		}
		inField = !space
		i += size
	}
	return fields * 13 / 10
}
