package lint

import (
	"errors"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/text/yamldoc"
)

const classSchema = "schema"

func schemaRules() []Rule {
	return []Rule{{
		Class:  classSchema,
		Demand: "A file can be read, and a YAML file has its contract's keys and types.",
		Why:    "The engine acts on these values without asking anyone.",
		Detail: "A work item has every top-level key of its template. Its id is its file's name, its title and scope are text, " +
			"its requirements are ids, and its surface holds paths inside the repository. " +
			"A state.yaml and an acceptance.yaml follow their own formats. Outside a code block, no line of Markdown starts with a terminal's escape code.",
		Wrong: "file_contact_surface: [../secrets]", Right: "file_contact_surface: [slug/]",
		apply: schema,
	}}
}

func schema(s *subject) {
	switch {
	case s.doc != nil && s.doc.Err != nil:
		s.report(0, "", "the file cannot be read as Markdown: %v", s.doc.Err)
	case s.doc != nil:
		escapeCodes(s)
	case s.item != nil && s.item.Err != nil:
		s.reportYAML(s.item.Err)
	case s.item != nil:
		itemSchema(s)
	case s.kind == artifact.KindState:
		stateSchema(s)
	}
}

// escapeCodes finds lines that were pasted with a terminal's colours. The code
// at the start keeps a heading or an id from being read, and cannot be seen.
func escapeCodes(s *subject) {
	for i := range s.doc.Passages {
		for _, line := range s.doc.Passages[i].Lines {
			if strings.HasPrefix(s.doc.Markdown.Text(line), "\x1b") {
				s.report(line.Start, s.anchorAt(line.Start), "the line starts with a terminal's escape code").want = "the text without colour codes"
			}
		}
	}
}

func (s *subject) reportYAML(err error) {
	if e, ok := errors.AsType[*yamldoc.Error](err); ok {
		s.reportNode(&yaml.Node{Line: e.Line, Column: e.Column}, "", "the file is not valid YAML: %s", e.Message)
		return
	}
	s.reportNode(nil, "", "the file cannot be read: %v", err)
}

func stateSchema(s *subject) {
	_, err := state.Parse(s.state)
	if problems, ok := errors.AsType[state.Problems](err); ok {
		for _, p := range problems {
			s.reportNode(&yaml.Node{Line: p.Line, Column: p.Column}, p.Path, "%s", p.Message)
		}
	} else if _, notYAML := errors.AsType[*yamldoc.Error](err); notYAML {
		s.reportYAML(err)
	} else if err != nil {
		s.reportNode(nil, "", "%v", err)
	}
}

// key returns the value of one of the work item's keys, or nil.
func (s *subject) key(name string) *yaml.Node { return yamldoc.Get(s.item.Root, name) }

func itemSchema(s *subject) {
	root := s.item.Root
	if root.Kind != yaml.MappingNode {
		s.reportNode(root, "", "a work item is a mapping with the keys %s", strings.Join(s.contract.Keys, ", "))
		return
	}
	var others []string
	for key := range yamldoc.Pairs(root) {
		if !slices.Contains(s.contract.Keys, key.Value) {
			others = append(others, key.Value)
		}
	}
	for _, key := range s.contract.Keys {
		if s.key(key) != nil {
			continue
		}
		f := s.reportNode(nil, key, "key %s is missing", key)
		if near := fault.Nearest(key, others); near != "" {
			f.what += " (is " + near + " meant for it?)"
		}
	}
	for _, key := range [...]string{"id", "title", "scope", "status"} {
		switch n := s.key(key); {
		case n == nil:
		case n.Kind != yaml.ScalarNode && key != "scope":
			s.reportNode(n, key, "%s must be text", key)
		case n.Kind == yaml.ScalarNode && (yamldoc.IsNull(n) || strings.TrimSpace(n.Value) == "") && key != "status":
			s.reportNode(n, key, "%s is empty", key)
		}
	}
	for _, key := range [...]string{"requirements", "file_contact_surface", "acceptance_tests", "depends_on"} {
		if n := s.key(key); n != nil && n.Kind == yaml.MappingNode {
			s.reportNode(n, key, "%s must be a list", key)
		}
	}
	itemValues(s)
}

func itemValues(s *subject) {
	item := s.item
	filled := func(text string) bool { return text != "" && text[0] != '<' }
	stem := strings.TrimSuffix(path.Base(s.path), ".yaml")
	switch inRun := s.linked || path.Base(path.Dir(s.path)) == "tasks"; {
	case !filled(item.ID):
	case !isTaskID(item.ID):
		s.reportNode(s.key("id"), "id", "id %q is not a name such as 01-parser", artifact.Shorten(item.ID))
	case inRun && item.ID != stem:
		s.reportNode(s.key("id"), "id", "id %s is not the file's name, %s", item.ID, stem)
	}
	if filled(item.Status) && !state.TaskStatus(item.Status).Known() {
		s.reportNode(s.key("status"), "status", "status %q is not one of pending, in-progress, in-review, review-approved, verified, done",
			artifact.Shorten(item.Status))
	}
	for i, n := range artifact.Entries(s.key("requirements")) {
		if id := item.Requirements[i]; filled(id) && (id[0] != 'R' || !slices.Equal(artifact.Cited(id), []string{id})) {
			s.reportNode(n, "requirements", "%q is not a requirement's id, such as R1", artifact.Shorten(id))
		}
	}
	for i, n := range artifact.Entries(s.key("file_contact_surface")) {
		if err := surface.Valid(item.Surface[i]); err != nil {
			s.reportNode(n, "file_contact_surface", "%v", err)
		}
	}
}

// isTaskID admits what is safe as a folder's name and in a commit subject.
func isTaskID(id string) bool {
	return id[0] != '-' && id[0] != '.' && !strings.Contains(id, "..") && !strings.ContainsFunc(id, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-' && c != '_' && c != '.'
	})
}
