package terse

import (
	"unicode"
	"unicode/utf8"
)

// Estimate returns the tokens that a model will take to read text: 1.3 for each
// run of characters between white space, rounded down.
func Estimate(text string) int {
	// Arithmetic in place of a branch: where words end is beyond prediction.
	fields, afterSpace := 0, 1
	for i := 0; i < len(text); i++ {
		space := 0
		if c := text[i]; c < utf8.RuneSelf {
			const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r'
			space = int(spaces >> c & 1)
		} else {
			r, size := utf8.DecodeRuneInString(text[i:])
			if unicode.IsSpace(r) {
				space = 1
			}
			i += size - 1
		}
		fields += afterSpace &^ space
		afterSpace = space
	}
	return fields * 13 / 10
}
