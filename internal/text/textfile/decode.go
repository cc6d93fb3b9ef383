package textfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stile/stile/internal/fault"
)

const byteOrderMark = "\ufeff"

// UTF8 returns raw as UTF-8 without a byte order mark. It takes UTF-8, and
// UTF-16 that has its mark, and refuses all else: a guess could be wrong unseen.
func UTF8(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), raw)
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fault.Usagef("binary data, or UTF-16 without a byte order mark; save it as UTF-8")
	case err != nil:
		return nil, fault.Usagef("line %d is not UTF-8 text; save the file as UTF-8", 1+bytes.Count(text, []byte("\n")))
	}
	return text, nil
}

// Format is what Decode took out of a file. The zero value is nothing.
type Format struct {
	mark   bool   // UTF-8's byte order mark
	stored string // the text with its own line ends, if any of them is not LF
}

// Decode is UTF8 with every line end made LF.
func Decode(raw []byte) (text []byte, f Format, err error) {
	text, err = UTF8(raw)
	f.mark = bytes.HasPrefix(raw, []byte(byteOrderMark))
	if bytes.IndexByte(text, '\r') >= 0 {
		f.stored = string(text)
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return text, f, err
}

// Encode returns the file for a decoded text that may have been edited, in
// UTF-8. A line that was left alone keeps its end, and a new one ends like the
// line at which the edits start.
func (f Format) Encode(text []byte) []byte {
	var raw []byte
	if f.mark {
		raw = []byte(byteOrderMark)
	}
	if f.stored == "" {
		return append(raw, text...)
	}
	lines := strings.Split(string(text), "\n")
	last := len(lines) - 1
	for i, end := range f.ends(lines[:last]) {
		if lines[i] == "" && end == "\n" && bytes.HasSuffix(raw, []byte("\r")) {
			end = "\r" // LF would join the CR before it, and a line would vanish.
		}
		raw = append(raw, lines[i]+end...)
	}
	return append(raw, lines[last]...)
}

// ends finds each line among the stored ones: by position before the first
// edit and after the last, and by its text in between.
func (f Format) ends(lines []string) []string {
	var old, oldEnds []string
	for _, match := range regexp.MustCompile(`(.*?)(\r\n?|\n)`).FindAllStringSubmatch(f.stored, -1) {
		old, oldEnds = append(old, match[1]), append(oldEnds, match[2])
	}
	head, oldTail, tail := 0, len(old), len(lines)
	for head < min(oldTail, tail) && old[head] == lines[head] {
		head++
	}
	for head < min(oldTail, tail) && old[oldTail-1] == lines[tail-1] {
		oldTail, tail = oldTail-1, tail-1
	}
	byText := map[string][]string{}
	for i := head; i < oldTail; i++ {
		byText[old[i]] = append(byText[old[i]], oldEnds[i])
	}
	ends := slices.Clone(oldEnds[:head])
	for _, line := range lines[head:tail] {
		end := oldEnds[min(head, len(old)-1)]
		if queue := byText[line]; len(queue) > 0 {
			end, byText[line] = queue[0], queue[1:]
		}
		ends = append(ends, end)
	}
	return append(ends, oldEnds[oldTail:]...)
}
