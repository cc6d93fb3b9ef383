package sentence

import (
	"bytes"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stile/stile/internal/text/markdown"
)

// What stands in a masked text for bytes that are not prose.
const (
	maskMarkup rune = iota // unseen by a reader
	maskCode
	maskURL
)

// mask returns the source of lines at its own length, so that offsets hold, with
// all but the words masked and each line end a space.
func mask(doc *markdown.Document, lines []markdown.Span) string {
	base := lines[0].Start
	masked := make([]byte, lines[len(lines)-1].End-base)
	for _, run := range doc.Inlines(lines) {
		to, text := masked[run.Start-base:run.End-base], doc.Text(run.Span)
		switch run.Kind {
		case markdown.Words:
			copy(to, text)
			maskEscapes(to)
		case markdown.Code:
			fill(to, maskCode)
		case markdown.URL:
			fill(to, maskURL)
		case markdown.HTML:
			if strings.HasPrefix(text, "<br") {
				to[0] = ' '
			}
		case markdown.Newline:
			if run.Start-base < len(masked) {
				masked[run.Start-base] = ' '
			}
		}
	}
	maskAddresses(masked)
	return string(masked)
}

func fill(text []byte, with rune) {
	for i := range text {
		text[i] = byte(with)
	}
}

const maxEntity = 33

// maskEscapes puts each entity's character in its place, and drops escaping backslashes.
func maskEscapes(words []byte) {
	for i, c := range words {
		switch {
		case c > '&' && c != '\\':
		case c < ' ':
			words[i] = ' '
		case c == '\\' && i+1 < len(words) && !isCore(rune(words[i+1])):
			words[i] = byte(maskMarkup)
		case c == '&':
			entity := words[i : i+1+bytes.IndexByte(words[i:min(len(words), i+maxEntity)], ';')]
			if len(entity) > 2 && !bytes.ContainsAny(entity[1:], " &") {
				decoded := strings.ReplaceAll(html.UnescapeString(string(entity)), ";", "")
				fill(entity, maskMarkup)
				copy(entity, decoded)
			}
		}
	}
}

// maskAddresses masks bare URLs, up to the punctuation that follows them.
func maskAddresses(masked []byte) {
	for at := 0; ; {
		n := bytes.Index(masked[at:], []byte("://"))
		if n < 0 {
			return
		}
		start, end := at+n, at+n
		for start > 0 && masked[start-1] >= 'a' && masked[start-1] <= 'z' {
			start--
		}
		for end < len(masked) && masked[end] != ' ' && masked[end] < utf8.RuneSelf {
			end++
		}
		at = end
		fill(bytes.TrimRight(masked[start:end], ".,;:!?)\"'\x00"), maskURL)
	}
}

// findQuotations returns the spans between quotation marks. A mark that is
// never closed, such as an inch sign or an apostrophe, opens none.
func findQuotations(masked string) []markdown.Span {
	var spans []markdown.Span
	var unclosed []rune
	for at := 0; at < len(masked); {
		if c := masked[at]; c < utf8.RuneSelf && c != '"' && c != '\'' {
			at++
			continue
		}
		mark, size := utf8.DecodeRuneInString(masked[at:])
		before, _ := utf8.DecodeLastRuneInString(masked[:at])
		at += size
		closers := closersOf(mark)
		if closers == "" || isCore(before) && strings.ContainsRune(`"'‘»`, mark) || strings.ContainsRune(string(unclosed), mark) {
			continue
		}
		end := closeQuotation(masked, at, closers)
		if end < 0 {
			unclosed = append(unclosed, mark) // so that it is searched for only once
			continue
		}
		spans = append(spans, markdown.Span{Start: at, End: end})
		_, size = utf8.DecodeRuneInString(masked[end:])
		at = end + size
	}
	return spans
}

func closersOf(mark rune) string {
	switch mark {
	case '"', '\'':
		return string(mark)
	case '“':
		return "”"
	case '„':
		return "“”\""
	case '‘':
		return "’"
	case '‚':
		return "‘’"
	case '«':
		return "»"
	case '»':
		return "«"
	case '「':
		return "」"
	case '『':
		return "』"
	}
	return ""
}

func closeQuotation(masked string, at int, closers string) int {
	for {
		n := strings.IndexAny(masked[at:], closers)
		if n < 0 {
			return -1
		}
		mark, size := utf8.DecodeRuneInString(masked[at+n:])
		if next, _ := utf8.DecodeRuneInString(masked[at+n+size:]); mark != '\'' && mark != '’' || !unicode.IsLetter(next) {
			return at + n
		}
		at += n + size
	}
}
