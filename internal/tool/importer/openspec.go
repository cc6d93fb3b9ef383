package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// readOpenSpec makes the brief of the proposal, and a requirement of each one that
// a delta adds, modifies, removes or renames.
func readOpenSpec(f *feature) error {
	s, err := f.open("proposal.md")
	if err != nil {
		return err
	}
	f.title = cmp.Or(s.title(), f.title)
	f.takeCommon(s)
	f.motivation = s.takeNamed(f.motivation, "why")
	f.problem = s.takeNamed(f.problem, "what changes", "capabilities")
	f.constraints = s.takeNamed(f.constraints, "impact")

	scenarios := 0
	var purposes []string
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		capability, inSpecs := strings.CutPrefix(path.Dir(name), "specs/")
		if !inSpecs || path.Base(name) != "spec.md" {
			continue
		}
		s, err := f.open(name)
		if err != nil {
			return err
		}
		d := delta{f, s, strings.Join(strings.Fields(capability), " ")}
		if purpose := paragraphs(s.takeNamed(nil, "purpose")...); purpose != "" {
			purposes = append(purposes, "**"+d.capability+"**", purpose)
		}
		scenarios += d.read()
	}
	if len(purposes) > 0 {
		f.background = append(f.background, passage{"Purpose", paragraphs(purposes...)})
	}
	f.count(len(f.requirements), "requirement", "requirements")
	f.count(scenarios, "scenario", "scenarios")
	return nil
}

// delta is the changes to one capability.
type delta struct {
	f          *feature
	s          *source
	capability string
}

func (d delta) read() (scenarios int) {
	operation := "added" // a new capability is sometimes written as a whole spec
	for sec := range d.s.root.all() {
		name, isRequirement := requirementName(sec.title)
		switch word, rest, _ := strings.Cut(sec.key, " "); {
		case d.s.taken[sec.heading]:
		case rest == "requirements" && slices.Contains([]string{"added", "modified", "removed", "renamed"}, word):
			operation = word
			d.readBullets(sec, operation)
		case isRequirement && operation == "removed":
			d.addRemoval(name, d.s.takeSection(sec))
		case isRequirement:
			var criteria []criterion
			for _, scenario := range sec.children {
				criteria = append(criteria, d.takeScenario(scenario))
			}
			scenarios += len(criteria)
			d.f.add(d.s, sec, d.name(name, operation), criteria)
		}
	}
	return scenarios
}

func (d delta) takeScenario(scenario *section) criterion {
	var blocks []*markdown.Block
	for sec := range scenario.all() {
		if sec != scenario {
			blocks = append(blocks, sec.heading)
		}
		blocks = slices.AppendSeq(blocks, d.s.untaken(sec))
	}
	d.s.taken[scenario.heading] = true
	c := d.s.takeStatement(blocks...)
	c.origin = scenario.title
	return c
}

// readBullets reads the short forms: a bullet that holds a removed requirement's
// heading, and a FROM bullet with its TO.
func (d delta) readBullets(sec *section, operation string) {
	var from *markdown.Block
	for item := range d.s.untaken(sec) {
		if item.Kind != markdown.Item || len(item.Children) == 0 {
			continue
		}
		text := d.s.Plain(item.Children[0].Lines)
		label, target, _ := strings.Cut(text, ":")
		if name, ok := requirementName(text); ok && operation == "removed" {
			d.s.taken[item] = len(item.Children) == 1 // else more is said below it, which is reported
			d.addRemoval(name, "")
		} else if operation == "renamed" && strings.EqualFold(label, "from") {
			from = item
		} else if name, ok := requirementName(target); ok && from != nil && strings.EqualFold(label, "to") {
			c := d.s.takeStatement(from, item)
			c.statement = "The requirement is renamed. " + c.statement
			d.f.requirements = append(d.f.requirements, requirement{name: d.name(name, operation), criteria: []criterion{c}})
			from = nil
		}
	}
}

// addRemoval adds a removed requirement. It has no scenario, so its criterion is Stile's.
func (d delta) addRemoval(name, body string) {
	statement := fmt.Sprintf("The behaviour that %s required as “%s” is removed.", d.capability, name)
	d.f.requirements = append(d.f.requirements, requirement{d.name(name, "removed"), body, []criterion{{statement: statement}}})
}

// name is a requirement's name with what else OpenSpec knows it by.
func (d delta) name(name, operation string) string {
	return fmt.Sprintf("%s (%s, %s)", name, d.capability, operation)
}

func requirementName(heading string) (string, bool) {
	label, name, _ := strings.Cut(strings.TrimLeft(heading, "# "), ":")
	name = strings.TrimSpace(name)
	return name, name != "" && strings.EqualFold(strings.TrimSpace(label), "requirement")
}
