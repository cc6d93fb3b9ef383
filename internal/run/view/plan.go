package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
)

// Plan is the heart of the packet that starts the building.
type Plan struct {
	Tasks        []WorkItem    `json:"tasks"`
	Requirements []Requirement `json:"requirements"`
	// Choices are the plan's decisions, each as last amended.
	Choices []Choice `json:"choices"`
	// Criteria are those that a spec or acceptance.yaml puts into words.
	Criteria []Criterion `json:"criteria"`
	// Commands are all that will run, but for the judges' probes. Groups has the
	// same commands, with those that are alike put together.
	Commands []Command      `json:"commands"`
	Groups   []CommandGroup `json:"-"`
	// Judged lists the criteria that no command decides.
	Judged []string `json:"judged"`
}

// WorkItem is a task as it is planned.
type WorkItem struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Scope     string   `json:"scope,omitempty"`
	Surface   []string `json:"surface"`
	DependsOn []string `json:"depends_on"`
}

// Requirement is a requirement and the tasks that the plan gives it to.
type Requirement struct {
	ID    string   `json:"id"`
	Name  string   `json:"name"`
	Tasks []string `json:"tasks"`
}

// Choice is a decision of the plan, and what it says will be done.
type Choice struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Choice string `json:"choice"`
}

// Criterion is what the work will be held to.
type Criterion struct {
	ID        string   `json:"id"`
	Statement string   `json:"statement"`
	Kind      aac.Kind `json:"kind"`
	// Covers says in a phrase which cases count, as in "cases: empty, one".
	Covers string   `json:"covers,omitempty"`
	Pins   []string `json:"pins,omitempty"`
	Owner  string   `json:"owner,omitempty"` // who decides on an extension, if the plan says
}

// Command is a command that approving the plan seals.
type Command struct {
	For  string   `json:"for"` // a criterion, or "setup"
	Run  string   `json:"run"`
	Pins []string `json:"pins,omitempty"`
}

// setup is what the command that prepares a workspace is for.
const setup = "setup"

// CommandGroup is commands that differ in one word at most. Each is Before, a
// variant's Word, and After. A group of one has its whole command in Before.
type CommandGroup struct {
	Before, After string
	Variants      []Variant
	Pins          []string
}

// Variant is one command of a group, and the criteria that it decides.
type Variant struct {
	For  []string
	Word string
}

// criteria returns those of the whole run's contract, if it can be compiled.
func criteria(s *snapshot.Snapshot) []aac.Criterion {
	if whole := s.Units[acceptance.RunUnit]; whole != nil && whole.Contract != nil {
		return whole.Contract.Criteria
	}
	return nil
}

func workItems(s *snapshot.Snapshot) []WorkItem {
	list := []WorkItem{}
	for _, item := range s.Docs.Items {
		list = append(list, WorkItem{item.ID, item.Title, strings.TrimSpace(item.Scope), append([]string{}, item.Surface...), append([]string{}, item.DependsOn...)})
	}
	return list
}

func plan(s *snapshot.Snapshot, standing snapshot.Commands) *Plan {
	p := &Plan{Tasks: workItems(s), Requirements: requirements(s), Choices: choices(s), Criteria: []Criterion{}, Commands: []Command{}, Judged: []string{}}
	if standing.Setup != "" {
		p.Commands = append(p.Commands, Command{For: setup, Run: standing.Setup})
	}
	for _, c := range criteria(s) {
		if c.ID == acceptance.Regression {
			continue
		}
		if worded(s, c.ID) {
			p.Criteria = append(p.Criteria, describe(s, c))
		}
		before := len(p.Commands)
		for _, check := range c.Checks {
			if check.Run != "" {
				p.Commands = append(p.Commands, Command{For: c.ID, Run: check.Run, Pins: s.Sources.File.PinnedBy(c.ID)})
			}
		}
		if len(p.Commands) == before {
			p.Judged = append(p.Judged, c.ID)
		}
	}
	if standing.Test != "" {
		p.Commands = append(p.Commands, Command{For: acceptance.Regression, Run: standing.Test})
	}
	p.Groups = group(p.Commands)
	return p
}

