package acceptance

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/yamldoc"
)

// grownPrefix opens the id of a criterion that an owner added, as in X1.
const grownPrefix = "X"

// keysOf returns the keys that an entry of a kind must have, and all that it may.
func keysOf(kind aac.Kind) (required, allowed []string) {
	allowed = []string{"kind", "owner", "pin", "statement", "task", "from"}
	switch kind {
	case aac.Enumerable:
		required = []string{"cases", "run"}
	case aac.Bounded:
		required = []string{"domain", "row", "run"}
	case aac.Structural:
		required = []string{"list", "invariant", "run"}
	default:
		return nil, allowed
	}
	return required, slices.Concat(allowed, required, []string{"preview", "probes"})
}

func (p *fileParser) entry(key, value *yaml.Node) Entry {
	e := Entry{ID: key.Value, Line: key.Line}
	if !validID(e.ID) {
		p.errorf(key, e.ID, "%q is not a criterion id such as AC1.2", e.ID)
	}
	if kind := yamldoc.Get(value, "kind"); kind != nil {
		e.Kind = aac.Kind(kind.Value)
	}
	if !slices.Contains(aac.Kinds(), e.Kind) {
		p.errorf(value, e.ID+".kind", "%s needs a kind: enumerable, bounded, structural or judgment, not %q", e.ID, e.Kind)
		return e
	}
	required, allowed := keysOf(e.Kind)
	for _, name := range required {
		if yamldoc.Get(value, name) == nil {
			p.errorf(key, e.ID+"."+name, "%s is %s, so it needs %q", e.ID, e.Kind, name)
		}
	}
	for name, field := range yamldoc.Pairs(value) {
		anchor := e.ID + "." + name.Value
		if slices.Contains(allowed, name.Value) {
			p.field(&e, name.Value, anchor, field)
		} else {
			p.errorf(name, anchor, "%s is %s, which takes no key %q%s", e.ID, e.Kind, name.Value, fault.Suggest(name.Value, allowed))
		}
	}
	return e
}

func (p *fileParser) field(e *Entry, name, anchor string, n *yaml.Node) {
	switch name {
	case "run":
		e.Run = p.text(n, anchor)
		if slip := yamldoc.CommandSlip(e.Run); slip != "" {
			p.errorf(n, anchor, "%s %s", anchor, slip)
		}
	case "preview":
		if e.Preview = p.text(n, anchor); n.ShortTag() == "!!bool" {
			p.errorf(n, anchor, "%s is the command that runs a gate in preview mode, not a switch", anchor)
		}
	case "probes":
		e.Probes = p.list(n, anchor, p.text)
	case "pin":
		e.Pin = p.list(n, anchor, p.file)
	case "cases":
		if e.Cases = p.list(n, anchor, p.text); len(e.Cases) == 0 {
			p.errorf(n, anchor, "%s lists no case", anchor)
		}
	case "domain":
		e.Domain = p.file(n, anchor)
	case "row":
		e.Row = p.text(n, anchor)
	case "list":
		e.List = p.file(n, anchor)
	case "invariant":
		e.Invariant = p.text(n, anchor)
	case "owner":
		e.Owner = p.text(n, anchor)
	case "statement":
		e.Statement = oneLine(p.text(n, anchor))
	case "task":
		e.Task = p.text(n, anchor)
	case "from":
		e.From = p.text(n, anchor)
	}
}

func (p *fileParser) text(n *yaml.Node, anchor string) string {
	text := strings.TrimSpace(n.Value)
	if n.Kind != yaml.ScalarNode || yamldoc.IsNull(n) || text == "" {
		p.errorf(n, anchor, "%s must be text, and not empty", anchor)
		return ""
	}
	return text
}

func (p *fileParser) file(n *yaml.Node, anchor string) string {
	name := p.text(n, anchor)
	if name == "" {
		return ""
	}
	clean := path.Clean(name)
	top, _, _ := strings.Cut(clean, "/")
	if slices.Contains([]string{"", ".", "..", ".git"}, strings.ToLower(top)) || strings.ContainsAny(clean, "\\\n\x00") {
		p.errorf(n, anchor, "%s is %q, which is not a file's path inside the repository", anchor, name)
	}
	return clean
}

// list reads a list without repeats. One value stands for a list of one.
func (p *fileParser) list(n *yaml.Node, anchor string, item func(*yaml.Node, string) string) []string {
	if n.Kind != yaml.SequenceNode {
		return []string{item(n, anchor)}
	}
	var items []string
	seen := map[string]bool{}
	for _, child := range n.Content {
		text := item(yamldoc.Resolve(child), anchor)
		if text != "" && seen[text] {
			p.errorf(child, anchor, "%s lists %q twice", anchor, text)
		}
		seen[text] = true
		items = append(items, text)
	}
	return items
}

// validID reports whether an entry may have the id: AC<n>.<m>, X<n> or intent.
func validID(id string) bool {
	number := func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
	if rest, ok := strings.CutPrefix(id, "AC"); ok {
		n, m, _ := strings.Cut(rest, ".")
		return number(n) && number(m)
	}
	n, grown := strings.CutPrefix(id, grownPrefix)
	return grown && number(n) || id == Intent
}
