package manifest

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/yamldoc"
)

// maxProblems bounds both the message and the time spent on suggestions.
const maxProblems = 20

// problems gathers what is wrong, so that one attempt reports all of it.
type problems struct {
	listed []error
	more   int
}

func (p *problems) full() bool { return len(p.listed) == maxProblems }

func (p *problems) add(err error) {
	if p.full() {
		p.more++
		return
	}
	p.listed = append(p.listed, err)
}

func (p *problems) err() error {
	switch {
	case len(p.listed) == 0:
		return nil
	case p.more > 0:
		return fault.Usagef("%w\nand %d more problems", errors.Join(p.listed...), p.more)
	default:
		return fault.Usagef("%w", errors.Join(p.listed...))
	}
}

// source is one file being decoded.
type source struct {
	name     string
	text     []byte
	problems *problems
}

// value is a YAML node that knows where it is. Its methods record a problem
// and return a zero value when the node is not what they want.
type value struct {
	*source
	node *yaml.Node
	// path is the way from the top, such as approvers[0].key.
	path string
	// line is that of the value's key, if it has one.
	line int
}

// place returns the prefix of a message about v.
func (v value) place() string {
	place := v.name + ":" + strconv.Itoa(max(v.line, 1)) + ": "
	if v.path != "" {
		place += v.path + ": "
	}
	return place
}

func (v value) failf(format string, args ...any) {
	v.problems.add(fmt.Errorf("%s%w", v.place(), fmt.Errorf(format, args...)))
}

// want reports that v is not what its key takes.
func (v value) want(what string) { v.failf("want %s, found %s", what, v.describe()) }

// unknown reports a name that is none of known, with the nearest that is.
func (v value) unknown(what, name string, known []string) {
	if v.problems.full() {
		v.problems.more++
		return
	}
	v.failf("%s %.80q%s", what, name, hint(name, known))
}

// hint offers the nearest known name, or else lists them.
func hint(name string, known []string) string {
	const listed = 30
	if near := fault.Suggest(name, known); near != "" {
		return near
	}
	if len(known) > listed {
		known = append(known[:listed:listed], "…")
	}
	return " (known: " + strings.Join(known, ", ") + ")"
}

func (v value) describe() string {
	switch {
	case v.null():
		return "nothing"
	case v.node.Kind == yaml.MappingNode:
		return "a mapping"
	case v.node.Kind == yaml.SequenceNode:
		return "a list"
	default:
		return fmt.Sprintf("%.80q", v.node.Value)
	}
}

func (v value) null() bool { return yamldoc.IsNull(v.node) }

func (v value) child(node *yaml.Node, path string, line int) value {
	return value{v.source, yamldoc.Resolve(node), path, line}
}

// entries yields a mapping's keys and values, those merged in by << last.
func (v value) entries() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) { v.walk(map[string]bool{}, yield) }
}

// walk yields the entries that are not in taken, and adds them to it.
func (v value) walk(taken map[string]bool, yield func(string, value) bool) bool {
	if v.null() {
		return true
	}
	if v.node.Kind != yaml.MappingNode {
		v.want("keys and values")
		return true
	}
	var merged []value
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := v.child(pair[0], v.path, pair[0].Line)
		name := key.node.Value
		switch {
		case key.node.Kind != yaml.ScalarNode:
			key.want("a key")
		case key.node.ShortTag() == "!!merge":
			if from := v.child(pair[1], v.path, key.line); from.node.Kind == yaml.SequenceNode {
				merged = append(merged, from.items()...)
			} else {
				merged = append(merged, from)
			}
		case !taken[name]:
			taken[name] = true
			if !yield(name, v.child(pair[1], v.below(name), key.line)) {
				return false
			}
		}
	}
	for _, from := range merged {
		if !from.walk(taken, yield) {
			return false
		}
	}
	return true
}

// below returns the path of one of v's keys, quoted unless it is safe to print.
func (v value) below(name string) string {
	if !isName(name) {
		name = fmt.Sprintf("%.80q", name)
	}
	return strings.TrimPrefix(v.path+"."+name, ".")
}

// fields maps each key of an object to its decoder.
type fields map[string]func(value)

// object decodes a mapping with fixed keys. A key with no value counts as
// absent, unless it is required.
func (v value) object(keys fields, required ...string) {
	missing := slices.Clone(required)
	for name, field := range v.entries() {
		decode, ok := keys[name]
		switch {
		case !ok:
			v.at(field).unknown("unknown key", name, slices.Sorted(maps.Keys(keys)))
		case !field.null():
			missing = slices.DeleteFunc(missing, func(key string) bool { return key == name })
			decode(field)
		}
	}
	if v.null() || v.node.Kind == yaml.MappingNode {
		for _, name := range missing {
			v.failf("missing key %q", name)
		}
	}
}

// at returns v placed on the line of one of its entries, for a problem that is
// about the entry's key.
func (v value) at(entry value) value {
	v.line = entry.line
	return v
}

func (v value) items() []value {
	if v.null() || v.node.Kind != yaml.SequenceNode {
		v.want("a list such as [a, b]")
		return nil
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child(node, v.path+"["+strconv.Itoa(i)+"]", node.Line)
	}
	return items
}

// into returns a decoder that stores what read gives.
func into[T any](to *T, read func(value) T) func(value) {
	return func(v value) { *to = read(v) }
}

// listOf returns a reader of lists whose items read accepts.
func listOf[T any](read func(value) T) func(value) []T {
	return func(v value) []T {
		var list []T
		for _, item := range v.items() {
			list = append(list, read(item))
		}
		return list
	}
}
