package lint_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/corpus"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/template"
)

const (
	opening = "Titles with accents lose letters in their links."
	second  = "The helper drops every byte it does not know (`slug.go:12`)."
)

func words(n int) string { return "Word" + strings.Repeat(" word", n-1) + "." }

// breaches are changes that the gate must refuse and cannot repair, with all that it finds.
func breaches() map[change]string {
	return map[change]string{
		{brief, "## Motivation", "## Why"}:                                                         "missing-section:1",
		{spec, "## Assumptions", "```\n## Assumptions\n```"}:                                       "missing-section:1",
		{spec, "## Assumptions", "<!--\n## Assumptions\n-->"}:                                      "missing-section:1",
		{spec, "## Assumptions", "> ## Assumptions"}:                                               "missing-section:1",
		{spec, "## Assumptions", "## Assumption"}:                                                  "missing-section:25",
		{review, "**Verdict:** approve", "**Verdict:** escalate"}:                                  "missing-section:1",
		{spec, "None.", "<!-- later -->"}:                                                          "empty-section:25",
		{spec, "None.", "-"}:                                                                       "empty-section:25",
		{spec, "None.", "TBD"}:                                                                     "placeholder:27",
		{spec, "None.", "<whatever you assumed>"}:                                                  "placeholder:27",
		{spec, "Words are joined", "<short name>"}:                                                 "placeholder:11",
		{spec, "Readable links", "<title>"}:                                                        "placeholder:1",
		{firstTask, "Join words", "<one line>"}:                                                    "placeholder:2",
		{release, "**Environment:** production", ""}:                                               "missing-label:1",
		{release, " production", ""}:                                                               "missing-label:4",
		{release, "yes — on staging", "yes | no"}:                                                  "missing-label:18",
		{release, "yes — on staging", "not yet"}:                                                   "missing-label:18",
		{release, "1. Tag the commit.\n2.", "- Tag the commit.\n-"}:                                "id-grammar:10",
		{review, ":** approve", ":** approve | request-changes | escalate"}:                        "verdict:31",
		{review, ":** approve", ":** approve if F1 holds"}:                                         "verdict:31",
		{review, ":** approve", ":** pass"}:                                                        "verdict:31",
		{review, "**Verdict:** approve", "```\n**Verdict:** approve\n```"}:                         "verdict:29",
		{review, "**Verdict:** approve", "See <!--\n**Verdict:** approve\n-->"}:                    "verdict:29",
		{verification, "**Verdict:** pass", "<!-- **Verdict:** pass -->"}:                          "verdict:1",
		{verification, ":** pass", ":** fail — see Gaps"}:                                          "verdict:3",
		{verification, "AC2.1 | verified", "AC2.1 | not verified"}:                                 "verdict:13",
		{verification, "AC2.1 | verified", "AC2.1 | failed"}:                                       "verdict:13",
		{verification, "None.", "None.\n\n| AC1.1 | failed | see E1 |"}:                            "verdict:37",
		{review, "— blocking —", "— non-blocking —"}:                                               "id-grammar:9",
		{review, "— blocking —", "—"}:                                                              "id-grammar:9",
		{review, "— blocking —", "— blocking | major | minor —"}:                                   "id-grammar:9",
		{review, "### F1 — blocking —", "- F1 — blocking —"}:                                       "id-grammar:9",
		{review, "### F1 — blocking —", "### Finding one:"}:                                        "id-grammar:12 undefined-id:37",
		{spec, "AC1.1 — ", "AC1.1.1 — "}:                                                           "id-grammar:17 undefined-id:17 undefined-id:8 undefined-id:11",
		{spec, "### R2 — ", "### Requirement 2: "}:                                                 "undefined-id:26 id-grammar:21 undefined-id:23 undefined-id:3",
		{review, "### F1", "### 🔴 F1"}:                                                             "id-grammar:9 undefined-id:37",
		{spec, "### R2 — Accents", "### R2"}:                                                       "id-grammar:21",
		{verification, "E2 — AC2.1", "E2 — the accents"}:                                           "id-grammar:22",
		{spec, "- AC2.1 —", "- AC1.1 — Again.\n- AC2.1 —"}:                                         "duplicate-id:23",
		{plan, "## Requirement", "### ADR-1: Again\n\n## Requirement"}:                             "duplicate-id:21",
		{review, "F1 — resolved", "F1 — fixed"}:                                                    "disposition:37",
		{review, "F1 — resolved", "F1 — partially resolved"}:                                       "disposition:37",
		{review, "F1 — resolved", "F1 — resolved | stands"}:                                        "disposition:37",
		{review, "- **F1 — resolved** —", "All good."}:                                             "disposition:29",
		{firstTask, "status: pending\n", ""}:                                                       "schema:1",
		{firstTask, "status: pending", "status: started"}:                                          "schema:12",
		{firstTask, "[slug/]", "[../slug]"}:                                                        "schema:6",
		{firstTask, "[R1]", "[AC1.1]"}:                                                             "schema:3",
		{firstTask, "title: Join words", "title: [Join"}:                                           "schema:4",
		{secondTask, "id: 02-accents", "id: 01-join"}:                                              "unmapped-requirement:26 task-graph:26 duplicate-id:1 schema:1 task-graph:7",
		{"state.yaml", "phase: implement", "phase: building"}:                                      "schema:3",
		{spec, "None.", strings.Repeat("> ", 101)}:                                                 "schema:1",
		{spec, "## Assumptions", "### R3 — More\n\n## Assumptions"}:                                "unmapped-requirement:21 requirement-without-criterion:25",
		{plan, "| R2 | 02-accents |", "| R2 | — |"}:                                                "unmapped-requirement:26",
		{plan, "| R2 | 02-accents |", "| R2 | 02-accents, 03-more |"}:                              "task-graph:26",
		{firstTask, "depends_on: []", "depends_on: [02-accents]"}:                                  "task-graph:11 task-graph:7",
		{firstTask, "depends_on: []", "depends_on: [00-none]"}:                                     "task-graph:11",
		{secondTask, "[01-join]", "[]"}:                                                            "surface-overlap:5",
		{verification, "| AC1.2 | verified | see E1 |\n", ""}:                                      "unverified-criterion:7",
		{verification, "AC1.2 | verified | see E1", "AC1.2 | verified | see E9"}:                   "unverified-criterion:12",
		{verification, "AC1.2 | verified | see E1", "AC1.2 | verified | —"}:                        "unverified-criterion:12",
		{plan, "still vanish", "still vanish (R9)"}:                                                "undefined-id:30",
		{spec, second, words(100) + "\n\n" + words(100) + "\n\n- " + words(43)}:                    "readability-length:3",
		{spec, opening, "The helper slug/slug.go loses letters."}:                                  "readability-opening:5",
		{spec, opening, "Titles lose letters (R2)."}:                                               "readability-opening:5",
		{plan, "A table would", "A `map` would"}:                                                   "readability-opening:18",
		{review, "Both criteria were traced through the change.", ""}:                              "readability-opening:21",
		{review, "through the change.", "here. All is well."}:                                      "readability-opening:19",
		{spec, opening, "The `title` helper loses letters."}:                                       "readability-opening:5",
		{spec, second, "One is. Two is. **Three is! Four is?** Five is."}:                          "readability-paragraph:7",
		{spec, second, "One is. Two is. Three is. Summary: four. Five is."}:                        "readability-paragraph:7",
		{spec, second, "It does this: trims; lowers; joins."}:                                      "readability-list:7 readability-semicolon:7",
		{spec, second, "It gives\n1; nobody notices."}:                                             "readability-semicolon:8",
		{review, "spaces become hyphens", "**trims; joins**"}:                                      "readability-coverage-table:23",
		{review, "`slug.go:12` |", "`slug.go:12, a.go:3` |"}:                                       "readability-coverage-table:23",
		{review, "`slug.go:12` |", "|"}:                                                            "readability-coverage-table:23",
		{review, "**F1 — resolved**", "**F1 (major, partly resolved)**"}:                           "disposition:37",
		{review, ":** approve", ":** request-changes\n**Verdict:** approve"}:                       "verdict:32",
		{review, "tested first.", "tested first.\n\n**Verdict:** request-changes"}:                 "verdict:39",
		{verification, "**Verdict:** pass", "**Verdict:** fail\n**Verdict:** pass"}:                "verdict:4",
		{verification, "None.", "None.\n\n**Verdict:** fail"}:                                      "verdict:37",
		{verification, "\n\n### E1", "\n| The speed | failed | too slow |\n\n### E1"}:              "id-grammar:14",
		{verification, "\n\n### E1", "\n| | verified | see E1 |\n\n### E1"}:                        "id-grammar:14",
		{plan, "## Requirement", "### Keep a table\n\n- **Rejected:** A `map`.\n\n## Requirement"}: "id-grammar:21 readability-opening:23",
		{spec, "None.", "\x1b[32m### R3 — More\x1b[0m"}:                                            "schema:27 undefined-id:27",
		{spec, second, words(121)}:                                                                 "readability-paragraph:7",
		{spec, second, "One part (a.go:1) calls another (`b/c.go:2-9`)."}:                          "readability-cite:7",
		{review, "Mechanism checked", "How"}:                                                       "readability-coverage-table:21",
		{review, "|---|---|---|---|\n", ""}:                                                        "readability-coverage-table:17",
		{spec, second, "It keeps letters, digits, and hyphens."}:                                   "readability-list:7",
		{spec, second, "It (a) trims then (b) lowers then (c) joins."}:                             "readability-list:7",
		{spec, second, "This is required by R2."}:                                                  "readability-naming:7",
		{spec, second, "The helper a/b.go trims. The helper a/b.go joins."}:                        "readability-naming:7",
	}
}

