package acceptance_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/acceptance"
)

func TestDeclaredDefectIsFixedWithoutAPerson(t *testing.T) {
	t.Parallel()
	p := standard(t, "01-slug")
	p.equal(p.judge("request-changes", at(1, "AC1.1", "accents"), finding(2, "minor")), "block 1/3 new:AC1.1/accents (new:note/F2)")
	p.equal(p.asks(), "")
	findings, commands := p.build()
	p.equal(findings, "new:AC1.1/accents")
	p.equal(commands, "AC1.1=./listed.sh, F1=./probe 1, regression=make test")
	p.equal(p.judge("approve", resolved(1)), "allow 2/3 (still-open:note/F2) carried 1")
	p.equal(p.chain().LastJudged(), "commit-2")

	findings, commands = p.build()
	p.equal(findings, "")
	p.equal(commands, "AC1.1=./listed.sh, F1=./probe 1, regression=make test")
	p.equal(p.judge("request-changes", resolved(2), at(3, "AC1.1", "accents")), "block 3/4 regressed:AC1.1/accents carried 1")
}

func TestJudgeCanWithdrawAProbeThatNeverPassed(t *testing.T) {
	t.Parallel()
	p := standard(t, "01-slug")
	p.judge("request-changes", at(1, "AC1.1", "empty"))
	p.judge("approve", resolved(1))
	_, commands := p.build()
	p.equal(commands, "AC1.1=./listed.sh, regression=make test")
}

func TestInventedCaseReachesAPersonAndNoBuilder(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ unit, finding, ask string }{
		"unlisted case":            {"01-slug", at(1, "AC1.1", "emoji"), "extension pat AC1.1"},
		"row outside the domain":   {"02-safe", at(1, "AC2.1", "emoji"), "extension sam AC2.1"},
		"line outside the domain":  {"02-safe", at(1, "AC2.1", "3"), "extension sam AC2.1"},
		"no criterion":             {"01-slug", finding(1, "blocking", "Criterion=none"), "extension pat"},
		"invented criterion":       {"01-slug", at(1, "AC9.9", "x"), "extension pat"},
		"another unit's criterion": {"01-slug", at(1, "AC2.1", "plain"), "extension pat"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := standard(t, tc.unit)
			p.equal(p.judge("request-changes", tc.finding), "escalate 1/3 new:extension/round-1/F1")
			p.equal(p.asks(), tc.ask)
			if findings, commands := p.build(); findings != "" || strings.Contains(commands, "probe") {
				t.Errorf("the builder is given %q and %q", findings, commands)
			}
			p.equal(p.judge("approve"), "escalate 2/3 still-open:extension/round-1/F1")
		})
	}
}

func TestRowIsCitedInSeveralWays(t *testing.T) {
	t.Parallel()
	for cited, row := range map[string]string{"plain": "plain", domain + "#plain": "plain", "2": "2", `{"title":"unnamed"}`: "2"} {
		p := standard(t, "02-safe")
		p.equal(p.judge("request-changes", at(1, "AC2.1", cited)), "block 1/3 new:AC2.1/"+row)
		p.equal(p.chain().LastRound().Findings[0].Location, domain+"@"+agc.Fingerprint([]byte(p.files[domain]))+"#"+row)
	}
}

func TestWhichSeveritiesBlock(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ verdict, severity, want string }{
		{"approve", "blocking", "block 1/3 new:defect/F1"},
		{"request-changes", "major", "block 1/3 new:defect/F1"},
		{"approve", "major", "allow 1/3 (new:defect/F1)"},
		{"request-changes", "minor", "allow 1/3 (new:defect/F1)"},
	} {
		p := patch(t)
		p.equal(p.judge(tc.verdict, finding(1, tc.severity, "Criterion=defect")), tc.want)
	}
	p := patch(t)
	p.judge("request-changes", finding(1, "major", "Criterion=intent"))
	p.equal(p.judge("approve", stands(1)), "allow 2/3 (still-open:intent/F1)")
	p.equal(p.judge("request-changes", stands(1)), "block 3/4 still-open:intent/F1")
}

func TestRegressionRedOnTheBaseBlocksNoReview(t *testing.T) {
	t.Parallel()
	p := patch(t)
	red := acceptance.Result{ID: "regression", Run: "make test", Status: acceptance.Failed, Advisory: true}
	p.store(p.chain().StoreDone(acceptance.Report{Unit: p.unit, Results: []acceptance.Result{red}}))
	p.equal(p.judge("request-changes", finding(1, "blocking", "Criterion=regression", "Case=command", "Check=make test")), "allow 1/3 (new:regression/F1)")
	p.equal(p.judge("request-changes", resolved(1), at(2, "regression", "command")), "block 2/3 new:regression/command carried 1")
}

func TestLateDefectGoesToTheOwner(t *testing.T) {
	t.Parallel()
	const declared, late = "block 2/3 new:defect/F2 carried 1", "escalate 2/3 new:extension/round-2/F2 carried 1"
	for where, want := range map[string]string{
		"slug.go:12": declared, "./slug.go:12:4": declared, "slug.go:5-10": declared, "slug.go#L19": declared,
		"slug.go": declared, "old.go:1, slug.go:15": declared, "Make (slug.go:15)": declared,
		"slug.go:20": late, "slug.go:1-9": late, "old.go:12": late, "slug.go:30 in Make": late, "(slug.go:30)": late,
	} {
		p := patch(t)
		p.equal(p.judge("request-changes", defect(1, "old.go:1")), "block 1/3 new:defect/F1")
		if got := p.judge("request-changes", resolved(1), defect(2, where)); got != want {
			t.Errorf("%s: got %s", where, got)
		}
	}
}

