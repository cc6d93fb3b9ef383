package testagent

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
)

// Task is one task of a scripted plan. The nth task meets requirement Rn,
// whose one criterion is ACn.1.
type Task struct {
	ID        string
	Surface   []string // the default is [Task.File]
	DependsOn []string
}

// ParseTasks reads "ID[:SURFACE,...[:DEPENDENCY,...]]", separated by spaces.
func ParseTasks(text string) []Task {
	list := func(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == ',' }) }
	var tasks []Task
	for field := range strings.FieldsSeq(cmp.Or(text, "01-a")) {
		parts := strings.Split(field+"::", ":")
		task := Task{ID: parts[0], Surface: list(parts[1]), DependsOn: list(parts[2])}
		if len(task.Surface) == 0 {
			task.Surface = []string{task.File()}
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// File is the file that the task's builder writes: "a.txt" for task 01-a, put in
// the surface's first entry if that is a folder, or that entry if it is a file.
func (t Task) File() string {
	name := strings.TrimLeft(t.ID, "0123456789-") + ".txt"
	switch {
	case len(t.Surface) == 0 || t.Surface[0] == "." || strings.Contains(t.Surface[0], "*"):
		return name
	case strings.HasSuffix(t.Surface[0], "/"):
		return t.Surface[0] + name
	}
	return t.Surface[0]
}

// Spec returns a specification for the tasks.
func Spec(tasks []Task) string {
	var b strings.Builder
	b.WriteString("# Specification: Test change\n\n## Context\n\nSome files are missing.\n\n## Requirements\n")
	for i, task := range tasks {
		fmt.Fprintf(&b, "\n### R%d — Part %[1]d\n\n- AC%[1]d.1 — The file `%s` is not empty.\n", i+1, task.File())
	}
	return b.String() + "\n## Assumptions\n\nNone.\n\n## Out of scope\n\n- Other files.\n"
}

// Plan returns the architect's files for the tasks, by path within the run's folder.
func Plan(tasks []Task) map[string]string {
	files := map[string]string{"plan.md": "# Technical Plan: Test change\n\n## Approach\n\nEach task writes one file.\n\n" +
		"## Interface contracts\n\nNone.\n\n## Decisions (ADRs)\n\n### ADR-1: Use plain text\n\n- **Choice:** Plain text.\n" +
		"- **Rejected:** A database is too much.\n- **Consequences:** Files are easy to read.\n\n" +
		"## Requirement → task mapping\n\n| Requirement | Task(s) |\n|---|---|\n"}
	for i, task := range tasks {
		files["plan.md"] += fmt.Sprintf("| R%d | %s |\n", i+1, task.ID)
		files["acceptance.yaml"] += fmt.Sprintf("AC%d.1:\n  kind: enumerable\n  cases: [basic, other]\n  run: test -s %s\n", i+1, task.File())
		files["tasks/"+task.ID+".yaml"] = fmt.Sprintf("id: %s\ntitle: Write part %d\nrequirements: [R%[2]d]\nscope: Write the file.\n"+
			"file_contact_surface: [\"%s\"]\nacceptance_tests: [AC%[2]d.1]\ndepends_on: [%[4]s]\nstatus: pending\nnotes: \"\"\n",
			task.ID, i+1, strings.Join(task.Surface, `", "`), strings.Join(task.DependsOn, ", "))
	}
	files["plan.md"] += "\n## Risks\n\n- None worth naming.\n"
	return files
}

// Finding is a blocking finding of a scripted review.
type Finding struct{ Criterion, Case, Check, Where string }

// Review appends a round to a task's report, which is "" before the first. The
// open findings are called resolved, unless they are to stand.
func Review(report, task string, verdict artifact.Verdict, stand bool, findings ...Finding) string {
	earlier := artifact.ParseReview([]byte(report))
	round, number := 1, 0
	var b strings.Builder
	b.WriteString(report)
	if report == "" {
		fmt.Fprintf(&b, "# Review Report: %s\n", task)
	} else {
		round = len(earlier.Rounds) + 1
		fmt.Fprintf(&b, "\n# Round %d\n", round)
	}
	fmt.Fprintf(&b, "\n**Verdict:** %s\n**Round:** %d of 3\n**Diff reviewed:** the task's diff\n", verdict, round)
	for _, r := range earlier.Rounds {
		number += len(r.Findings)
	}
	switch open := earlier.Open(); {
	case report == "":
		b.WriteString("\n## Findings\n")
		if len(findings) == 0 {
			b.WriteString("\nNone.\n")
		}
	case len(open) > 0:
		b.WriteString("\n## Verify round\n\n")
		for _, f := range open {
			fmt.Fprintf(&b, "- **%s — %s** — The code was read again.\n", f.ID, map[bool]string{true: "stands", false: "resolved"}[stand])
		}
	}
	for i, f := range findings {
		fmt.Fprintf(&b, "\n### F%d — blocking — Fault number %[1]d\n\n- **Where:** `%s`\n- **Failure scenario:** Input %[1]d gives a wrong result.\n"+
			"- **Requirement:** none\n- **Criterion:** %[3]s\n", number+i+1, f.Where, f.Criterion)
		if f.Case != "" {
			fmt.Fprintf(&b, "- **Case:** %s\n", f.Case)
		}
		if f.Check != "" {
			fmt.Fprintf(&b, "- **Check:** `%s`\n", f.Check)
		}
	}
	if report == "" {
		b.WriteString("\n## Coverage\n\nThe whole diff was read.\n\n| Requirement | Where | Mechanism checked | Status |\n|---|---|---|---|\n" +
			"| the change | the diff | read line by line | ✓ |\n\n## Boundary check\n\nThe diff stays in its surface.\n")
	}
	if verdict == artifact.Escalate {
		b.WriteString("\n## Escalation\n\n**Diff verdict:** approve\n**Traces to:** the plan\n\nThe plan leaves a question open.\n")
	}
	return b.String()
}

// Verification returns a report on every criterion of a spec. All are verified,
// or all failed if that is the verdict.
func Verification(spec string, verdict artifact.Verdict) string {
	row := map[bool]artifact.Result{true: artifact.Failed, false: artifact.Verified}[verdict == artifact.Fail]
	var rows, evidence strings.Builder
	for i, c := range artifact.ParseSpec([]byte(spec)).Criteria {
		fmt.Fprintf(&rows, "| %s | %s | see E%d |\n", c.ID, row, i+1)
		fmt.Fprintf(&evidence, "\n### E%d — %s\n\n```console\n$ true\n```\n", i+1, c.ID)
	}
	report := fmt.Sprintf("# Verification Report: test\n\n**Verdict:** %s\n**Change verified:** the branch\n**Environment:** a test\n\n"+
		"## Results\n\n| Criterion | Verdict | Evidence |\n|---|---|---|\n%s%s\n## Beyond the happy path\n\nNothing else was tried.\n\n## Gaps\n\nNone.\n",
		verdict, &rows, &evidence)
	if verdict == artifact.Escalate {
		report += "\n## Escalation\n\n**Traces to:** the spec\n**Criteria affected:** AC1.1\n\nThe spec leaves a question open.\n"
	}
	return report
}

// ReleasePlan is a well-formed release plan.
const ReleasePlan = "# Release Plan: test\n\n**Change released:** The test change.\n**Environment:** A test.\n\n## CI health\n\nAll checks pass.\n\n" +
	"## Release steps\n\n1. Merge the branch.\n\n## Rollback plan\n\nRevert the merge.\n\n**Rollback trigger:** Any failure.\n" +
	"**Rollback exercised:** no — nothing is live.\n\n## Verification after release\n\nRun the checks again.\n\n## Blast radius\n\nOnly this test.\n"
