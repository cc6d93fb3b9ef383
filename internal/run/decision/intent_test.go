package decision

import (
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

func TestIntentKeepsItsWords(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ intent, slug, problem string }{
		{"fix the off-by-one in Paginate", "fix-off-by-one-paginate", "fix the off-by-one in Paginate"},
		{"return Vec<T> from `f<T>`", "return-vec-t-from-f-t", "return Vec\\<T> from `f<T>`"},
		{"Größe für Café's Menü", "grosse-fur-cafes-menu", "Größe für Café's Menü"},
		{"Fix it\n\n```go\n\tif a {\n```\n- one\n  - two", "fix-it", "Fix it\n\n```go\n\tif a {\n```\n- one\n  - two"},
		{"# Export\n\n## Why\n\nBecause.", "export", "The request, as it was typed:\n\n```text\n# Export\n\n## Why\n\nBecause.\n```"},
		{"Hide\n<!-- this -->", "hide", "The request, as it was typed:\n\n```text\nHide\n<!-- this -->\n```"},
	} {
		brief := artifact.ParseBrief(briefOf(Draft{Intent: c.intent}, lint.Checker{}))
		if slug, problem := slugOf(titleOf(c.intent)), strings.TrimSpace(brief.Body("Problem")); slug != c.slug || problem != c.problem {
			t.Errorf("%q gives %s and %q, want %s and %q", c.intent, slug, problem, c.slug, c.problem)
		}
	}
}

func TestPastedNoBreakSpacesKeepTheTitle(t *testing.T) {
	t.Parallel()
	brief := string(briefOf(Draft{Intent: "Fix the\u00a0total\n\nIt prints 1\u00a0200."}, lint.Checker{}))
	if want := "# Intent Brief: Fix the\u00a0total\n\n## Problem\n\nFix the\u00a0total\n\nIt prints 1\u00a0200.\n"; !strings.HasPrefix(brief, want) {
		t.Errorf("the brief is %q, want it to start with %q", brief, want)
	}
}

func FuzzAnyIntentGivesAValidRun(f *testing.F) {
	for _, intent := range []string{
		"TODO", "...", "<what is wrong>", "# Heading", "## Problem", "```", "~~~\nopen fence", "a\n===", "a\n---", "---\nprofile: full\n---",
		"<!--", "<div>\n\nx", "> quote", "- [ ] task", "1. one", "| a | b |\n|---|---|", "[a]: b", "    indented", "**Profile:** full", "#",
		"### R1: slip", "see R2 and AC1.1; and more", "修复分页的错误", "إصلاح الخطأ", "исправить ошибку", "🙂", "12345", "null", "a: b # c", `\`, "`",
		"\x1b[31mred\u202e", "\xff\xfe", "\ufeffx", "a\u2028b", "one\r\ntwo\r\n", "\x00", "\u200b", "main.lock",
		strings.Repeat("a very long line ", 3000), strings.Repeat("x", 5000), strings.Repeat("> ", 500) + "deep",
	} {
		f.Add(intent, "test `pwd` = '<here>'")
	}
	f.Fuzz(func(t *testing.T, intent, command string) {
		in := Draft{Intent: intent, Checks: []string{command}}
		if in.validate() != nil {
			t.Skip("empty")
		}
		checker, title := lint.Checker{Strict: true}, titleOf(in.Intent)
		in.Slug = slugOf(title)
		if err := state.ValidSlug(in.Slug); err != nil {
			t.Error(err)
		}
		brief := briefOf(in, checker)
		findings := slices.Concat(checker.File(snapshot.BriefFile, brief), checker.File(itemFile(in.Slug), workItemOf(in, title, checker)))
		if i := slices.IndexFunc(findings, agc.Finding.Blocks); i >= 0 {
			t.Errorf("%s: %s, with the brief:\n%.300s", findings[i].Location, findings[i].What, brief)
		}
		read := artifact.ParseBrief(brief)
		if read.Profile != "" {
			t.Errorf("the intent chose the profile %s", read.Profile)
		}
		unescaped := strings.NewReplacer(`\`, "", " ", "", "\t", "").Replace
		if !strings.Contains(unescaped(read.Body("Problem")), unescaped(strings.TrimSpace(report.Safe(in.Intent)))) {
			t.Errorf("the intent is not whole in:\n%.300s", brief)
		}
	})
}
