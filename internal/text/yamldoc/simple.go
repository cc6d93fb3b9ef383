package yamldoc

import (
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// parseSimple reads the YAML that Stile itself writes, at several times the
// library's speed: block mappings and lists with a value a line, and no comment,
// anchor, tag or escape. It builds the very tree that the library would, and
// returns nil for any other text, which is then the library's to read or refuse.
func parseSimple(text []byte) *yaml.Node {
	p := simple{rest: string(text)}
	if !ordinary(p.rest) {
		return nil
	}
	p.nextLine()
	if root := p.block(1); p.indent == atEnd {
		return root
	}
	return nil
}

// ordinary reports whether every character is printable, and a line feed the
// only break.
func ordinary(text string) bool {
	for _, r := range text {
		if r < ' ' && r != '\n' || r > '~' && (r < 0xA0 || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r >= utf8.RuneError && r <= 0xFFFF) {
			return false
		}
	}
	return true
}

const atEnd = -1

// simple is a cursor. Each of its readers returns nil to give up.
type simple struct {
	line, rest string // what is left of this line, and the lines after it
	number     int
	column     int          // characters before line
	indent     int          // the column at which the current entry starts, or atEnd
	spare      []yaml.Node  // allocated ahead
	children   []*yaml.Node // of the open lists and mappings
}

func (p *simple) nextLine() {
	for p.line = ""; p.line == ""; {
		if p.rest == "" {
			p.indent = atEnd
			return
		}
		p.line, p.rest, _ = strings.Cut(p.rest, "\n")
		p.number, p.column = p.number+1, 0
		p.skip(0)
	}
	p.indent = p.column
}

// skip moves past n bytes and the spaces after them.
func (p *simple) skip(n int) {
	for n < len(p.line) && p.line[n] == ' ' {
		n++
	}
	p.column += utf8.RuneCountInString(p.line[:n])
	p.line = p.line[n:]
}

func (p *simple) node(kind yaml.Kind, tag string) *yaml.Node {
	if len(p.spare) == 0 {
		p.spare = make([]yaml.Node, min(len(p.rest)/8+8, 128))
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	n.Kind, n.Tag, n.Line, n.Column = kind, tag, p.number, p.column+1
	return n
}

// adopt gives n the children from an index on.
func (p *simple) adopt(n *yaml.Node, from int) *yaml.Node {
	n.Content = append(n.Content, p.children[from:]...)
	p.children = p.children[:from]
	return n
}

// block reads the list or mapping that starts at the cursor.
func (p *simple) block(depth int) *yaml.Node {
	indent, from, isList := p.indent, len(p.children), strings.HasPrefix(p.line, "- ")
	if indent == atEnd || depth > MaxDepth {
		return nil
	}
	n := p.node(yaml.MappingNode, "!!map")
	if isList {
		n.Kind, n.Tag = yaml.SequenceNode, "!!seq"
	}
	for p.indent == indent {
		var value *yaml.Node
		if isList {
			value = p.item(depth)
		} else if p.key() {
			value = p.keyed(depth)
		}
		if value == nil || p.indent > indent {
			return nil
		}
		p.children = append(p.children, value)
	}
	return p.adopt(n, from)
}

func (p *simple) item(depth int) *yaml.Node {
	if !strings.HasPrefix(p.line, "- ") {
		return nil
	}
	if p.skip(1); keyLength(p.line) == 0 {
		return p.wholeLine()
	}
	p.indent = p.column
	return p.block(depth + 1)
}

// keyed reads the value after a key.
func (p *simple) keyed(depth int) *yaml.Node {
	if p.line != "" {
		return p.wholeLine()
	}
	indent := p.indent
	if p.nextLine(); p.indent <= indent {
		return nil
	}
	return p.block(depth + 1)
}

// key adds the key at the cursor to the children, if there is one.
func (p *simple) key() bool {
	length := keyLength(p.line)
	if length == 0 {
		return false
	}
	key := p.plain(length)
	p.children = append(p.children, key)
	p.skip(len(":"))
	return key != nil
}

// keyLength returns the length of a word that is followed by a colon, or 0.
func keyLength(line string) int {
	const longest = 100
	n := 0
	for n < min(len(line), longest) && (isLetter(line[n]) || n > 0 && strings.IndexByte("0123456789_.-", line[n]) >= 0) {
		n++
	}
	if line[n:] == ":" || strings.HasPrefix(line[n:], ": ") {
		return n
	}
	return 0
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// wholeLine reads a value that ends with its line.
func (p *simple) wholeLine() *yaml.Node {
	var n *yaml.Node
	switch {
	case p.line == "":
	case p.line[0] == '{':
		n = p.flow(p.node(yaml.MappingNode, "!!map"), '}')
	case p.line[0] == '[':
		n = p.flow(p.node(yaml.SequenceNode, "!!seq"), ']')
	default:
		n = p.scalar(len(p.line))
	}
	if p.line != "" {
		return nil
	}
	p.nextLine()
	return n
}

// flow fills n with the scalars between two brackets.
func (p *simple) flow(n *yaml.Node, closer byte) *yaml.Node {
	n.Style = yaml.FlowStyle
	from := len(p.children)
	for p.skip(1); p.line == "" || p.line[0] != closer; {
		if n.Kind == yaml.MappingNode && !p.key() {
			return nil
		}
		value := p.scalar(strings.IndexAny(p.line, ",[]{}?"))
		if value == nil || p.line == "" || p.line[0] != ',' && p.line[0] != closer {
			return nil
		}
		if p.children = append(p.children, value); p.line[0] == ',' {
			p.skip(1)
		}
	}
	p.skip(1)
	return p.adopt(n, from)
}

// scalar reads a quoted value, or else a plain one that stops at end.
func (p *simple) scalar(end int) *yaml.Node {
	if end <= 0 {
		return nil
	}
	if p.line[0] != '"' {
		return p.plain(len(strings.TrimRight(p.line[:end], " ")))
	}
	text, _, closed := strings.Cut(p.line[1:], `"`)
	if !closed || strings.Contains(text, `\`) {
		return nil
	}
	n := p.node(yaml.ScalarNode, "!!str")
	n.Style, n.Value = yaml.DoubleQuotedStyle, text
	p.skip(len(text) + len(`""`))
	return n
}

func (p *simple) plain(length int) *yaml.Node {
	text := p.line[:length]
	for i := 1; i < length; i++ {
		if text[i] == '#' && text[i-1] == ' ' || text[i] == ':' && (i+1 == length || text[i+1] == ' ') {
			return nil
		}
	}
	tag := plainTag(text)
	if tag == "" {
		return nil
	}
	n := p.node(yaml.ScalarNode, tag)
	n.Value = text
	p.skip(length)
	return n
}

// plainTag returns the type of an unquoted value, or "" if it starts with a sign
// that may mean something else.
func plainTag(text string) string {
	switch text {
	case "null", "Null", "NULL":
		return "!!null"
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return "!!bool"
	}
	switch c := text[0]; {
	case isLetter(c) || c >= utf8.RuneSelf:
		return "!!str"
	case '0' <= c && c <= '9':
		return numberTag(text)
	}
	return ""
}

// numberTag returns the type of a value that starts with a digit.
func numberTag(text string) string {
	const exact = 18 // digits that always fit an integer
	digits := func(s string) bool {
		return len(s) <= exact && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
	}
	whole, fraction, pointed := strings.Cut(text, ".")
	switch {
	case pointed && digits(whole) && digits(fraction):
		return "!!float"
	case digits(text) && (text[0] != '0' || text == "0"):
		return "!!int"
	case strings.ContainsAny(text, "ghijklmnpqrsuvwy"): // in no number and no time
		return "!!str"
	}
	if _, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return "!!timestamp"
	}
	n, err := parseAny([]byte(text))
	if err != nil {
		return ""
	}
	return n.Tag
}
