package corpus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Extreme is a file at one of Stile's limits, or just beyond it.
type Extreme struct {
	Name string
	Args []string // of stile, in the file's folder
	File string
	Text func() string
	// Refusal is what the answer must say of the limit. It is "" for a file within the limits.
	Refusal string
}

// Write puts the file into a folder, beside an artifact: a manifest is read only
// where there is something to check.
func (e Extreme) Write(dir string) error {
	return errors.Join(os.WriteFile(filepath.Join(dir, "plan.md"), nil, 0o666), os.WriteFile(filepath.Join(dir, e.File), []byte(e.Text()), 0o666))
}

const (
	mib   = 1 << 20
	title = "# Specification: x\n\n## Requirements\n\n"
	state = "run: r\nbranch: run/r\nphase: spec\nprofile: patch\ngates:\n  G1: { approved: false }\n  G2: { approved: false }\n"
	entry = "    - at: 2026-01-02T03:04:05.678Z\n      role: implementer\n      task: 01-count\n      round: 1\n      adapter: scripted\n" +
		"      model: null\n      job: r/004-implementer-3sfymh\n      tokens_in: 1045\n      tokens_out: 23\n      cost_usd: 0.0232\n"
)

// fill returns head and as many units as fit into size bytes.
func fill(size int, head, unit, tail string) func() string {
	return times((size-len(head)-len(tail))/len(unit), head, unit, tail)
}

func times(n int, head, unit, tail string) func() string {
	return func() string { return head + strings.Repeat(unit, n) + tail }
}

// numbered is times for a unit whose each "%[1]d" is its number.
func numbered(n int, head, unit, tail string) func() string {
	return func() string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, unit, i+1)
		}
		return head + b.String() + tail
	}
}

// LongState returns a state.yaml whose ledger fills it to a size.
func LongState(size int) string { return fill(size, state+"budget:\n  ledger:\n", entry, "")() }

// Refused lists a file beyond each limit.
func Refused() []Extreme {
	check, lint, compress := []string{"check", "."}, []string{"terse", "check", "a.md"}, []string{"terse", "compress", "a.md"}
	round := []string{"check", "round.json"}
	aliases := "a: &a [x, x, x, x, x, x, x, x, x, x]\nb: &b [" + strings.Repeat("*a, ", 99) + "*a]\nc: [" + strings.Repeat("*b, ", 99) + "*b]\n"
	return []Extreme{
		{"large artifact", check, "spec.md", times(4*mib, title, "a", ""), "4 MiB"},
		{"large text", lint, "a.md", times(4*mib, title, "a", ""), "4 MiB"},
		{"large manifest", check, "stile.yaml", times(4*mib, "# ", "a", ""), "4 MiB"},
		{"large JSON", round, "round.json", times(4*mib, `{"agc":"`, "a", `"}`), "4 MiB"},
		{"large state", check, "state.yaml", times(16*mib, state+"# ", "a", ""), "16 MiB"},
		{"deep list", check, "spec.md", fill(4*mib, title, "- ", "a"), "limit of 100"},
		{"deep YAML", check, "state.yaml", times(mib, state+"x: ", "[", ""), "limit of 100"},
		{"deep JSON", round, "round.json", fill(4*mib, `{"agc":"0.1","x":`, "[", ""), "limit of 100"},
		{"aliases", check, "state.yaml", times(1, state, aliases, ""), "limit of 10000"},
		{"tasks", check, "state.yaml", numbered(501, state+"tasks:\n", "  - { id: t%d, status: pending }\n", ""), "limit of 500"},
		{"YAML values", check, "state.yaml", fill(16*mib, state+"x: [", "a,", "]"), "limit of 2000000"},
		{"JSON values", round, "round.json", fill(4*mib, `{"agc":"0.1","findings":[`, "1,", "1]}"), "limit of 400000"},
		{"paragraphs", check, "spec.md", times(150_000, title, "- a\n", ""), "limit of 250000"},
		{"lines", check, "spec.md", fill(4*mib, title, "a\n\n", ""), "limit of 500000"},
		{"blank lines in a deep list", check, "spec.md", times(400_000, title+strings.Repeat("- ", 99)+"a\n", "\n", "b"), "limit of 500000"},
		{"tables to lint", lint, "a.md", fill(3*mib/2, "", "|a|b|\n|-|-|\n\n", ""), "limit of 250000"},
		{"tables to compress", compress, "a.md", fill(3*mib/2, "", "|a|b|\n|-|-|\n", ""), "limit of 250000"},
	}
}

