// Package jsondoc reads JSON more exactly than encoding/json does: keys keep
// their case and may not repeat, lone surrogates survive, and every value
// knows where it stands.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// The limits of one document.
const (
	MaxSize  = 4 << 20
	MaxDepth = 100
	// MaxValues bounds memory, since a value of two bytes takes a hundred.
	MaxValues = 400_000
)

// Kind is a JSON type, spelled as a message names it.
type Kind string

// The JSON types.
const (
	Null   Kind = "null"
	Bool   Kind = "a boolean"
	Number Kind = "a number"
	String Kind = "a string"
	Array  Kind = "an array"
	Object Kind = "an object"
)

// Node is one JSON value.
type Node struct {
	Kind Kind
	// Key is the node's name in its parent, if that is an object.
	Key string
	// Text is a string's content, with a lone surrogate in WTF-8, or the
	// source of any other scalar.
	Text     string
	Children []*Node
	// Start and End are the byte offsets of the value in the document.
	Start, End int

	// index finds the members of a large object, so that no lookup grows with it.
	index map[string]*Node
}

// Member returns an object's value for key, or nil. It is nil-safe.
func (n *Node) Member(key string) *Node {
	if n == nil || n.Kind != Object {
		return nil
	}
	if n.index != nil {
		return n.index[key]
	}
	for _, child := range n.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

func (n *Node) add(child *Node) {
	const large = 16
	n.Children = append(n.Children, child)
	if n.Kind != Object || len(n.Children) < large {
		return
	}
	if n.index == nil {
		n.index = map[string]*Node{}
	}
	for _, member := range n.Children[len(n.index):] {
		n.index[member.Key] = member
	}
}

// Error is a reason why a document cannot be read.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Parse reads one JSON document, which may open with a byte order mark. Its
// error is always an [*Error].
func Parse(data []byte) (*Node, error) {
	if len(data) > MaxSize {
		return nil, &Error{Message: fmt.Sprintf("the document is over the limit of %d MiB", MaxSize>>20)}
	}
	body := bytes.TrimPrefix(data, []byte("\ufeff"))
	p := parser{data: data, at: len(data) - len(body), room: MaxValues}
	if !utf8.Valid(body) {
		return nil, &Error{Message: "the document is not UTF-8"}
	}
	// Checking the syntax first lets the walk below trust every byte.
	if !json.Valid(body) {
		return nil, p.syntaxError(body)
	}
	return p.value(1)
}

type parser struct {
	data []byte
	at   int
	room int // for further values
}

func (p *parser) syntaxError(body []byte) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage)))
	if !ok {
		return &Error{Message: "the document is not JSON"}
	}
	read := body[:syntax.Offset]
	if depthAfter(read) > MaxDepth {
		return tooDeep(p.at)
	}
	return &Error{Offset: p.at + max(len(read)-1, 0), Message: "the document is not JSON: " + syntax.Error()}
}

// depthAfter returns how many brackets are open at the end of a JSON prefix.
func depthAfter(prefix []byte) int {
	depth, quoted := 0, false
	for i := 0; i < len(prefix); i++ {
		switch c := prefix[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == '[' || c == '{'):
			depth++
		case !quoted && (c == ']' || c == '}'):
			depth--
		}
	}
	return depth
}

func tooDeep(offset int) error {
	return &Error{Offset: offset, Message: fmt.Sprintf("the document nests deeper than the limit of %d", MaxDepth)}
}

// skip moves to the next byte that is neither space nor a separator.
func (p *parser) skip() byte {
	for {
		switch c := p.data[p.at]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			p.at++
		default:
			return c
		}
	}
}

func (p *parser) value(depth int) (*Node, error) {
	first := p.skip()
	if p.room--; p.room < 0 {
		return nil, &Error{Offset: p.at, Message: fmt.Sprintf("the document has more values than the limit of %d", MaxValues)}
	}
	n := &Node{Start: p.at}
	switch first {
	case '{', '[':
		if depth > MaxDepth {
			return nil, tooDeep(p.at)
		}
		n.Kind = Array
		if first == '{' {
			n.Kind = Object
		}
		if err := p.children(n, depth); err != nil {
			return nil, err
		}
	case '"':
		n.Kind, n.Text = String, p.text()
	case 't', 'f':
		n.Kind, n.Text = Bool, p.word()
	case 'n':
		n.Kind, n.Text = Null, p.word()
	default:
		n.Kind, n.Text = Number, p.word()
	}
	n.End = p.at
	return n, nil
}

func (p *parser) children(n *Node, depth int) error {
	p.at++
	for c := p.skip(); c != '}' && c != ']'; c = p.skip() {
		var key string
		if n.Kind == Object {
			start := p.at
			// Readers disagree on which of two values counts.
			if key = p.text(); n.Member(key) != nil {
				return &Error{Offset: start, Message: fmt.Sprintf("the key %q is given twice", key)}
			}
		}
		child, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		child.Key = key
		n.add(child)
	}
	p.at++
	return nil
}

func (p *parser) word() string {
	word := p.data[p.at:]
	if end := bytes.IndexAny(word, " \t\r\n,]}"); end >= 0 {
		word = word[:end]
	}
	p.at += len(word)
	return string(word)
}

// The two-character escapes, and what each stands for.
const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
)

func (p *parser) text() string {
	var out []byte
	p.at++
	for {
		plain := 0
		for rest := p.data[p.at:]; rest[plain] != '"' && rest[plain] != '\\'; {
			plain++
		}
		if end := p.at + plain; out == nil && p.data[end] == '"' {
			p.at = end + 1
			return string(p.data[end-plain : end])
		}
		out = append(out, p.data[p.at:p.at+plain]...)
		p.at += plain
		switch {
		case p.data[p.at] == '"':
			p.at++
			return string(out)
		case p.data[p.at+1] == 'u':
			out = p.appendUnicode(out)
		default:
			out = append(out, escapedBytes[bytes.IndexByte([]byte(escapeLetters), p.data[p.at+1])])
			p.at += 2
		}
	}
}

func (p *parser) appendUnicode(out []byte) []byte {
	const width = len(`\u0000`)
	r := p.unit()
	p.at += width
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(out, r)
	}
	if bytes.HasPrefix(p.data[p.at:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, p.unit()); pair != utf8.RuneError {
			p.at += width
			return utf8.AppendRune(out, pair)
		}
	}
	return append(out, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}

// unit reads the \u escape at the cursor.
func (p *parser) unit() rune {
	n, _ := strconv.ParseUint(string(p.data[p.at+2:p.at+6]), 16, 16)
	return rune(n)
}
