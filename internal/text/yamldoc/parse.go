// Package yamldoc is Stile's one YAML parser, and an editor that changes a
// document by splicing its text, so that comments and layout survive.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// Limits on a document's shape.
const (
	// MaxDepth is the deepest nesting of lists and mappings.
	MaxDepth = 100
	// MaxAliasNodes is how many nodes all aliases together may stand for.
	MaxAliasNodes = 10_000
	// MaxValues is how many keys and values a document may hold. Each takes
	// 160 bytes of memory, however short its text.
	MaxValues = 2_000_000
)

// Error is a fault at a place in a document.
type Error struct {
	Line, Column int // from 1; 0 when unknown
	Message      string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

func errorAt(n *yaml.Node, format string, args ...any) *Error {
	return &Error{Line: n.Line, Column: n.Column, Message: fmt.Sprintf(format, args...)}
}

// Parse reads one document from text, as textfile.Decode gives it, and returns
// its top value: not a document node, and a null scalar when the text is empty
// or all comments. The tree has no duplicate key and no cycle, and is within
// the limits, so callers may follow its aliases freely. Errors are *Error.
func Parse(text []byte) (root *yaml.Node, err error) {
	if len(text) > MaxValues/2 && estimateValues(text) > MaxValues {
		return nil, &Error{Message: fmt.Sprintf("the document has more keys and values than the limit of %d", MaxValues)}
	}
	if root, err = load(text); err != nil {
		return nil, err
	}
	if err := new(shape).check(root, 1, nil); err != nil {
		return nil, err
	}
	return root, nil
}

// estimateValues counts from above the nodes that a text can hold, by its
// punctuation alone: by the time the library could say, they are in memory.
func estimateValues(text []byte) (n int) {
	keyed := false // the entry has had its two nodes counted
	for i, c := range text {
		switch {
		case (c == ':' || c == '?' || c == ',') && !keyed:
			n, keyed = n+2, c != ','
		case c == ',' || c == '\n':
			keyed = false
		case c == '[' || c == '{':
			n, keyed = n+1, false
		case c == '-' && (i+1 == len(text) || text[i+1] <= ' '):
			n++
		}
	}
	return n
}

func load(text []byte) (*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(text), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthFunc(checkDepth))))
	if err != nil {
		return nil, &Error{Message: err.Error()}
	}
	var root *yaml.Node
	for {
		var doc yaml.Node
		err := loader.Load(&doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, loadError(text, err)
		}
		top := &doc
		if doc.Kind == yaml.DocumentNode {
			top = doc.Content[0]
		}
		switch {
		case IsNull(top) && top.Value == "": // A stray "---" holds nothing.
		case root == nil:
			root = top
		default:
			return nil, errorAt(top, "a second document starts here; only one is allowed")
		}
	}
	if root == nil {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1, Column: 1}, nil
	}
	return root, nil
}

// checkDepth stops the scanner early. It sees flow and block depth apart, so
// shape has the last word.
func checkDepth(depth int, _ *yaml.DepthContext) error {
	if depth > MaxDepth {
		return fmt.Errorf("nesting is deeper than the limit of %d", MaxDepth)
	}
	return nil
}

func loadError(text []byte, err error) *Error {
	if i := bytes.Index(append([]byte("\n"), text...), []byte("\n<<<<<<< ")); i >= 0 {
		return &Error{Line: lineAt(text, i), Column: 1, Message: "an unresolved merge conflict starts here"}
	}
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{Message: err.Error()}
	}
	e := &Error{Line: cause.Mark.Line, Column: cause.Mark.Column, Message: cause.Message}
	if cause.Stage == yaml.ReaderStage {
		// The reader runs ahead of the line count and knows only the offset.
		e.Line, e.Column = lineAt(text, cause.Mark.Index), 0
	}
	if from := cause.ContextMark.Line; cause.ContextMsg != "" && from > 0 && from != e.Line {
		e.Message += fmt.Sprintf(" (%s from line %d)", cause.ContextMsg, from)
	}
	e.Message += pasteSlip(text, e.Line)
	return e
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

// shape checks a tree as it would be with its aliases expanded. A cycle shows
// as endless nesting.
type shape struct{ aliased int }

// check walks n; via is the alias through which it was reached, if any.
func (s *shape) check(n *yaml.Node, depth int, via *yaml.Node) error {
	place := n
	if via != nil {
		place = via
		if s.aliased++; s.aliased > MaxAliasNodes {
			return errorAt(via, "aliases expand to more than the limit of %d nodes", MaxAliasNodes)
		}
	}
	switch n.Kind {
	case yaml.ScalarNode:
		return nil
	case yaml.AliasNode:
		return s.check(n.Alias, depth, place)
	case yaml.MappingNode:
		if err := uniqueKeys(n); err != nil {
			return err
		}
	}
	if err := checkDepth(depth, nil); err != nil {
		return errorAt(place, "%v", err)
	}
	for _, child := range n.Content {
		if err := s.check(child, depth+1, via); err != nil {
			return err
		}
	}
	return nil
}

func uniqueKeys(mapping *yaml.Node) error {
	lines := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content); i += 2 {
		key := Resolve(mapping.Content[i])
		if key.Kind != yaml.ScalarNode {
			continue
		}
		if first, seen := lines[key.Value]; seen {
			return errorAt(mapping.Content[i], "key %q appears twice (first on line %d)", key.Value, first)
		}
		lines[key.Value] = key.Line
	}
	return nil
}
