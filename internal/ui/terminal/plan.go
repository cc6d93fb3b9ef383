package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/run/view"
)

// plan prints what the work will be held to, and who may change what.
func (s sheet) plan(plan *view.Plan) {
	if len(plan.Choices) > 0 {
		s.heading("Choices")
		var rows [][]cell
		for _, c := range plan.Choices {
			rows = append(rows, []cell{{c.ID, cyan}, {text: withoutMarks(c.Title)}}, []cell{{}, {withoutMarks(c.Choice), dim}})
		}
		s.list("  ", rows)
	}
	s.heading("Tasks")
	for _, task := range plan.Tasks {
		s.task(task, plan.Requirements)
	}
	if len(plan.Criteria) > 0 {
		s.heading("Criteria")
		var rows [][]cell
		for _, c := range plan.Criteria {
			rows = append(rows, criterionRows(c)...)
		}
		s.list("  ", rows)
	}
	s.heading("Commands that approving lets run")
	s.commands(plan.Groups)
	if len(plan.Groups) == 0 {
		s.line(cell{"  None, so only the reviewer will judge the work. Set test in stile.yaml, or give --check.", yellow})
	} else if len(plan.Judged) > 0 {
		s.list("  ", [][]cell{{{"Left to judgment: " + strings.Join(plan.Judged, ", "), dim}}})
	}
}

func (s sheet) task(task view.WorkItem, requirements []view.Requirement) {
	title, facts := task.Title, []string{}
	if title == s.packet.Title {
		title = ""
	}
	for _, r := range requirements {
		if slices.Contains(r.Tasks, task.ID) {
			facts = append(facts, fmt.Sprintf("%s (%s)", r.ID, r.Name))
		}
	}
	if len(facts) > 0 {
		facts = []string{"meets " + strings.Join(facts, ", ")}
	}
	reach := "may change " + strings.Join(task.Surface, ", ")
	if slices.Equal(task.Surface, []string{"."}) {
		reach = "may change the whole repository"
	}
	if len(task.DependsOn) > 0 {
		reach += "; after " + strings.Join(task.DependsOn, ", ")
	}
	s.list("  ", [][]cell{{{task.ID, cyan}, {text: title}}})
	s.prose("    ", task.Scope)
	s.list("    ", [][]cell{{{strings.Join(append(facts, reach), "\n"), dim}}})
}

// criterionRows gives a criterion's statement, and below it what decides it.
func criterionRows(c view.Criterion) [][]cell {
	var facts []string
	if c.Covers != "" {
		facts = append(facts, c.Covers)
	}
	if len(c.Pins) > 0 {
		facts = append(facts, "pins "+strings.Join(c.Pins, ", "))
	}
	if c.Owner != "" {
		facts = append(facts, "owned by "+c.Owner)
	}
	rows := [][]cell{{{c.ID, cyan}, {text: withoutMarks(c.Statement)}}}
	if len(facts) > 0 {
		rows = append(rows, []cell{{}, {strings.Join(facts, "; "), dim}})
	}
	return rows
}

// commands prints each command exactly, and a group once with the word that varies marked.
func (s sheet) commands(groups []view.CommandGroup) {
	const mark, widest = "‹…›", 14
	var rows [][]cell
	for _, g := range groups {
		label, run, remarks := strings.Join(g.Variants[0].For, ", "), g.Before, []string{}
		if len(g.Variants) > 1 {
			var variants []string
			for _, v := range g.Variants {
				variants = append(variants, strings.Join(v.For, ",")+"‹"+v.Word+"›")
			}
			label, run, remarks = fmt.Sprint(len(g.Variants), " like"), g.Before+mark+g.After, []string{strings.Join(variants, " ")}
		} else if len(label) > widest {
			label, remarks = fmt.Sprint(len(g.Variants[0].For), " criteria"), []string{"for " + label}
		}
		if len(g.Pins) > 0 {
			remarks = append(remarks, "pins "+strings.Join(g.Pins, ", "))
		}
		for line := range strings.Lines(run) {
			rows, label = append(rows, []cell{{label, cyan}, {text: line}}), ""
		}
		for _, remark := range remarks {
			for _, line := range s.wrapped(remark, widest+4) {
				rows = append(rows, []cell{{}, {line, dim}})
			}
		}
	}
	s.table("  ", rows)
}