func TestBreaches(t *testing.T) {
	t.Parallel()
	reached := map[string]bool{}
	for c, want := range breaches() {
		files := c.apply(t)
		findings := checkRun(lint.Checker{}, files)
		if got := summary(findings); got != want {
			t.Errorf("%s: %.60q: found %q, want %q", c.file, c.new, got, want)
		}
		if _, applied := (lint.Checker{}).Fix(c.file, files[c.file]); len(applied) > 0 {
			t.Errorf("%s: %.60q has no one meaning, yet was repaired", c.file, c.new)
		}
		mustBeValid(t, findings)
		for _, f := range findings {
			reached[f.Class] = true
		}
	}
	for _, class := range mustBeValid(t, nil).Coverage.Classes {
		if !reached[class] {
			t.Errorf("no breach of %s is tested", class)
		}
	}
}

func TestGoodFilesAreNotBounced(t *testing.T) {
	t.Parallel()
	for _, c := range []change{
		{spec, "", ""},
		{firstTask, "id: 01-join", "id:\u00a001-join\u00a0"},
		{spec, "## Out of scope", "Out-of-Scope!\n---"},
		{spec, "None.\n", "None.\n---\n"},
		{spec, "None.", "- AC1.1 is taken to cover tabs.\n- AC1.2 — also blanks."},
		{spec, "None.", "A page's <title> and `<short name>` stay.\n\n<details open>\n<summary>More</summary>\n</details>"},
		{spec, "A title becomes", "#### R2D2 notes\n\nR1-R2 apply. `R9` is <!-- R8 --> a register, so a title becomes"},
		{spec, second, words(100) + "\n\n" + words(100) + " <!-- a b c -->\n\n- " + words(40) + " — [a **link**](http://a.example/b) ✓\n\n```\nmore words\n```"},
		{spec, opening, "Readers and/or editors lose read/write/execute rights 24/7 on Node.js (sometimes)."},
		{spec, second, "See e.g. Go v1.2 here. The line file.go:12 is at https://a.example/x;y?z. Tom &amp; Ann say \"Stop. Now; please.\" Run `a; b. C` too."},
		{spec, second, "It keeps:\n\n- letters;\n- digits; and\n- hyphens."},
		{spec, second, "The host (db.example.com:5432) talks to the helper (slug.go:12)."},
		{spec, second, "Los títulos pierden letras, p. ej. Ñandú. ¿Por qué? El Sr. Editor dice «no; nunca. Jamás». Y/o falla en EE. UU. También."},
		{spec, second, "Das gilt z. B. Nutzern bzw. Lesern. Am 3. Oktober sagte sie „Nein; nie. Doch“. Es sind ca. 5 Fälle, d.h. Nr. 1 bis 5. Ein/aus reicht."},
		{spec, opening, strings.Repeat("アクセント付きのタイトルは、リンクで文字を失います", 3) + "。彼は「だめ。もう；やめて。」と言いました。原因は単純です。修正します。"},
		{plan, "## Requirement", "### ADR-1 (amended 2026-07-13): Keep a table\n\n## Requirement"},
		{plan, "| R1 | 01-join |\n| R2 | 02-accents |", "| **R1**–R2 | `01-join` and 02-accents (the 2nd half) |"},
		{review, ":** approve", ":** Approve — with thanks"},
		{review, "F1 — blocking —", "F1 (blocking) —"},
		{review, "— blocking —", "— **minor** (PLAUSIBLE - racy) —"},
		{review, "**F1 — resolved** —", "**F1 (blocking) — RESOLVED.**"},
		{review, "**F1 — resolved** —", "**F1** — stands as written:"},
		{review, "The diff stays", "- **Verdict:** fine\n\nThe diff stays"},
		{verification, "AC2.1 | verified | see E2 |", "AC2.1 | failed | see E2 |\n| AC2.1 | ✓ verified | see E2 |"},
		{verification, "**Verdict:** pass", "**Verdict:** pass — at first\n\n**Verdict:** PASS <!-- second try -->"},
		{verification, "None.", "None.\n\n**Verdict:** fail\n\n| AC1.1 | failed | see E1 |"},
		{verification, "A very long title worked.", "Long titles work.\n\n| Probe | Verdict |\n|---|---|\n| a long title | fine |"},
		{verification, "\n\n### E1", "\n| X1 | verified | see E7 |\n| regression | verified | see E7 |\n\n### E7 — X1\n\nKept.\n\n### E1"},
		{plan, "## Requirement", "### Notes\n\nNone.\n\n## Requirement"},
		{review, "- **F1 — resolved**", "- **N1 — resolved** — Kept.\n- **N2 — open** — Not yet.\n- **N3 — unclear**\n- **F1 — resolved**"},
		{verification, "\n\n### E1", "\n| N1 | verified | see E7 |\n\n### E7 — N1\n\nKept.\n\n### E1"},
		{release, "**Environment:**", "- **Environment:**"},
		{release, "yes — on staging", "Yes, no errors"},
	} {
		if findings := checkRun(lint.Checker{Strict: true}, c.apply(t)); len(findings) > 0 {
			t.Errorf("%s: %.80q: found %s: %s", c.file, c.new, summary(findings), findings[0].What)
		}
	}
}

