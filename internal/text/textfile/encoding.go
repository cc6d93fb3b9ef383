package textfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/stile/stile/internal/fault"
)

// Encoding is a character encoding.
type Encoding int

// The encodings that Decode recognises.
const (
	UTF8 Encoding = iota
	UTF16LE
	UTF16BE
	Windows1252
)

// String returns the encoding's usual name.
func (e Encoding) String() string {
	return [...]string{"UTF-8", "UTF-16LE", "UTF-16BE", "Windows-1252"}[e]
}

const byteOrderMark = "\ufeff"

// Format is how a file was stored. The zero value is UTF-8 with LF line ends.
type Format struct {
	Encoding Encoding
	BOM      bool

	ends lineEnds
}

// Decode returns raw as UTF-8 with LF line ends and no byte order mark. When
// raw is that already, text is raw itself and not a copy. Binary data is
// refused.
func Decode(raw []byte) (text []byte, f Format, err error) {
	f.Encoding = detect(raw)
	switch f.Encoding {
	case UTF8:
		text = raw
	case Windows1252:
		text = decode1252(raw)
	default:
		if text, err = decodeUTF16(raw, f.Encoding); err != nil {
			return nil, Format{}, err
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, Format{}, fault.Usagef("binary data, not text (it holds a NUL byte)")
	}
	text, f.BOM = bytes.CutPrefix(text, []byte(byteOrderMark))
	text, f.ends = splitEnds(text)
	return text, f, nil
}

// Encode is the inverse of Decode, for a text that may have been edited: lines
// that survive keep their ends, and new ones get the file's commonest. A text
// that Windows-1252 cannot hold is written as UTF-8, so that nothing is lost.
func (f Format) Encode(text []byte) []byte {
	text = f.ends.restore(text)
	if f.BOM {
		text = append([]byte(byteOrderMark), text...)
	}
	switch f.Encoding {
	case UTF8:
		return text
	case Windows1252:
		return encode1252(text)
	default:
		return encodeUTF16(text, f.Encoding)
	}
}

func detect(raw []byte) Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}):
		return UTF16LE
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}):
		return UTF16BE
	case bytes.IndexByte(raw, 0) >= 0:
		return guessUTF16(raw)
	case utf8.Valid(raw):
		return UTF8
	default:
		return Windows1252
	}
}

// guessUTF16 recognises UTF-16 without a byte order mark by its ASCII
// characters, which must be the greater part. Anything else is left as UTF-8,
// where its NUL bytes get it refused.
func guessUTF16(raw []byte) Encoding {
	isText := func(b byte) bool { return b >= ' ' && b < 0x7f || b == '\t' || b == '\n' || b == '\r' }
	var little, big int
	for i := 0; i+1 < len(raw); i += 2 {
		if raw[i+1] == 0 && isText(raw[i]) {
			little++
		} else if raw[i] == 0 && isText(raw[i+1]) {
			big++
		}
	}
	switch {
	case little > len(raw)/4:
		return UTF16LE
	case big > len(raw)/4:
		return UTF16BE
	default:
		return UTF8
	}
}

func decodeUTF16(raw []byte, e Encoding) ([]byte, error) {
	if len(raw)%2 != 0 {
		return nil, fault.Usagef("%s text that ends in half a character", e)
	}
	var order binary.ByteOrder = binary.LittleEndian
	if e == UTF16BE {
		order = binary.BigEndian
	}
	text := make([]byte, 0, len(raw)/2)
	for i := 0; i < len(raw); i += 2 {
		r := rune(order.Uint16(raw[i:]))
		if utf16.IsSurrogate(r) {
			var low rune
			if i += 2; i < len(raw) {
				low = rune(order.Uint16(raw[i:]))
			}
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				return nil, fault.Usagef("%s text with a broken character at byte %d", e, i-2)
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

func encodeUTF16(text []byte, e Encoding) []byte {
	var order binary.AppendByteOrder = binary.LittleEndian
	if e == UTF16BE {
		order = binary.BigEndian
	}
	raw := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode(bytes.Runes(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return raw
}

// rune1252 reads the five bytes that Windows-1252 leaves undefined as the
// control characters of the same number, so that every file round-trips.
func rune1252(b byte) rune {
	if r := charmap.Windows1252.DecodeByte(b); r != utf8.RuneError {
		return r
	}
	return rune(b)
}

func decode1252(raw []byte) []byte {
	text := make([]byte, 0, len(raw)+len(raw)/8)
	for _, b := range raw {
		text = utf8.AppendRune(text, rune1252(b))
	}
	return text
}

func encode1252(text []byte) []byte {
	raw := make([]byte, 0, len(text))
	for _, r := range string(text) {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			if b = byte(r); rune1252(b) != r {
				return text
			}
		}
		raw = append(raw, b)
	}
	if detect(raw) != Windows1252 {
		// These bytes would be read back as something else.
		return text
	}
	return raw
}
