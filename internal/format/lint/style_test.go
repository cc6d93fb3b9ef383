package lint_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
)

const row = "| R1 | `slug.go:12` | spaces become hyphens | partial |"

func TestRepairsByPunctuationAndLayout(t *testing.T) {
	t.Parallel()
	const rejected = "A table would never be complete."
	for c, want := range map[change]string{
		{spec, second, "Links break;\nnobody notices."}:                  "Links break.\nNobody notices.",
		{spec, second, "It reads a, b, etc.; **über** fails."}:           "It reads a, b, etc. **Über** fails.",
		{spec, second, "It breaks; getValue fails; `go` stops."}:         "It breaks. getValue fails. `go` stops.",
		{spec, second, "リンクが壊れる；誰も気づかない。"}:                               "リンクが壊れる。誰も気づかない。",
		{spec, second, "One is. Two is. Three is! *Four* is? Five is."}:  "One is. Two is. Three is!\n\n*Four* is? Five is.",
		{spec, second, "One is. Two is; three is.\n`four` is. Five is."}: "One is. Two is. Three is.\n\n`four` is. Five is.",
		{spec, second, words(70) + " " + words(70)}:                      words(70) + "\n\n" + words(70),
		{plan, rejected, "One. Two. Three. Four. Five."}:                 "One. Two. Three.\n\n  Four. Five.",
		{spec, opening, "The `Slugify` helper and `readAll` fail."}:      "The Slugify helper and readAll fail.",
		{review, row, "| R1 | `a.go:1` | trims; joins. Sorts | ✗ |"}:     "| R1 | `a.go:1` | trims | ✗ |\n| R1 | `a.go:1` | joins. | ✗ |\n| R1 | `a.go:1` | Sorts | ✗ |",
		{review, row, "| R1 | `a.go:1` (read), `b.go:2` | trims | ✓ |"}:  "| R1 | `a.go:1` (read) | trims | ✓ |\n| R1 | `b.go:2` | trims | ✓ |",
		{review, row, "| R1 | a.go:1 and b.go:2 | x; y | ✓ |"}:           "| R1 | a.go:1 | x | ✓ |\n| R1 | a.go:1 | y | ✓ |\n| R1 | and b.go:2 | x | ✓ |\n| R1 | and b.go:2 | y | ✓ |",
		{review, "**F1 — resolved**", "**F1 (major, resolved)**"}:        "**F1 (major) — resolved**",
		{plan, "| 02-accents |", "| `02`, 01 (the 02nd half) |"}:         "| `02-accents`, 01-join (the 02nd half) |",
	} {
		files := c.apply(t)
		found := slices.DeleteFunc(checkRun(lint.Checker{}, files), func(f agc.Finding) bool { return !f.Blocks() })
		if len(found) == 0 || slices.ContainsFunc(found, func(f agc.Finding) bool {
			return f.Remedy.Kind != agc.RemedyPatch || !strings.Contains(string(files[c.file]), f.Remedy.Edits[0].Find)
		}) {
			t.Errorf("%q: found %+v, want blocking findings with patches", c.new, found)
		}
		checker := lint.Checker{}.Beside(slices.Collect(maps.Keys(files)))
		for name, save := range map[string]func(string) string{"LF": replacing(), "CRLF": savings()["CRLF"]} {
			fixed, _ := checker.Fix(c.file, []byte(save(string(files[c.file]))))
			if string(fixed) != save(string(change{c.file, c.old, want}.apply(t)[c.file])) {
				t.Errorf("%s: %q was repaired to:\n%s", name, c.new, fixed)
			}
		}
		if left := checkRun(checker, change{c.file, c.old, want}.apply(t)); slices.ContainsFunc(left, agc.Finding.Blocks) {
			t.Errorf("%q: %s is left", want, summary(left))
		}
	}
}

func TestANumberThatStartsTwoTasksIsNotCompleted(t *testing.T) {
	t.Parallel()
	text := change{plan, "| 01-join |", "| 01 |"}.apply(t)[plan]
	if fixed, applied := (lint.Checker{}).Beside([]string{firstTask, "tasks/01-other.yaml"}).Fix(plan, text); len(applied) > 0 {
		t.Errorf("repaired to:\n%s", fixed)
	}
}

func TestOnlyCitedPassagesMayBeRestyled(t *testing.T) {
	t.Parallel()
	const lead, faulty = "I traced slug/slug.go.", "| R1 | | trims | partial |"
	before := replacing("Both criteria were traced through the change.", lead, row, faulty, "**Round:** 2", "**Round**: 2")(string(fixture(t)[review]))
	passages := lint.Checker{}.StylePassages(review, []byte(before))
	if len(passages) != 2 || passages[0].Text != lead || passages[0].First != 19 || passages[1].Text != faulty || !lint.IsStyle(passages[1].Findings[0]) {
		t.Fatalf("passages %+v", passages)
	}
	for _, c := range []struct {
		old, new string
		want     bool
	}{
		{lead, "I traced\nthe helper.", true},
		{faulty, "| R1 | `a.go:1` | trims | partial |\n| R1 | `b.go:1` | trims | partial |", true},
		{"\n", "\r\n", true},
		{faulty, "| R1 | `a.go:1` | trims | ✓ |", false},
		{lead, "All was traced.\n\n**Verdict:** approve", false},
		{lead, "All was traced.\n\n- **F1 — resolved** — Gone.", false},
		{"# Review", "Note.\n\n# Review", false},
		{"first byte", "last byte", false},
		{"Mechanism checked", "Mechanism", false},
		{"stays inside", "leaves", false},
		{"tested first.", "tested first. And more.", false},
	} {
		if got := (lint.Checker{}).OnlyRestyled(review, []byte(before), []byte(strings.ReplaceAll(before, c.old, c.new))); got != c.want {
			t.Errorf("%q to %q: %v", c.old, c.new, got)
		}
	}
}

func TestASectionIsThePassageOfItsLength(t *testing.T) {
	t.Parallel()
	long := words(100) + "\n\n" + words(100) + "\n\n" + words(121)
	passages := lint.Checker{}.StylePassages(spec, change{spec, second, long}.apply(t)[spec])
	if len(passages) != 1 || passages[0].Text != opening+"\n\n"+long || len(passages[0].Findings) != 2 {
		t.Errorf("passages %+v", passages)
	}
}

func TestABotMayPauseButNotDecide(t *testing.T) {
	t.Parallel()
	for subject, want := range map[string]int{"paused by the budget guard": 0, "armed by Ann": 1} {
		commit := lint.Commit{ID: "1", Subject: "state(a): " + subject, Name: "ci[bot]", Path: "runs/a/state.yaml"}
		if got := lint.Commits([]lint.Commit{commit}); len(got) != want {
			t.Errorf("%s: %v", subject, got)
		}
	}
}
