package yamldoc

import (
	"iter"

	"go.yaml.in/yaml/v4"
)

// Resolve returns the node that an alias stands for, and any other as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether a value is absent (nil) or null.
func IsNull(n *yaml.Node) bool {
	n = Resolve(n)
	return n == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null"
}

// Get returns a mapping's value for key, with an alias resolved. It returns
// nil when the key is absent or n is not a mapping.
func Get(n *yaml.Node, key string) *yaml.Node {
	n = Resolve(n)
	if i := keyIndex(n, key); i >= 0 {
		return Resolve(n.Content[i+1])
	}
	return nil
}

// Pairs yields a mapping's keys and values in order, with aliases resolved.
// It yields nothing when n is not a mapping.
func Pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		n := Resolve(n)
		if n == nil || n.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i < len(n.Content); i += 2 {
			if !yield(Resolve(n.Content[i]), Resolve(n.Content[i+1])) {
				return
			}
		}
	}
}

// keyIndex returns the place of key in n.Content, or -1.
func keyIndex(n *yaml.Node, key string) int {
	if n == nil || n.Kind != yaml.MappingNode {
		return -1
	}
	for i := 0; i < len(n.Content); i += 2 {
		if k := Resolve(n.Content[i]); k.Kind == yaml.ScalarNode && k.Value == key {
			return i
		}
	}
	return -1
}