func TestGeneratedRunsAreClean(t *testing.T) {
	t.Parallel()
	for seed := range 5 {
		files := corpus.Run(seed)
		files["state.yaml"] = fixture(t)["state.yaml"]
		if findings := checkRun(lint.Checker{Strict: true}, files); len(findings) > 0 {
			t.Errorf("seed %d: %+v", seed, findings[0])
		}
	}
}

func TestAPartialRunIsNoFault(t *testing.T) {
	t.Parallel()
	for _, name := range []string{brief, spec, plan, review, verification, release} {
		files := fixture(t)
		delete(files, name)
		if got := summary(checkRun(lint.Checker{Strict: true}, files)); got != "" {
			t.Errorf("without %s: found %s", name, got)
		}
	}
}

func TestUnfilledTemplatesAreRefused(t *testing.T) {
	t.Parallel()
	for _, name := range template.Names() {
		findings := lint.Checker{}.File(name, []byte(template.Set{}.Get(name).Text))
		if mustBeValid(t, findings).Verdict != agc.Block {
			t.Errorf("the template of %s passes", name)
		}
	}
}

func TestStrictMakesAdviceBlock(t *testing.T) {
	t.Parallel()
	files := change{spec, second, "This is required by R2."}.apply(t)
	for strict, want := range map[bool]agc.Verdict{false: agc.Allow, true: agc.Block} {
		if got := mustBeValid(t, checkRun(lint.Checker{Strict: strict}, files)).Verdict; got != want {
			t.Errorf("strict %v: verdict %s, want %s", strict, got, want)
		}
	}
}

