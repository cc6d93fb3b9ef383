package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// maxRewrites bounds the parses that one call of Bytes may spend on mending.
const maxRewrites = 4

const unsafeLayout = "cannot edit this layout safely: "

// Bytes returns the edited text. It parses the result and compares it with the
// tree. Where they differ it writes the smallest enclosing value afresh, and
// if that would cost a comment it fails instead: it never returns a text that
// means something else. The editor must not be used afterwards.
func (e *Editor) Bytes() ([]byte, error) {
	if len(e.opened) == 0 && isParsed(e.root) {
		return e.text, nil
	}
	for attempt := 0; ; attempt++ {
		text := e.splice()
		got, err := Parse(text)
		switch {
		case err != nil:
			return nil, &Error{Message: unsafeLayout + "the result would fail at " + err.Error()}
		case equal(e.root, got):
			return text, nil
		}
		slot := e.differing(&e.root, got)
		if attempt == maxRewrites || !isParsed(*slot) || e.holdsComment(*slot) {
			return nil, &Error{Line: (*slot).Line, Message: unsafeLayout + "write it as plain keys and lists"}
		}
		e.unshare(*slot, true)
		e.replace(slot, detach(*slot))
	}
}

// differing returns the slot of the smallest parsed value around the first
// difference between the slot's value and got.
func (e *Editor) differing(slot **yaml.Node, got *yaml.Node) **yaml.Node {
	want := *slot
	if want.Kind != got.Kind || len(want.Content) != len(got.Content) {
		return slot
	}
	for i, child := range want.Content {
		if equal(child, got.Content[i]) {
			continue
		}
		if isValue := i%stride(want) == stride(want)-1; !isValue || !isParsed(child) {
			break
		}
		e.remember(want)
		return e.differing(&want.Content[i], got.Content[i])
	}
	return slot
}

// equal reports whether two values mean the same.
func equal(a, b *yaml.Node) bool {
	a, b = Resolve(a), Resolve(b)
	if a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode {
		return a.Tag == b.Tag && (a.Value == b.Value || IsNull(a))
	}
	return a.Kind == b.Kind && slices.EqualFunc(a.Content, b.Content, equal)
}
