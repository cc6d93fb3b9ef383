package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/words"
)

// change prints the criteria, the reviews and the files of a change.
func (s sheet) change(change *view.Change) {
	s.criteria(change)
	s.reviews(change)
	s.files(change.Files)
	// A difference that is above is the one to read.
	if change.Patch != "" && (s.packet.Difference == "" || s.unfolded) {
		fmt.Fprintln(s.W)
		s.Patch(change.Patch)
	}
}

// criteria prints the weak ones in full, and folds the others if they are many.
func (s sheet) criteria(change *view.Change) {
	const few = 4
	s.heading("Criteria")
	shown, folded := change.Weak, change.Sound
	if s.unfolded || len(folded) <= few {
		shown, folded = slices.Concat(shown, folded), nil
	}
	var rows [][]cell
	for _, c := range shown {
		rows = append(rows, []cell{{string(c.Standing), wordStyle(c.Standing)}, {c.ID, cyan}, {text: withoutMarks(c.Statement)}})
		for _, detail := range proof(c, change.Outdated) {
			rows = append(rows, []cell{{}, {}, detail})
		}
	}
	for _, probe := range change.Probes {
		rows = append(rows, []cell{{text: "probe"}, {probe.ID, cyan}, {probe.Run + ": " + probe.Summary(), dim}})
	}
	s.list("  ", rows)
	var passed []string
	for _, c := range folded {
		passed = append(passed, c.ID)
	}
	if len(passed) > 0 {
		s.list("  ", [][]cell{{{string(view.Passed), green}, {strings.Join(passed, ", "), cyan}}})
	}
	if change.Tested != "" {
		s.line(cell{"  " + change.Tested, green})
	}
	if len(folded) > 0 {
		s.fold("their statements and checks", string(s.packet.Gate)+" --all")
	}
}

func (s sheet) reviews(change *view.Change) {
	s.heading("Review")
	var rows [][]cell
	for _, review := range change.Reviews {
		var verdicts []string
		var findings [][]cell
		resolved := 0
		for _, round := range review.Rounds {
			verdicts = append(verdicts, string(round.Verdict))
			for _, f := range round.Findings {
				text := fmt.Sprintf("%s %s: %s", f.ID, f.Severity, f.Title)
				if f.Open {
					findings = append(findings, []cell{{}, {text, yellow}})
					continue
				}
				// A person should see what was changed on a reviewer's word.
				findings = append(findings, []cell{{}, {text + " (resolved)", dim}})
				resolved++
			}
		}
		summary := strings.Join(verdicts, " → ")
		if resolved > 0 {
			summary += fmt.Sprintf(" (%s resolved)", words.Count(resolved, "finding"))
		}
		rows = append(append(rows, []cell{{review.Task, cyan}, verdict(summary, len(review.Unseen) > 0)}), findings...)
		if len(review.Sections) > 0 && !s.unfolded {
			var names []string
			for _, section := range review.Sections {
				names = append(names, "▸ "+section.Name)
			}
			rows = append(rows, []cell{{}, {fmt.Sprintf("%s (%s)", strings.Join(names, " "), review.File), dim}})
		}
	}
	if change.Verdict != "" {
		rows = append(rows, []cell{{"verifier", cyan}, verdict(string(change.Verdict), change.Outdated)})
	}
	s.list("  ", rows)
	for _, review := range change.Reviews {
		for _, section := range review.Sections {
			if s.unfolded {
				s.section(view.Section{Name: section.Name + " of " + review.Task, Body: section.Body})
			}
		}
	}
}

func verdict(text string, outdated bool) cell {
	if outdated {
		return cell{text + ", on older code", yellow}
	}
	return cell{text: text}
}

// files lists a change's files. Of very many, it folds those that need no remark.
func (s sheet) files(files []view.FileChange) {
	const many = 25
	var rows [][]cell
	added, deleted := 0, 0
	for _, f := range files {
		added, deleted = added+f.Added, deleted+f.Deleted
		size, remark := cell{fmt.Sprintf("+%d -%d", f.Added, f.Deleted), dim}, cell{}
		switch {
		case f.Link != "":
			size = cell{"link → " + f.Link, yellow}
		case f.Binary:
			size.text = "binary"
		}
		switch {
		case f.Pinned:
			remark = cell{"pinned by the plan", dim}
		case f.Task == "":
			remark = cell{"in no task's surface", yellow}
		}
		if len(rows) < many || s.unfolded || size.style == yellow || remark.style == yellow {
			rows = append(rows, []cell{{text: f.Path}, size, remark})
		}
	}
	s.heading(fmt.Sprintf("%s changed, +%d -%d, against %s", words.Count(len(files), "file"), added, deleted, cmp.Or(s.packet.Change.Base, "its base")))
	s.table("  ", rows)
	if len(rows) < len(files) {
		s.fold(fmt.Sprint(len(files)-len(rows), " more"), string(s.packet.Gate)+" --all")
	}
	if len(files) > 0 && (s.packet.Change.Patch == "" || s.packet.Difference != "" && !s.unfolded) {
		s.fold("the whole diff", "--diff")
	}
}

// proof returns the lines that back a criterion's standing.
func proof(c view.Proof, outdated bool) []cell {
	var lines []cell
	for _, result := range c.Results {
		line := cell{result.Run + ": " + result.Summary(), dim}
		switch {
		case result.Excuse() != "":
			line = cell{line.text + ", " + result.Excuse(), yellow}
		case c.Flaky && !result.Flaky:
			line = cell{line.text + ", but has been flaky", yellow}
		case c.Flaky:
			line.style = yellow
		case c.PassedBefore:
			line = cell{line.text + ", as it did before any work", yellow}
		}
		line.text += "; " + result.Basis()
		lines = append(lines, line)
		if result.Blocks() && strings.TrimSpace(result.Output) != "" {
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
		lines = append(lines, verdict("verifier: "+string(c.Verified), outdated))
	}
	return lines
}

// wordStyle colours a criterion's standing, or the word on a request. Only what
// is known to be good is green.
func wordStyle[Word view.Standing | snapshot.Word](word Word) style {
	switch word {
	case Word(view.Passed), Word(view.Judged), Word(snapshot.Resolved):
		return green
	case Word(view.Failed), Word(snapshot.Open):
		return red
	case Word(snapshot.Withdrawn):
		return dim
	}
	return yellow
}
