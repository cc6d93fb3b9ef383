package terminal

import (
	"fmt"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/view"
)

// change prints the heart of G2's packet: criteria, review and files.
func (p Printer) change(slug string, change *view.Change) {
	p.heading("Criteria")
	var rows [][]cell
	for _, c := range change.Criteria {
		rows = append(rows, []cell{{string(c.Standing), standingStyle(c.Standing)}, {c.ID, cyan}, {text: clip(c.Statement, p.width()-28)}})
		for _, detail := range proof(c) {
			rows = append(rows, []cell{{}, {}, detail})
		}
	}
	for _, probe := range change.Probes {
		rows = append(rows, []cell{{text: "probe"}, {probe.ID, cyan}, {probe.Run + ": " + probe.Summary(), dim}})
	}
	p.table("  ", rows)
	p.heading("Review")
	rows = nil
	for _, review := range change.Reviews {
		var verdicts []string
		var open [][]cell
		resolved := 0
		for _, round := range review.Rounds {
			verdicts = append(verdicts, string(round.Verdict))
			for _, f := range round.Findings {
				if !f.Open {
					resolved++
					continue
				}
				open = append(open, []cell{{}, {clip(fmt.Sprintf("%s %s: %s", f.ID, f.Severity, f.Title), p.width()-30), yellow}})
			}
		}
		summary := strings.Join(verdicts, " → ")
		if resolved > 0 {
			summary += fmt.Sprintf(" (%s resolved)", count(resolved, "finding"))
		}
		rows = append(append(rows, []cell{{review.Task, cyan}, {text: summary}}), open...)
	}
	if change.Verdict != "" {
		rows = append(rows, []cell{{"verifier", cyan}, {text: string(change.Verdict)}})
	}
	p.table("  ", rows)
	p.heading(fmt.Sprintf("%s changed", count(len(change.Files), "file")))
	rows = nil
	for _, f := range change.Files[:min(len(change.Files), listedFiles)] {
		size, whose := fmt.Sprintf("+%d -%d", f.Added, f.Deleted), cell{}
		switch {
		case f.Pinned:
			whose = cell{"pinned by the plan", dim}
		case f.Task == "":
			whose = cell{"in no task's surface", yellow}
		}
		if f.Binary {
			size = "binary"
		}
		rows = append(rows, []cell{{text: f.Path}, {size, dim}, whose})
	}
	if p.table("  ", rows); len(change.Files) > listedFiles {
		p.line(cell{fmt.Sprintf("  … %d more: stile show %s --diff", len(change.Files)-listedFiles, slug), dim})
	}
}

// proof returns the lines that back a criterion's standing.
func proof(c view.Proof) []cell {
	var lines []cell
	for _, result := range c.Results {
		line := cell{result.Run + ": " + result.Summary(), dim}
		switch {
		case result.Advisory && result.Status != acceptance.Passed:
			line = cell{line.text + ", and was already red on the base", yellow}
		case c.Flaky && !result.Flaky:
			line = cell{line.text + ", but has been flaky", yellow}
		case c.Flaky:
			line.style = yellow
		case c.PassedBefore:
			line = cell{line.text + ", as it did before any work", yellow}
		}
		if lines = append(lines, line); result.Blocks() && strings.TrimSpace(result.Output) != "" {
			output := strings.Split(strings.TrimSpace(result.Output), "\n")
			for _, text := range output[max(len(output)-5, 0):] {
				lines = append(lines, cell{text: "│ " + text})
			}
		}
		if result.Evidence != "" {
			lines = append(lines, cell{result.Evidence, dim})
		}
	}
	if c.Verified != "" && (c.Verified != artifact.Verified || len(c.Results) == 0) {
		lines = append(lines, cell{"verifier: " + string(c.Verified), dim})
	}
	return lines
}

func standingStyle(s view.Standing) style {
	switch s {
	case view.Failed:
		return red
	case view.Unproven, view.Excused:
		return yellow
	}
	return green
}
