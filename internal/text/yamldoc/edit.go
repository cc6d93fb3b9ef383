package yamldoc

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Path leads to a value: a string is a mapping's key, an int a list's index.
type Path []any

// String writes the path as in "tasks[2].status".
func (p Path) String() string {
	var b strings.Builder
	for _, step := range p {
		if i, ok := step.(int); ok {
			fmt.Fprintf(&b, "[%d]", i)
		} else {
			fmt.Fprintf(&b, ".%v", step)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

// With returns a new path that goes on from p.
func (p Path) With(steps ...any) Path { return slices.Concat(p, steps) }

// Editor changes a document and leaves the rest of its text alone. Each edit
// sees those before it. Edits change only a tree; Bytes splices them all in,
// so that any number of them costs two parses.
//
// A value is a *yaml.Node, or anything that the yaml package encodes.
type Editor struct {
	source
	root     *yaml.Node
	replaced map[*yaml.Node]*yaml.Node // new node → the parsed one whose place it took
	unshared bool
}

// Edit parses text, as textfile.Decode gives it, for editing.
func Edit(text []byte) (*Editor, error) {
	root, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return &Editor{source: newSource(text), root: root, replaced: map[*yaml.Node]*yaml.Node{}}, nil
}

// Root returns the document's top value as edited so far. It is for reading.
func (e *Editor) Root() *yaml.Node { return e.root }

// Set puts value at path. Missing keys on the way are added at the end of
// their mappings.
func (e *Editor) Set(path Path, value any) error {
	n, err := newNode(value)
	if err != nil {
		return fmt.Errorf("set %s: %w", path, err)
	}
	slot, err := e.reach(path)
	if err != nil {
		return fmt.Errorf("set %s: %w", path, err)
	}
	if !equal(*slot, n) {
		e.unshare(*slot, true)
		e.replace(slot, n)
	}
	return nil
}

// Append adds value to the list at path, which may be absent or null.
func (e *Editor) Append(path Path, value any) error {
	n, err := newNode(value)
	if err != nil {
		return fmt.Errorf("append to %s: %w", path, err)
	}
	slot, err := e.reach(path)
	if err == nil {
		err = e.open(slot, yaml.SequenceNode)
	}
	if err != nil {
		return fmt.Errorf("append to %s: %w", path, err)
	}
	(*slot).Content = append((*slot).Content, n)
	return nil
}

// Delete removes the key or list item at path, with the comment on its line.
// It does nothing if there is none.
func (e *Editor) Delete(path Path) error {
	if len(path) == 0 || !e.has(path) {
		return nil
	}
	slot, err := e.reach(path)
	if err != nil {
		return fmt.Errorf("delete %s: %w", path, err)
	}
	e.unshare(*slot, true)
	if slot, err = e.reach(path[:len(path)-1]); err != nil {
		return fmt.Errorf("delete %s: %w", path, err)
	}
	parent := *slot
	i := valueIndex(parent, path[len(path)-1])
	parent.Content = slices.Delete(parent.Content, i+1-stride(parent), i+1)
	return nil
}

func (e *Editor) has(path Path) bool {
	n := e.root
	for _, step := range path {
		i := valueIndex(n, step)
		if i < 0 {
			return false
		}
		n = Resolve(n.Content[i])
	}
	return true
}

// valueIndex returns where in n.Content a step leads, or -1.
func valueIndex(n *yaml.Node, step any) int {
	switch step := step.(type) {
	case string:
		if i := keyIndex(n, step); i >= 0 {
			return i + 1
		}
	case int:
		if n.Kind == yaml.SequenceNode && step >= 0 && step < len(n.Content) {
			return step
		}
	}
	return -1
}

// reach returns the slot that holds the value at path, making it if need be.
func (e *Editor) reach(path Path) (**yaml.Node, error) {
	slot := &e.root
	for _, step := range path {
		key, isKey := step.(string)
		kind := yaml.SequenceNode
		if isKey {
			kind = yaml.MappingNode
		}
		if err := e.open(slot, kind); err != nil {
			return nil, err
		}
		parent := *slot
		i := valueIndex(parent, step)
		if i < 0 {
			if !isKey {
				return nil, errorAt(parent, "the list has no item %v", step)
			}
			parent.Content = append(parent.Content, String(key), Literal("null"))
			i = len(parent.Content) - 1
		}
		slot = &parent.Content[i]
	}
	return slot, nil
}

// open makes the slot hold a list or mapping whose content may be changed.
func (e *Editor) open(slot **yaml.Node, kind yaml.Kind) error {
	empty, name := Mapping, "mapping"
	if kind == yaml.SequenceNode {
		empty, name = List, "list"
	}
	if !IsNull(*slot) && Resolve(*slot).Kind != kind {
		return errorAt(*slot, "the value is not a %s", name)
	}
	e.unshare(*slot, false)
	switch {
	case IsNull(*slot):
		e.replace(slot, empty())
	case (*slot).Kind == yaml.AliasNode:
		e.replace(slot, detach(*slot))
	}
	e.remember(*slot)
	return nil
}

func (e *Editor) replace(slot **yaml.Node, n *yaml.Node) {
	e.replaced[n] = e.origin(*slot)
	*slot = n
}

// origin returns the parsed node whose place n has, or nil if the place is new.
func (e *Editor) origin(n *yaml.Node) *yaml.Node {
	if isParsed(n) {
		return n
	}
	return e.replaced[n]
}

// isParsed tells the nodes that came from the text from those added since.
func isParsed(n *yaml.Node) bool { return n.Line > 0 }

// unshare is called before n changes, or with whole, before it goes. If an
// anchor is at stake, it writes the document's aliases out, or they would
// change too.
func (e *Editor) unshare(n *yaml.Node, whole bool) {
	if !e.unshared && (n.Anchor != "" || whole && holds(n, func(n *yaml.Node) bool { return n.Anchor != "" })) {
		e.unshared = true
		e.expandAliases(e.root)
	}
}

func (e *Editor) expandAliases(n *yaml.Node) {
	for i, child := range n.Content {
		if !holds(child, func(n *yaml.Node) bool { return n.Kind == yaml.AliasNode }) {
			continue
		}
		e.remember(n)
		if child.Kind == yaml.AliasNode {
			e.replace(&n.Content[i], detach(child))
		} else {
			e.expandAliases(child)
		}
	}
}

// holds reports whether n or any node below it passes the test.
func holds(n *yaml.Node, test func(*yaml.Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return holds(child, test) })
}

func newNode(value any) (*yaml.Node, error) {
	switch value := value.(type) {
	case *yaml.Node:
		if value == nil {
			return Literal("null"), nil
		}
		return detach(value), nil
	case string:
		return String(value), nil
	}
	var n yaml.Node
	if err := n.Encode(value); err != nil {
		return nil, err
	}
	return detach(&n), nil
}

// detach copies a value without its positions, anchors and comments.
func detach(n *yaml.Node) *yaml.Node {
	n = Resolve(n)
	if n.Kind == yaml.DocumentNode {
		return detach(n.Content[0])
	}
	c := &yaml.Node{Kind: n.Kind, Tag: n.ShortTag(), Value: n.Value, Style: n.Style & (yaml.FlowStyle | yaml.DoubleQuotedStyle | yaml.TaggedStyle)}
	for _, child := range n.Content {
		c.Content = append(c.Content, detach(child))
	}
	return c
}