func TestARepositorysTemplateDecides(t *testing.T) {
	t.Parallel()
	text := "# Specification: X\n\n## Context\n\nOne; two.\n\n## Ri\u0301esgos\n\nThree little words.\n\n## Requirements\n\n### R1 — A\n\n- AC1.1 — B\n"
	for own, want := range map[string]string{
		"## Context\n## Ríesgos\n":           "",
		"## Context\n## 概要\n":                "missing-section:1",
		"<!-- READABILITY -->\n## Context\n": "readability-semicolon:5",
		"<!-- READABILITY\nHUMAN-FACING: Ríesgos=2 -->\n## Context\n## Ríesgos": "readability-length:7",
	} {
		c := lint.Checker{Templates: template.With(map[string][]byte{spec: []byte(own)})}
		if got := summary(c.File(spec, []byte(text))); got != want {
			t.Errorf("template %q: found %q, want %q", own, got, want)
		}
	}
}

func TestIDsSurviveEditsElsewhere(t *testing.T) {
	t.Parallel()
	text := change{spec, "R2 — ", "R2: "}.apply(t)[spec]
	before, after := lint.Checker{}.File(spec, text)[0], lint.Checker{}.File(spec, append([]byte("\n\n"), text...))[0]
	if before.ID != after.ID || before.Location != "spec.md:21:1#R2" || after.Location != "spec.md:23:1#R2" {
		t.Errorf("%s at %s became %s at %s", before.ID, before.Location, after.ID, after.Location)
	}
}
