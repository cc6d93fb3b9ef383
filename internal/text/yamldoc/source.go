package yamldoc

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// source finds parsed nodes in their text. The parser gives only the line and
// character at which a node starts; byte offsets and ends are worked out here.
type source struct {
	text   []byte
	opened map[*yaml.Node][]*yaml.Node // content as parsed, of the nodes that were edited
	lines  []int                       // where each line starts, as the parser counts lines
	runes  map[int][]int               // line → where each character starts; nil for ASCII
}

func newSource(text []byte) source {
	lines := []int{len(text) - len(bytes.TrimPrefix(text, []byte("\ufeff")))}
	for i, r := range string(text) {
		if isBreak(r) && (r != '\r' || !bytes.HasPrefix(text[i:], []byte("\r\n"))) {
			lines = append(lines, i+utf8.RuneLen(r))
		}
	}
	return source{text: text, lines: lines, opened: map[*yaml.Node][]*yaml.Node{}, runes: map[int][]int{}}
}

func isBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || isBreak(r) }

// remember keeps a parsed node's content before an edit changes it.
func (s *source) remember(n *yaml.Node) {
	if _, ok := s.opened[n]; !ok && isParsed(n) {
		s.opened[n] = slices.Clone(n.Content)
	}
}

// content returns n's content as parsed.
func (s *source) content(n *yaml.Node) []*yaml.Node {
	if content, ok := s.opened[n]; ok {
		return content
	}
	return n.Content
}

// at returns the byte at pos, or 0 at the end of the text.
func (s *source) at(pos int) byte {
	if pos < len(s.text) {
		return s.text[pos]
	}
	return 0
}

// start returns where n starts, its anchor and tag included.
func (s *source) start(n *yaml.Node) int {
	if n.Line > len(s.lines) {
		return len(s.text)
	}
	from := s.lines[n.Line-1]
	offsets, ok := s.runes[n.Line]
	if !ok {
		if line := s.text[from:s.lineEnd(from)]; utf8.RuneCount(line) != len(line) {
			for i := range string(line) {
				offsets = append(offsets, i)
			}
			offsets = append(offsets, len(line))
		}
		s.runes[n.Line] = offsets
	}
	if offsets == nil {
		return min(from+n.Column-1, len(s.text))
	}
	return from + offsets[min(n.Column, len(offsets))-1]
}

// body returns where n starts once its anchor and tag are passed.
func (s *source) body(n *yaml.Node) int {
	if s.wasBlock(n) && n.Kind == yaml.MappingNode {
		return s.start(s.content(n)[0]) // An anchor here may be the first key's.
	}
	pos := s.start(n)
	for s.at(pos) == '&' || s.at(pos) == '!' {
		pos = s.skipBlank(s.wordEnd(pos))
	}
	return pos
}

func (s *source) wasBlock(n *yaml.Node) bool {
	return len(s.content(n)) > 0 && n.Style&yaml.FlowStyle == 0
}

// isBare reports whether n is one pair without braces, as in [key: value].
func (s *source) isBare(n *yaml.Node) bool {
	content := s.content(n)
	return n.Kind == yaml.MappingNode && !s.wasBlock(n) && len(content) > 0 &&
		(s.at(s.body(n)) != '{' || s.start(n) == s.start(content[0]))
}

// isOmitted reports whether n is a null with no text at all, as in "key:".
func isOmitted(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 && n.Anchor == ""
}

// end returns the offset just past n's last character.
func (s *source) end(n *yaml.Node) int {
	switch n.Kind {
	case yaml.AliasNode:
		return min(s.start(n)+len("*")+len(n.Value), len(s.text))
	case yaml.ScalarNode:
		return s.scalarEnd(n)
	}
	var pos int
	if content := s.content(n); len(content) == 0 {
		pos = s.body(n) + 1
	} else if pos = s.entryEnd(content[len(content)-stride(n):]); s.wasBlock(n) || s.isBare(n) {
		return pos
	}
	pos, _ = s.skipComma(pos)
	return min(s.skipBlank(pos)+1, len(s.text))
}

// entryEnd returns the end of a list's item, or of a key and its value.
func (s *source) entryEnd(entry []*yaml.Node) int {
	if value := entry[len(entry)-1]; len(entry) == 1 || !isOmitted(value) {
		return s.end(value)
	}
	pos, _ := s.skipColon(entry[0])
	return pos
}