func TestAttemptBudget(t *testing.T) {
	t.Parallel()
	p := patch(t)
	p.judge("request-changes", defect(1, "old.go:1"))
	p.equal(p.judge("request-changes", stands(1)), "block 2/3 still-open:defect/F1")
	p.equal(p.judge("request-changes", stands(1)), "escalate 3/3 still-open:defect/F1 (new:round-cap/round-3)")
	p.equal(p.asks(), "round-cap pat")
	findings, _ := p.build()
	p.equal(findings, "still-open:defect/F1")
	p.equal(p.judge("request-changes", stands(1)), "block 4/5 still-open:defect/F1 carried 1")
	p.equal(p.judge("approve", resolved(1)), "allow 5/5 carried 1")
	p.equal(p.judge("request-changes", stands(1)), "block 6/7 regressed:defect/F1")
}

func TestRecurrenceEscalatesEarly(t *testing.T) {
	t.Parallel()
	p := standard(t, "01-slug")
	p.judge("request-changes", at(1, "AC1.1", "empty"))
	p.equal(p.judge("request-changes", resolved(1), at(2, "AC1.1", "long")), "escalate 2/3 new:AC1.1/long (new:recurrence/round-2/AC1.1) carried 1")
	p.equal(p.asks(), "recurrence pat AC1.1")

	p = standard(t, "01-slug")
	p.judge("request-changes", at(1, "AC1.1", "empty"), finding(2, "blocking", "Criterion=AC1.2"))
	p.equal(p.judge("request-changes", stands(1), resolved(2), finding(3, "blocking", "Criterion=AC1.2")), "block 2/3 still-open:AC1.1/empty new:AC1.2/F3 carried 1")
}

func TestReviewerEscalates(t *testing.T) {
	t.Parallel()
	p := patch(t)
	p.equal(p.judge("escalate", "## Escalation\n\nThe brief contradicts itself.\n"), "escalate 1/3 (new:reviewer/round-1)")
	p.equal(p.asks(), "reviewer pat")
	p.equal(p.chain().Asks()[0].Finding.Why, "The brief contradicts itself.")
}

func TestBounces(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		verdict string
		parts   []string
		want    string
	}{
		"probe passes":          {"request-changes", []string{resolved(1), at(7, "AC1.1", "long")}, "aac-12: the check of F7, `./probe 7`, already passes"},
		"extension's passes":    {"request-changes", []string{resolved(1), at(7, "none", "x")}, "aac-12: the check of F7"},
		"probe cannot start":    {"request-changes", []string{resolved(1), at(8, "AC1.1", "long")}, "aac-12: the check of F8, `./probe 8`, cannot start"},
		"stands, but passes":    {"request-changes", []string{stands(1)}, "aac-12: the check of F1"},
		"no criterion":          {"request-changes", []string{resolved(1), finding(2, "blocking")}, "missing-label: F2 blocks, but has no line - **Criterion:**"},
		"no case":               {"request-changes", []string{resolved(1), finding(2, "major", "Criterion=AC1.1", "Check=x")}, "missing-label: F2 blocks, but has no line - **Case:**"},
		"no check":              {"request-changes", []string{resolved(1), finding(2, "major", "Criterion=AC1.1", "Case=long")}, "missing-label: F2 blocks, but has no line - **Check:**"},
		"late defect, no place": {"request-changes", []string{resolved(1), finding(2, "major", "Criterion=defect")}, "missing-label: F2 blocks, but has no line - **Where:**"},
		"no disposition":        {"approve", nil, "disposition: F1 is open"},
		"unfilled verdict":      {"approve | request-changes | escalate", []string{resolved(1)}, "verdict: the report has no verdict for round 2"},
		"changes, but none":     {"request-changes", []string{resolved(1)}, "verdict: the verdict is request-changes, but no finding is open"},
	} {
		p := standard(t, "01-slug")
		p.judge("request-changes", at(1, "AC1.1", "empty"))
		p.exits = map[string]int{"./probe 1": 0, "./probe 7": 0, "./probe 8": 127}
		_, bounce := p.attempt(tc.verdict, tc.parts...)
		if len(bounce) != 1 || !strings.HasPrefix(bounce[0].Class+": "+bounce[0].What, tc.want) || bounce[0].Remedy.Role != "reviewer" {
			t.Errorf("%s: got %v", name, bounce)
		}
	}
}

func TestOldVerdictIsNoRound(t *testing.T) {
	t.Parallel()
	p := patch(t)
	p.judge("approve")
	for _, review := range []*artifact.Review{nil, artifact.ParseReview([]byte(p.review))} {
		in := acceptance.JudgeInput{Sources: p.sources(), Chain: p.chain(), Contract: p.dispatch(), Review: review, ReviewPath: "r.md", PriorRounds: 1}
		if _, bounce := acceptance.Judge(in).Round(nil); len(bounce) != 1 || bounce[0].Class != "verdict" {
			t.Errorf("got %v", bounce)
		}
	}
}

func TestBouncedReportMayBeMendedByAppending(t *testing.T) {
	t.Parallel()
	p := patch(t)
	p.equal(p.judge("request-changes", finding(1, "blocking"), "# Round 2\n\n**Verdict:** approve\n\n## Verify round\n", resolved(1)), "allow 1/3")
}

func TestFindingGoesWithItsCase(t *testing.T) {
	t.Parallel()
	p := standard(t, "01-slug")
	p.judge("request-changes", at(1, "AC1.1", "long"))
	p.edit(yamlPath, ", long]", "]")
	findings, _ := p.build()
	p.equal(findings, "")
	p.equal(p.judge("request-changes", stands(1)), "allow 2/3 carried 1")
}
