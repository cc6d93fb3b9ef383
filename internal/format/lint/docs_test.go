package lint_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func rulesPage() string {
	var b strings.Builder
	b.WriteString("# Rules\n\n<!-- Generated from the rules by: go test ./internal/format/lint -run TestRulesPage -update -->\n\n" +
		"These are the classes that `stile check` reports, as `stile explain CLASS` prints them. " +
		"`--strict` makes every advisory finding block, those about JSON documents too. " +
		"`readability: strict` in the manifest does that for the rules of artifacts, in runs as well. " +
		"[Contracts](contracts.md) says which files and sections they apply to.\n\n| Class | Severity | What must hold |\n|---|---|---|\n")
	for _, r := range lint.Rules() {
		fmt.Fprintf(&b, "| [`%s`](#%[1]s) | %s | %s |\n", r.Class, r.Severity(false), r.Demand)
	}
	for _, r := range lint.Rules() {
		fmt.Fprintf(&b, "\n## %s\n\n%s", r.Class, r.Markdown())
	}
	b.WriteString("\n## The record\n\n[`stile verify`](security.md) reports these.\n\n| Class | Severity | What must hold |\n|---|---|---|\n")
	for _, r := range lint.RecordRules() {
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", r.Class, r.Severity(false), r.Demand)
	}
	b.WriteString("\n## AGC responses and AAC contracts\n\n| Class | What must hold |\n|---|---|\n")
	for _, r := range append(agc.Rules(), aac.Rules()...) {
		severity := ""
		if r.Warning {
			severity = " (advisory)"
		}
		fmt.Fprintf(&b, "| `%s` | %s%s |\n", r.Class(), strings.ReplaceAll(r.Text, "|", `\|`), severity)
	}
	b.WriteString("\n## Left to people\n\nEach response lists these in `coverage.not_checked`:\n\n- " + strings.Join(lint.NotChecked(), "\n- ") + "\n")
	return b.String()
}

func TestRulesPage(t *testing.T) {
	t.Parallel()
	const path = "../../../docs/rules.md"
	if *update {
		if err := os.WriteFile(path, []byte(rulesPage()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != rulesPage() {
		t.Errorf("docs/rules.md is stale (%v): run go test ./internal/format/lint -run TestRulesPage -update", err)
	}
}