// Accepted lists files just within the limits, in the shapes that cost most.
func Accepted() []Extreme {
	check, round, asJSON := []string{"check", "."}, []string{"check", "round.json"}, []string{"check", "--format=json"}
	lint, compress := []string{"terse", "check", "a.md"}, []string{"terse", "compress", "a.md"}
	const (
		context  = "# Specification: x\n\n## Context\n\n"
		review   = "# Review Report: 01-core\n\n**Verdict:** request-changes\n\n## Findings\n\n"
		finding  = "### F%d — major — It fails\n\n- **Where:** `a.go:1`\n- **Failure scenario:** It fails.\n- **Requirement:** R1\n\n"
		response = `{"id":"g/c/%d","class":"c","location":"a.md:1","what":"w","why":"y","severity":"blocking","remedy":{"kind":"delegate","role":"a"}},`
	)
	deep := strings.Repeat("- ", 99) + "a\n"
	return []Extreme{
		{"one paragraph", check, "spec.md", fill(4*mib, context, "The `a` is *b*; see [R1](c) and (d.go:1). ", ""), ""},
		{"many paragraphs", check, "spec.md", times(240_000, context, "See R9; a b.\n\n", ""), ""},
		{"slipped headings", check, "spec.md", numbered(200_000, title, "### R%d: a\n", ""), ""},
		{"slipped headings to fix", []string{"check", "--fix"}, "spec.md", numbered(200_000, title, "### R%d: a\n", ""), ""},
		{"criteria", asJSON, "spec.md", numbered(120_000, title+"### R1 — a\n\n", "- [ ] AC1.%d - a\n", ""), ""},
		{"labelled lines", check, "spec.md", times(460_000, title, "**A:** b\n", ""), ""},
		{"review findings", check, "review-01.md", numbered(24_000, review, finding, ""), ""},
		{"result rows", check, "verification-report.md", numbered(60_000, "## Results\n\n|Criterion|Verdict|Evidence|\n|-|-|-|\n", "|AC1.%[1]d|verified|E%[1]d|\n", ""), ""},
		{"deep lists", check, "spec.md", fill(4*mib, title+deep, strings.Repeat(" ", 198)+"a\n", ""), ""},
		{"blank lines in a deep list", check, "spec.md", times(4900, title+deep, "\n", "b"), ""},
		{"work item", check, "work-item.yaml", fill(3*mib/2, "id: a\nrequirements: [", "a,", "]"), ""},
		{"acceptance entries", check, "acceptance.yaml", numbered(100_000, "", "AC1.%d: {kind: enumerable, run: a}\n", ""), ""},
		{"manifest keys", check, "stile.yaml", numbered(300_000, "", "key%d: 1\n", ""), ""},
		{"response findings", round, "round.json", numbered(25_000, `{"agc":"0.1","findings":[`, response, "{}]}"), ""},
		{"empty findings", round, "round.json", times(399_000, `{"agc":"0.1","findings":[`, "{},", "{}]}"), ""},
		{"long ledger", check, "state.yaml", func() string { return LongState(16 * mib) }, ""},
		{"long ledger with a comment", check, "state.yaml", func() string { return LongState(16*mib-9) + "# note\n" }, ""},
		{"prose to lint", lint, "a.md", times(290_000, "", "just the a we\n", ""), ""},
		{"prose to lint as JSON", []string{"terse", "check", "--format=json", "a.md"}, "a.md", times(290_000, "", "just the a we\n", ""), ""},
		{"tables to lint", lint, "a.md", times(35_000, "", "|a|b|\n|-|-|\n\n", ""), ""},
		{"tables to compress", compress, "a.md", times(35_000, "", "|a|b|\n|-|-|\n\n", ""), ""},
		{"items to compress", compress, "a.md", times(120_000, "", "- we `a`  b\n", ""), ""},
	}
}
