package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/template"
)

func (f *feature) brief(contract *template.Contract) []byte {
	const seeSpec = "The imported documents do not say. The specification holds their requirements."
	return document("Intent Brief: "+f.title, contract, []passage{
		{"Problem", cmp.Or(paragraphs(f.problem...), seeSpec)},
		{"Motivation", cmp.Or(paragraphs(f.motivation...), seeSpec)},
		{"Constraints", paragraphs(f.constraints...)},
		{"Out of scope", paragraphs(f.outOfScope...)},
	})
}

// spec writes spec.md. Its Context is Stile's own: that section is held to the
// readability rules, which the original was not written to meet.
func (f *feature) spec(contract *template.Contract) []byte {
	context := "This specification was imported from " + f.layout.Noun + ". " +
		"Its requirements and criteria are copied word for word, each with its original id or name.\n\n" +
		"The intent brief gives the background. " +
		"The original documents, with any design and tasks, are in the run's `" + Folder + "/` folder."
	return document("Specification: "+f.title, contract, slices.Concat(
		[]passage{{"Context", context}, {"Requirements", f.requirementsText()}},
		f.background,
		[]passage{{"Assumptions", paragraphs(f.assumptions...)}, {"Out of scope", paragraphs(f.outOfScope...)}},
	))
}

func (f *feature) requirementsText() string {
	var b strings.Builder
	for i, r := range f.requirements {
		heading := fmt.Sprintf("### R%d — %s", i+1, r.name)
		b.WriteString(paragraphs(heading, r.body, "**Acceptance criteria:**") + "\n\n")
		for j, c := range r.criteria {
			if c.origin != "" {
				c.statement = "(" + c.origin + ") " + c.statement
			}
			fmt.Fprintf(&b, "- AC%d.%d — %s\n", i+1, j+1, strings.TrimSpace(c.statement))
			for _, exhibit := range c.exhibits {
				const indent = "\n      " // a code block inside the item, which nothing it holds can end
				b.WriteString(indent + strings.ReplaceAll(exhibit, "\n", indent) + "\n")
			}
		}
		b.WriteByte('\n')
	}
	return strings.TrimRight(b.String(), "\n")
}

// document writes the sections, then any other that the repository's contract requires.
func document(title string, contract *template.Contract, sections []passage) []byte {
	for _, required := range contract.Required {
		same := func(p passage) bool { return artifact.Key(p.title) == artifact.Key(required) }
		if !slices.ContainsFunc(sections, same) {
			sections = append(sections, passage{title: required})
		}
	}
	out := []byte("# " + strings.Join(strings.Fields(title), " ") + "\n")
	for _, section := range sections {
		out = fmt.Appendf(out, "\n## %s\n\n%s\n", section.title, cmp.Or(section.text, "None stated."))
	}
	return out
}
