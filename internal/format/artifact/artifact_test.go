package artifact_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/stile/stile/internal/format/artifact"
)

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func TestKindOf(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]artifact.Kind{
		"spec.md": artifact.KindSpec, "review-03-round2.md": artifact.KindReview, "tasks/a/01-b.yaml": artifact.KindWorkItem,
		"review-report.md": "", "design/spec.md": "", "tasks/01-a.yml": "", "review-1/notes.md": "",
	} {
		expect(t, path, artifact.KindOf(path), want)
	}
}

func TestSpec(t *testing.T) {
	t.Parallel()
	text := "# Specification: Slugs\n\n## Requirements\n\n### R1\u00a0- Joining\nOne word.\n**Acceptance criteria:**\n" +
		"- [x] **AC1.1**\u00a0– It gives\n  `a  b`:\n  - first\n  Check: run it.\n  - AC2.1 — Nested.\n\n```\n### R9 — Fenced\n```\n\n## Out of scope\n\nOld links.\n"
	spec := artifact.ParseSpec([]byte(text))
	expect(t, "Title", spec.Title, "Slugs")
	expect(t, "Body", spec.Body("out-of-scope"), "Old links.")
	expect(t, "Requirements", fmt.Sprint(spec.Requirements), "[{R1 Joining One word. 41}]")
	expect(t, "Criteria", len(spec.Criteria), 2)
	first := spec.Criterion("AC1.1")
	expect(t, "Statement", first.Statement, "It gives `a  b`: - first Check: run it.")
	expect(t, "Span", text[first.Span.Start:first.Span.End], "It gives\n  `a  b`:\n  - first\n  Check: run it.")
	expect(t, "Requirement", spec.Criterion("AC2.1").Requirement, "R2")
}

func TestPlan(t *testing.T) {
	t.Parallel()
	plan := artifact.ParsePlan([]byte("## Decisions\n### ADR-1: Old\n### ADR-1 (amended): New\n- **Choice:** `x`\n  and y\n" +
		"### Requirement-to-task mapping\n| R | T |\n|-|-|\n| R1–R3, R7 | `01-a` + 02-b (the rest; later) and 03-c |\n## Risks\n| R | T |\n|-|-|\n| R8 | x |\n"))
	expect(t, "definition", artifact.Definitions(nil, plan)["ADR-1"], "New")
	expect(t, "Choice", plan.ADRs[1].Choice, "`x` and y")
	expect(t, "Mapping", len(plan.Mapping), 1)
	expect(t, "row", fmt.Sprint(plan.Mapping[0].Requirements, plan.Mapping[0].Tasks), "[R1 R2 R3 R7] [01-a 02-b 03-c]")
}

func TestReview(t *testing.T) {
	t.Parallel()
	review := artifact.ParseReview([]byte("# Review Report: `01-a` — Round 1\n**Verdict:** request-changes\n**Round:** 1 of 3\n## Findings\n" +
		"### F1 - blocking - Zero - and one - divide\n- **Where:** `a.go:3`\n- **Criterion:** AC1.1 (sizes)\n- **Check:** ls *a* *b*\n" +
		"### F2 — non-blocking — Naming\n- **Criterion:** None.\n- **Check:**\n  ```sh\n  cd x\n  make\n  ```\n" +
		"# Round 2\n**Verdict:** approve | request-changes | escalate\n## Verify round\n- **F1 — resolved** — Guarded.\n- **F2 — fixed** — Renamed.\n"))
	expect(t, "Task", review.Task, "01-a")
	expect(t, "first verdict", review.Rounds[0].Verdict, artifact.RequestChanges)
	expect(t, "the unfilled verdict", review.Verdict(), "")
	first, second := review.Rounds[0].Findings[0], review.Rounds[0].Findings[1]
	expect(t, "F1", first, artifact.Finding{
		ID: "F1", Severity: artifact.Blocking, Title: "Zero - and one - divide", Where: "a.go:3", Criterion: "AC1.1", Check: "ls *a* *b*", At: first.At,
	})
	expect(t, "F2", second, artifact.Finding{ID: "F2", Title: "Naming", Criterion: "none", Check: "cd x\nmake", At: second.At})
	expect(t, "Reason", review.Rounds[1].Dispositions[0].Reason, "Guarded.")
	if open := review.Open(); len(open) != 1 || open[0].ID != "F2" {
		t.Errorf("Open = %+v, want F2 alone", open)
	}
}

func TestAReverificationIsInForce(t *testing.T) {
	t.Parallel()
	const header = "\n| Criterion | Verdict | Evidence |\n|-|-|-|\n"
	v := artifact.ParseVerification([]byte("**Verdict:** fail\n## Results" + header + "| AC1.1 | failed | E1 |\n| AC1.2 | verified | E1 |\n" +
		"### E1 — AC1.1 / AC1.2\nout\n# Again\n**Verdict:** pass\n" + header + "| AC1.1 | verified | E2 |\n\n```\n**Verdict:** fail\n```\n"))
	expect(t, "Verdict", v.Verdict, artifact.Pass)
	expect(t, "Rows", len(v.Rows), 2)
	expect(t, "Result", v.Row("AC1.1").Result, artifact.Verified)
	expect(t, "Evidence", fmt.Sprint(v.Evidence[0].Criteria, v.Evidence[0].Body), "[AC1.1 AC1.2]out")
}

func TestRelease(t *testing.T) {
	t.Parallel()
	r := artifact.ParseRelease([]byte("**Change released:** the\n`fix`\n**Environment:**\n- prod\n## Release steps\n1. Tag\n   1. sub\n2) Drop it (Irreversible)\n"))
	expect(t, "Change", r.Change.Value, "the fix")
	expect(t, "Environment", r.Environment.Value, "prod")
	expect(t, "Steps", fmt.Sprint(r.Steps), "[{Tag 1. sub false} {Drop it (Irreversible) true}]")
}

func TestWorkItem(t *testing.T) {
	t.Parallel()
	canonical := func(text string) string { return string(artifact.ParseWorkItem([]byte(text)).Canonical()) }
	const text = "id: 01-a\nscope: |\n  Do it.\nacceptance_tests: [AC1.1, exit code: 2]\ndepends_on: 00-z\nstatus: pending\nnotes: ''\n"
	item := artifact.ParseWorkItem([]byte(text))
	expect(t, "lists", fmt.Sprintf("%q %q", item.AcceptanceTests, item.DependsOn), `["AC1.1" "exit code: 2"] ["00-z"]`)
	expect(t, "another layout", canonical("# c\r\ndepends_on: '00-z'\r\nid: \"01-a\"\r\nscope: Do it.\r\nacceptance_tests:\r\n- AC1.1\r\n- exit code: 2\r\nstatus: done\r\nnotes: x"), canonical(text))
	if canonical(text+"extra: 1\n") == canonical(text) {
		t.Error("a further key leaves the canonical form unchanged")
	}
}

func TestCitationsAgreeWithIDPattern(t *testing.T) {
	t.Parallel()
	pattern := regexp.MustCompile(artifact.IDPattern)
	piece := rapid.SampledFrom([]string{"R", "AC", "ADR", "-", ".", "1", "23", " ", "x", "_", "é"})
	for seed := range 2000 {
		text := ""
		for _, p := range rapid.SliceOfN(piece, 4, 20).Example(seed) {
			text += p
		}
		var got []string
		for _, id := range artifact.Citations(text) {
			got = append(got, id)
		}
		if want := pattern.FindAllString(text, -1); !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", text, got, want)
		}
	}
}
