package install

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/jsondoc"
)

// document is a JSON file that is edited by splicing. Deleting what has been
// appended gives the text back.
type document struct {
	text string
	bare string // text with spaces for its comments, which Gemini allows
	root *jsondoc.Node
}

const space = " \t\n"

func withoutComments(text string) string {
	bare := []byte(text)
	for i := 0; i < len(text); i++ {
		end := i
		switch rest := text[i:]; {
		case rest[0] == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			continue
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			end += len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return string(bare) // for the parser to refuse
			}
			end += len("/*") + len(comment) + len("*/")
		default:
			continue
		}
		copy(bare[i:], strings.Repeat(" ", end-i))
		i = end - 1
	}
	return string(bare)
}

// start returns where a child begins, at its key if it has one, and the comma before it or -1.
func (d *document) start(parent *jsondoc.Node, i int) (start, comma int) {
	start, comma = parent.Start+1, -1
	if i > 0 {
		after := parent.Children[i-1].End
		comma = after + strings.IndexByte(d.bare[after:], ',')
		start = comma + 1
	}
	return len(d.bare) - len(strings.TrimLeft(d.bare[start:], space)), comma
}

// indentAt returns the indentation of the line that holds an offset.
func (d *document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// append returns the text with a last child added, laid out like the rest. key is "" in an array.
func (d *document) append(parent *jsondoc.Node, key string, value any) string {
	step := "  "
	if len(d.root.Children) > 0 {
		first, _ := d.start(d.root, 0)
		step = strings.TrimPrefix(d.indentAt(first), d.indentAt(d.root.Start))
	}
	outer := d.indentAt(parent.Start)
	var lead string
	var encoded []byte
	if step == "" {
		encoded, _ = json.Marshal(value) // plain data always encodes
	} else {
		lead = "\n" + outer + step
		encoded, _ = json.MarshalIndent(value, outer+step, step)
	}
	if key != "" {
		lead += strconv.Quote(key) + ": "
	}
	if n := len(parent.Children); n > 0 {
		at := parent.Children[n-1].End
		return d.text[:at] + "," + lead + string(encoded) + d.text[at:]
	}
	at, trail := parent.Start+1, ""
	if at == parent.End-1 && step != "" {
		trail = "\n" + outer
	}
	return d.text[:at] + lead + string(encoded) + trail + d.text[at:]
}

// delete returns the text without a child. Comments beside it stay.
func (d *document) delete(parent, child *jsondoc.Node) string {
	i := slices.Index(parent.Children, child)
	start, comma := d.start(parent, i)
	// keep returns what lies between two parts, unless it is only space.
	keep := func(from, to int) string {
		if strings.Trim(d.text[from:to], space) == "" {
			return ""
		}
		return d.text[from:to]
	}
	switch {
	case i > 0:
		return d.text[:comma] + keep(comma+1, start) + d.text[child.End:]
	case len(parent.Children) > 1:
		next, comma := d.start(parent, 1)
		return d.text[:start] + keep(child.End, comma) + keep(comma+1, next) + d.text[next:]
	}
	return d.text[:parent.Start+1] + keep(parent.Start+1, start) + keep(child.End, parent.End-1) + d.text[parent.End-1:]
}
