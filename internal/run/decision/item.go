package decision

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/yamldoc"
)

// workItemOf writes a patch run's one work item. It has the run's title, unless
// that reads as a placeholder.
func workItemOf(in Draft, title string, checker lint.Checker) []byte {
	item := encodeItem(in, title, checker.Templates)
	if slices.ContainsFunc(checker.File(itemFile(in.Slug), item), agc.Finding.Blocks) {
		return encodeItem(in, plainTitle, checker.Templates)
	}
	return item
}

func itemFile(slug string) string { return snapshot.TasksDir + "01-" + slug + ".yaml" }

// encodeItem also writes any key that the repository's contract adds.
func encodeItem(in Draft, title string, templates template.Set) []byte {
	list := func(texts ...string) *yaml.Node {
		node := yamldoc.List()
		for _, text := range texts {
			node.Content = append(node.Content, yamldoc.String(text))
		}
		return node
	}
	var tests []string
	for i := range in.Checks {
		tests = append(tests, fmt.Sprintf("AC1.%d", i+1))
	}
	if len(in.Surface) == 0 {
		in.Surface = []string{"."}
	}
	item := yamldoc.Mapping()
	add := func(key string, value *yaml.Node) {
		if yamldoc.Get(item, key) == nil {
			item.Content = append(item.Content, yamldoc.String(key), value)
		}
	}
	add("id", yamldoc.String("01-"+in.Slug))
	add("title", yamldoc.String(title))
	add("requirements", list())
	add("scope", yamldoc.String("Make the change that intent-brief.md asks for, and nothing else."))
	add("file_contact_surface", list(in.Surface...))
	add("acceptance_tests", list(append(tests, acceptance.Intent)...))
	add("depends_on", list())
	add("status", yamldoc.String(string(state.TaskPending)))
	for _, key := range append(slices.Clone(templates.Get(template.WorkItem).Keys), "notes") {
		add(key, yamldoc.String(""))
	}
	return yamldoc.Encode(item)
}
