package jsondoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Marshal returns v as an indented document that ends in a newline, with <, >
// and & left readable.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// Of returns the tree of v, whatever its size. It is for plain data, and panics
// on a value that has no JSON form.
func Of(v any) *Node {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	n, err := (&parser{data: data, room: len(data)}).value(1)
	if err != nil {
		panic(err)
	}
	return n
}

// Canonical returns n without spaces, with keys in ascending order and with
// strings escaped as ECMAScript's JSON.stringify does. Numbers stay as written.
func (n *Node) Canonical() []byte { return n.appendTo(nil) }

func (n *Node) appendTo(out []byte) []byte {
	children, brackets := n.Children, "[]"
	switch n.Kind {
	case String:
		return appendString(out, n.Text)
	case Null, Bool, Number:
		return append(out, n.Text...)
	case Object:
		children, brackets = slices.Clone(children), "{}"
		slices.SortFunc(children, func(a, b *Node) int { return strings.Compare(a.Key, b.Key) })
	}
	out = append(out, brackets[0])
	for i, child := range children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == Object {
			out = append(appendString(out, child.Key), ':')
		}
		out = child.appendTo(out)
	}
	return append(out, brackets[1])
}

func appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch short := strings.IndexByte(escapedBytes, c); {
		case short >= 0 && c != '/':
			out = append(out, '\\', escapeLetters[short])
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		case c == 0xED && i+2 < len(s) && s[i+1] >= 0xA0: // a lone surrogate
			out = fmt.Appendf(out, `\u%04x`, 0xD000|int(s[i+1]&0x3F)<<6|int(s[i+2]&0x3F))
			i += 2
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
