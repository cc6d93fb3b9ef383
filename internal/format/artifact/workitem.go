package artifact

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/text/yamldoc"
)

// WorkItem is a file under tasks/.
type WorkItem struct {
	Path string // relative to the run's folder; set by ParseRun

	ID, Title, Scope, Status, Notes                   string
	Requirements, Surface, AcceptanceTests, DependsOn []string

	Root *yaml.Node // nil when Err is set
	Err  error      // why the bytes cannot be read as YAML
}

// ParseWorkItem reads a work item. A single value stands for a list of one,
// and a no-break space for an ordinary one.
func ParseWorkItem(raw []byte) *WorkItem {
	text, err := decode(raw)
	if err != nil {
		return &WorkItem{Err: err}
	}
	root, err := yamldoc.Parse(bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")))
	if err != nil {
		return &WorkItem{Err: err}
	}
	scalar := func(key string) string { return literal(yamldoc.Get(root, key)) }
	list := func(key string) []string {
		var texts []string
		for _, entry := range Entries(yamldoc.Get(root, key)) {
			texts = append(texts, strings.TrimSpace(literal(entry)))
		}
		return texts
	}
	return &WorkItem{
		Root: root, ID: strings.TrimSpace(scalar("id")), Title: strings.TrimSpace(scalar("title")),
		Scope: scalar("scope"), Status: scalar("status"), Notes: scalar("notes"),
		Requirements: list("requirements"), Surface: list("file_contact_surface"),
		AcceptanceTests: list("acceptance_tests"), DependsOn: list("depends_on"),
	}
}

// Entries returns the entries of a list that are not null, or a single value as a list of one.
func Entries(n *yaml.Node) []*yaml.Node {
	if yamldoc.IsNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	var entries []*yaml.Node
	for _, entry := range n.Content {
		if entry = yamldoc.Resolve(entry); !yamldoc.IsNull(entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// literal returns a value as the text that its author typed: an unquoted
// "exit code: 2" is a mapping to YAML, and a sentence to everyone else.
func literal(n *yaml.Node) string {
	if yamldoc.IsNull(n) {
		return ""
	}
	var parts []string
	switch n.Kind {
	case yaml.MappingNode:
		for key, value := range yamldoc.Pairs(n) {
			parts = append(parts, strings.TrimSpace(literal(key)+": "+literal(value)))
		}
	case yaml.SequenceNode:
		for _, entry := range Entries(n) {
			parts = append(parts, literal(entry))
		}
	default:
		return n.Value
	}
	return strings.Join(parts, "\n")
}

// Canonical returns every key but notes and status, in a form that comments,
// quoting, key order and layout do not change.
func (w *WorkItem) Canonical() []byte {
	return appendMapping(nil, w.Root, "notes", "status")
}

func appendMapping(out []byte, n *yaml.Node, except ...string) []byte {
	var pairs []string
	for key, value := range yamldoc.Pairs(n) {
		if !slices.Contains(except, key.Value) {
			pairs = append(pairs, string(appendCanonical(append(appendCanonical(nil, key), ':'), value)))
		}
	}
	slices.Sort(pairs)
	return append(out, "{"+strings.Join(pairs, ",")+"}"...)
}

func appendCanonical(out []byte, n *yaml.Node) []byte {
	switch {
	case yamldoc.IsNull(n):
		return append(out, "[]"...)
	case n.Kind == yaml.MappingNode:
		return appendMapping(out, n)
	case n.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for i, entry := range Entries(n) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendCanonical(out, entry)
		}
		return append(out, ']')
	}
	// Not strconv.Quote, whose output changes with Go's Unicode tables.
	return strconv.AppendQuoteToASCII(out, strings.TrimRight(n.Value, "\n"))
}
