package terse

import (
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// Estimate returns the tokens that a model will take to read text: 1.3 for each
// run of characters between white space, rounded down.
func Estimate(text string) int {
	fields, afterSpace := 0, true
	for at := 0; at < len(text); {
		if o, ok := printableOctet(text, at); ok {
			spaces := o.spaces()
			starts := spaces << 8
			if afterSpace {
				starts |= 0x80
			}
			fields += bits.OnesCount64(uint64(starts &^ spaces))
			at, afterSpace = at+8, spaces>>63 == 1
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		space := unicode.IsSpace(r)
		if afterSpace && !space {
			fields++
		}
		at, afterSpace = at+size, space
	}
	return fields * 13 / 10
}
