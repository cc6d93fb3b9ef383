package terse

import (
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

func isDigits(s string) bool { return s != "" && strings.Trim(s, digits) == "" }

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func trimToAlnum(word string) string {
	return strings.TrimFunc(word, func(r rune) bool { return !isAlnum(r) })
}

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
