package terse

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits   = "0123456789"
)

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// isWordByte reports whether c can be part of an ASCII identifier.
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

func isDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isASCIIMark reports whether c is a whole character, and no letter or digit.
func isASCIIMark(c byte) bool { return c < utf8.RuneSelf && !isLetter(c) && !isDigit(c) }

func trimToAlnum(word string) string {
	for word != "" && isASCIIMark(word[0]) {
		word = word[1:]
	}
	for word != "" && isASCIIMark(word[len(word)-1]) {
		word = word[:len(word)-1]
	}
	if word == "" || word[0]|word[len(word)-1] < utf8.RuneSelf {
		return word
	}
	return strings.TrimFunc(word, func(r rune) bool { return !isAlnum(r) })
}

// An octet is eight bytes of text, to be tested at once.
type octet uint64

const (
	everyByte octet = 0x0101010101010101
	highBits        = 0x80 * everyByte
)

// printableOctet returns the eight bytes at an offset, if all are printable ASCII.
func printableOctet(text string, at int) (o octet, ok bool) {
	if at+8 > len(text) {
		return 0, false
	}
	o = octet(binary.LittleEndian.Uint64([]byte(text[at : at+8])))
	// A byte below ' ' borrows its high bit, and one above '~' carries into it.
	return o, (o|(o-' '*everyByte)|(o+everyByte))&highBits == 0
}

// spaces returns the high bit of each byte of a printable octet that is a space.
func (o octet) spaces() octet { return ^(o + (0x80-'!')*everyByte) & highBits }

func isSeparator(r rune) bool { return !isAlnum(r) && !unicode.IsMark(r) }

// isInvisible reports whether r is drawn as nothing.
func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// fold spells a word as it reads: look-alikes of Latin letters and of the
// apostrophe become ASCII, and invisible characters go.
func fold(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return word
	}
	// Unicode gives small capitals no decomposition.
	const small, plain = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnopqrstuvwyz"
	var b strings.Builder
	for _, r := range word {
		if r < utf8.RuneSelf {
			b.WriteByte(byte(r))
		} else if r == '—' || r == '→' { // common, and already what they read as
			b.WriteRune(r)
		} else if i := strings.IndexRune(small, r); i >= 0 {
			b.WriteByte(plain[utf8.RuneCountInString(small[:i])])
		} else if strings.ContainsRune("‘’ʼʻʹˊˋꞌ", r) {
			b.WriteByte('\'')
		} else if !isInvisible(r) {
			b.WriteString(norm.NFKC.String(string(r)))
		}
	}
	return b.String()
}

// plainLineEnds turns CRLF into LF. Applying it twice changes nothing more.
func plainLineEnds(text string) string {
	if !strings.Contains(text, "\r\n") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i := range len(lines) - 1 {
		lines[i] = strings.TrimRight(lines[i], "\r")
	}
	return strings.Join(lines, "\n")
}

// excerpt cuts text to a length that fits in a message.
func excerpt(text string) string {
	const limit = 160
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