func (s *source) scalarEnd(n *yaml.Node) int {
	switch {
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return s.quotedEnd(s.body(n), '\\')
	case n.Style&yaml.SingleQuotedStyle != 0:
		return s.quotedEnd(s.body(n), '\'')
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		pos := s.lineEnd(s.skipValue(s.lineEnd(s.body(n)), n.Value))
		// Blank lines that the value keeps are part of it.
		kept := n.Value[len(strings.TrimRightFunc(n.Value, isSpace)):]
		for range strings.Count(kept, "\n") - 1 {
			pos = s.lineEnd(min(pos+1, len(s.text)))
		}
		return pos
	case isOmitted(n):
		return s.start(n)
	case n.Value == "":
		return s.wordEnd(s.start(n))
	default:
		return s.skipValue(s.body(n), n.Value)
	}
}

// quotedEnd passes the quoted text at pos.
func (s *source) quotedEnd(pos int, escape byte) int {
	quote := s.at(pos)
	for pos++; pos < len(s.text); pos++ {
		if c := s.text[pos]; c == escape && (escape != quote || s.at(pos+1) == quote) {
			pos++
		} else if c == quote {
			return pos + 1
		}
	}
	return len(s.text)
}

// skipValue passes an unquoted value. Folding changes only its white space, so
// the text has as many other characters as the value.
func (s *source) skipValue(pos int, value string) int {
	for _, r := range value {
		if !isSpace(r) {
			pos = min(s.skipSpace(pos)+utf8.RuneLen(r), len(s.text))
		}
	}
	return pos
}

// skipUntil returns the first place from pos whose character passes the test.
func (s *source) skipUntil(pos int, test func(rune) bool) int {
	if i := bytes.IndexFunc(s.text[min(pos, len(s.text)):], test); i >= 0 {
		return pos + i
	}
	return len(s.text)
}

func (s *source) skipSpace(pos int) int {
	return s.skipUntil(pos, func(r rune) bool { return !isSpace(r) })
}

// skipBlank passes white space and comments.
func (s *source) skipBlank(pos int) int {
	for pos = s.skipSpace(pos); s.at(pos) == '#'; {
		pos = s.skipSpace(s.lineEnd(pos))
	}
	return pos
}

// skipComma passes the comma that follows pos, if one does.
func (s *source) skipComma(pos int) (int, bool) { return s.skipMark(pos, ',') }

// skipColon passes a key and its colon, if it has one.
func (s *source) skipColon(key *yaml.Node) (int, bool) { return s.skipMark(s.end(key), ':') }

func (s *source) skipMark(pos int, mark byte) (int, bool) {
	if next := s.skipBlank(pos); s.at(next) == mark {
		return next + 1, true
	}
	return pos, false
}

func (s *source) wordEnd(pos int) int {
	return s.skipUntil(pos, func(r rune) bool { return isSpace(r) || strings.ContainsRune(",[]{}", r) })
}

func (s *source) lineEnd(pos int) int { return s.skipUntil(pos, isBreak) }

// line returns the index in s.lines of the line that holds pos.
func (s *source) line(pos int) int {
	i, _ := slices.BinarySearch(s.lines, pos+1)
	return max(i-1, 0)
}

func (s *source) lineStart(pos int) int { return s.lines[s.line(pos)] }

func (s *source) previousLineEnd(pos int) int { return s.lineEnd(s.lines[max(s.line(pos)-1, 0)]) }

func (s *source) nextLine(pos int) int {
	if i := s.line(pos) + 1; i < len(s.lines) {
		return s.lines[i]
	}
	return len(s.text)
}

// startsLine reports whether only indentation is before pos on its line.
func (s *source) startsLine(pos int) bool { return s.backOverSpaces(pos) == s.lineStart(pos) }

func (s *source) backOverSpaces(pos int) int { return len(bytes.TrimRight(s.text[:pos], " \t")) }

func (s *source) overSpaces(pos int) int {
	return s.skipUntil(pos, func(r rune) bool { return r != ' ' && r != '\t' })
}

// endsLine reports whether at most a comment follows pos on its line.
func (s *source) endsLine(pos int) bool {
	pos = s.overSpaces(pos)
	r, size := utf8.DecodeRune(s.text[pos:])
	return size == 0 || r == '#' || isBreak(r)
}

// indent returns the spaces that line up with pos.
func (s *source) indent(pos int) string { return strings.Repeat(" ", max(pos-s.lineStart(pos), 0)) }

// holdsComment reports whether n's text has a "#" that no scalar accounts for.
func (s *source) holdsComment(n *yaml.Node) bool {
	start := s.start(n)
	return bytes.Count(s.text[start:max(start, s.end(n))], []byte("#")) > s.hashes(n)
}

func (s *source) hashes(n *yaml.Node) int {
	count := strings.Count(n.Value, "#")
	for _, child := range s.content(n) {
		count += s.hashes(child)
	}
	return count
}