func requirements(s *snapshot.Snapshot) []Requirement {
	list := []Requirement{}
	if s.Docs.Spec == nil || s.Docs.Plan == nil {
		return list
	}
	for _, r := range s.Docs.Spec.Requirements {
		mapped := Requirement{r.ID, r.Name, []string{}}
		for _, row := range s.Docs.Plan.Mapping {
			if slices.Contains(row.Requirements, r.ID) {
				mapped.Tasks = append(mapped.Tasks, row.Tasks...)
			}
		}
		list = append(list, mapped)
	}
	return list
}

func choices(s *snapshot.Snapshot) []Choice {
	list := []Choice{}
	if s.Docs.Plan == nil {
		return list
	}
	for _, adr := range s.Docs.Plan.ADRs {
		list = slices.DeleteFunc(list, func(c Choice) bool { return c.ID == adr.ID })
		list = append(list, Choice{adr.ID, adr.Title, cmp.Or(adr.Choice, adr.Body)})
	}
	return list
}

// worded reports whether a criterion says more than its command does. The
// others are those that "--check" makes, and the standing criteria, unless the
// spec exempts some defects: G0 folds that list.
func worded(s *snapshot.Snapshot, id string) bool {
	if spec := s.Docs.Spec; spec != nil && (spec.Criterion(id) != nil || id == acceptance.Defect && !artifact.SaysNothing(spec.Body("Out of scope"))) {
		return true
	}
	return s.Sources.File != nil && slices.ContainsFunc(s.Sources.File.Entries, func(e acceptance.Entry) bool {
		return e.ID == id && (e.Statement != "" || e.Owner != "" || len(e.Cases) != 1)
	})
}

func describe(s *snapshot.Snapshot, c aac.Criterion) Criterion {
	described := Criterion{ID: c.ID, Statement: statement(s, c), Kind: c.Kind, Pins: s.Sources.File.PinnedBy(c.ID), Owner: c.Owner}
	switch {
	case c.Cases != nil:
		described.Covers = "cases: " + strings.Join(c.Cases.IDs, ", ")
	case c.Domain != nil:
		described.Covers = "each row of " + c.Domain.Artifact + ": " + c.Domain.Row
	case c.Construction != nil:
		described.Covers = "the list in " + c.Construction.List.Artifact + ": " + c.Construction.Invariant
	}
	return described
}

// group puts together the commands that are equal, and those of which four or
// more differ in the same one word. Every command can be read back whole.
func group(commands []Command) []CommandGroup {
	const fewest = 4
	type frame struct{ before, after string }
	frames := func(c Command) (all []frame) {
		// The standing commands keep their own lines.
		run := c.Run
		if strings.Contains(run, "\n") || c.For == setup || c.For == acceptance.Regression {
			return nil
		}
		// The program's name is never the word that varies.
		for start := strings.IndexByte(run, ' ') + 1; start > 0 && start < len(run); {
			word, _, _ := strings.Cut(run[start:], " ")
			all = append(all, frame{run[:start], run[start+len(word):]})
			start += len(word) + 1
		}
		return all
	}
	fitting, seen := map[frame]int{}, map[string]bool{}
	for _, c := range commands {
		if !seen[c.Run] {
			for _, f := range frames(c) {
				fitting[f]++
			}
		}
		seen[c.Run] = true
	}
	var groups []CommandGroup
	for _, c := range commands {
		best, most := frame{before: c.Run}, fewest-1
		for _, f := range frames(c) {
			if fitting[f] > most {
				best, most = f, fitting[f]
			}
		}
		at := slices.IndexFunc(groups, func(g CommandGroup) bool { return best == frame{g.Before, g.After} })
		if at < 0 {
			at, groups = len(groups), append(groups, CommandGroup{Before: best.before, After: best.after})
		}
		groups[at].add(c)
	}
	for i := range groups {
		if g := &groups[i]; len(g.Variants) == 1 {
			g.Before, g.Variants[0].Word, g.After = g.Before+g.Variants[0].Word+g.After, "", ""
		}
	}
	return groups
}

func (g *CommandGroup) add(c Command) {
	word := c.Run[len(g.Before) : len(c.Run)-len(g.After)]
	at := slices.IndexFunc(g.Variants, func(v Variant) bool { return v.Word == word })
	if at < 0 {
		at, g.Variants = len(g.Variants), append(g.Variants, Variant{Word: word})
	}
	g.Variants[at].For = append(g.Variants[at].For, c.For)
	for _, pin := range c.Pins {
		if !slices.Contains(g.Pins, pin) {
			g.Pins = append(g.Pins, pin)
		}
	}
}
