package lint_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/corpus"
	"github.com/stile/stile/internal/format/lint"
)

// slips are changes with one meaning: repairing each gives the fixture back.
func slips() map[change]string {
	return map[change]string{
		{spec, "### R2 — ", "### R2: "}:                          "id-grammar",
		{spec, "### R2 — ", "### R2 - "}:                         "id-grammar",
		{spec, "### R2 — ", "### R2 – "}:                         "id-grammar",
		{spec, "### R2 — ", "### R2—"}:                           "id-grammar",
		{spec, "### R2 — ", "### R2 "}:                           "id-grammar",
		{spec, "### R2 — ", "### r-2. "}:                         "id-grammar",
		{spec, "### R2 — ", "## R2 — "}:                          "id-grammar",
		{spec, "### R2 — ", "#### **R2** -- "}:                   "id-grammar",
		{spec, "### R2 — ", "###R2 — "}:                          "id-grammar",
		{spec, "### R2 — Accents", "**R2 — Accents**"}:           "id-grammar",
		{spec, "AC1.1 — ", "AC1.1 - "}:                           "id-grammar",
		{spec, "AC1.1 — ", "**AC1.1** — "}:                       "id-grammar",
		{spec, "AC1.1 — ", "**AC1.1:** "}:                        "id-grammar",
		{spec, "AC1.1 — ", "**AC1.1 —** "}:                       "id-grammar",
		{spec, "AC1.2 — ", "`AC 1.2` "}:                          "id-grammar",
		{spec, "- AC2.1", "AC2.1"}:                               "id-grammar",
		{spec, "## Context", "### Context"}:                      "missing-section",
		{spec, "## Assumptions", "# Assumptions"}:                "missing-section",
		{spec, "## Assumptions", "##Assumptions"}:                "missing-section",
		{spec, "## Assumptions", "**Assumptions:**"}:             "missing-section",
		{spec, "## Assumptions", "## 3. Assumptions"}:            "missing-section",
		{plan, "ADR-1: ", "ADR-1 — "}:                            "id-grammar",
		{plan, "ADR-1: ", "Decision 1: "}:                        "id-grammar",
		{review, "**F1 — resolved**", "**F1 (resolved)**"}:       "disposition",
		{plan, "ADR-1: ", "ADR 1 : "}:                            "id-grammar",
		{review, "F1 — blocking — ", "F1 - blocking - "}:         "id-grammar",
		{review, "F1 — blocking — ", "F1 — blocking: "}:          "id-grammar",
		{review, "### F1", "#### F1"}:                            "id-grammar",
		{review, "F1 — resolved", "F1 - resolved"}:               "disposition",
		{review, "- **F1 — resolved", "**F1: resolved"}:          "disposition",
		{review, ":** request-changes", ":** request changes"}:   "verdict",
		{review, "**Verdict:** approve", "**Verdict**: approve"}: "verdict",
		{review, "**Verdict:** approve", "**Verdict: approve**"}: "verdict",
		{review, "**Verdict:** approve", "Verdict: approved"}:    "verdict",
		{verification, ":** pass", ":** passed."}:                "verdict",
		{verification, "| AC1.2 |", "| **AC1.2** |"}:             "id-grammar",
		{verification, "E2 — ", "E2: "}:                          "id-grammar",
		{release, "**Environment:**", "Environment:"}:            "missing-label",
	}
}

func TestSlipsAreRepaired(t *testing.T) {
	t.Parallel()
	var checker lint.Checker
	clean := fixture(t)
	for c, class := range slips() {
		files := c.apply(t)
		// Nothing else is found: the slip has not made an id vanish.
		findings := checkRun(checker, files)
		if len(findings) != 1 || findings[0].Class != class || findings[0].Remedy.Kind != agc.RemedyPatch || !findings[0].Blocks() {
			t.Errorf("%q: found %q, want one %s with a patch", c.new, summary(findings), class)
			continue
		}
		if edit := findings[0].Remedy.Edits[0]; !bytes.Contains(files[c.file], []byte(edit.Find)) || edit.Find == edit.Replace {
			t.Errorf("%q: the patch %+v does not apply", c.new, edit)
		}
		fixed, applied := checker.Fix(c.file, files[c.file])
		if !bytes.Equal(fixed, clean[c.file]) {
			t.Errorf("%q was repaired to:\n%s", c.new, fixed)
		}
		if verdict := mustBeValid(t, applied).Verdict; verdict != agc.Repaired {
			t.Errorf("%q: verdict %s", c.new, verdict)
		}
	}
}

func TestANumberedCriterionKeepsItsIndentation(t *testing.T) {
	t.Parallel()
	fixed, _ := lint.Checker{}.Fix(spec, change{spec, "- AC2.1", "1. AC2.1"}.apply(t)[spec])
	if !bytes.Contains(fixed, []byte("\n-  AC2.1 — ")) {
		t.Errorf("repaired to:\n%s", fixed)
	}
}

func utf16LE(text string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

// savings are ways in which editors store a text. None moves a line.
func savings() map[string]func(string) string {
	crlf := replacing("\n", "\r\n")
	return map[string]func(string) string{
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             crlf,
		"UTF-16":           func(s string) string { return utf16LE(crlf(s)) },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"trailing spaces":  replacing("\n", "  \n"),
		"star bullets":     replacing("\n- [", "\n* [", "\n- **Wh", "\n* **Wh", "\n- **Re", "\n* **Re"),
		"no-break spaces":  replacing("Titles with ", "Titles\u00a0with\u00a0", "## Out", "##\u00a0Out", "AC2.1 — `", "AC2.1\u00a0—\u00a0`"),
		"decomposed":       norm.NFD.String,
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	var checker lint.Checker
	clean := fixture(t)
	for _, c := range slices.Concat(slices.Collect(maps.Keys(slips())), slices.Collect(maps.Keys(breaches()))) {
		if !strings.HasSuffix(c.file, ".md") {
			continue
		}
		text := c.apply(t)[c.file]
		want := checker.File(c.file, text)
		for name, save := range savings() {
			saved := []byte(save(string(text)))
			if got := summary(checker.File(c.file, saved)); got != summary(want) {
				t.Errorf("%s, %.40q: found %q, want %q", name, c.new, got, summary(want))
			}
			if _, isSlip := slips()[c]; isSlip {
				want := save(string(clean[c.file]))
				if name == "UTF-16" { // a repair writes UTF-8
					want = savings()["CRLF"](string(clean[c.file]))
				}
				if fixed, _ := checker.Fix(c.file, saved); string(fixed) != want {
					t.Errorf("%s, %q: the repair changed other bytes", name, c.new)
				}
			}
		}
		headed := checker.File(c.file, append([]byte("---\ntitle: x\n## Context: y\n---\n"), text...))
		if !slices.EqualFunc(headed, want, func(a, b agc.Finding) bool { return a.ID == b.ID }) {
			t.Errorf("front matter, %.40q: found %q, want %q", c.new, summary(headed), summary(want))
		}
	}
}

func FuzzFile(f *testing.F) {
	names := slices.Sorted(maps.Keys(fixture(f)))
	for _, c := range slices.Concat(slices.Collect(maps.Keys(slips())), slices.Collect(maps.Keys(breaches()))) {
		f.Add(uint8(slices.Index(names, c.file)), c.apply(f)[c.file])
	}
	f.Fuzz(func(t *testing.T, which uint8, raw []byte) { holdsForAnyBytes(t, names[int(which)%len(names)], raw) })
}

// holdsForAnyBytes requires valid responses, and that a repair is final.
func holdsForAnyBytes(t *testing.T, name string, raw []byte) {
	t.Helper()
	var checker lint.Checker
	mustBeValid(t, checker.File(name, raw))
	fixed, applied := checker.Fix(name, raw)
	mustBeValid(t, append(applied, checker.File(name, fixed)...))
	if again, more := checker.Fix(name, fixed); len(more) > 0 || !bytes.Equal(again, fixed) {
		t.Fatalf("a second repair changes %s: %s", name, more[0].Remedy.Input)
	}
}

func TestMangledRunsGiveValidResponsesAndFinalRepairs(t *testing.T) {
	t.Parallel()
	pieces := strings.Split("\n¦\n\n¦ ¦\t¦\u00a0¦**¦*¦_¦`¦```¦#¦### ¦- ¦1. ¦> ¦|¦—¦ - ¦; ¦. A¦, a.go:1¦:¦.¦(¦)¦<!--¦-->¦<a b>¦---¦[ ]¦&amp;¦\\¦\"¦。¦"+
		"R1¦AC1.1¦ADR-1¦F1¦E1¦minor¦stands¦**Verdict:**¦Environment:¦Context¦pass", "¦")
	clean := fixture(t)
	names := slices.Sorted(maps.Keys(clean))
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		name := names[random.IntN(len(names))]
		lines := strings.SplitAfter(string(clean[name]), "\n")
		for range 1 + random.IntN(40) {
			line := &lines[random.IntN(len(lines))]
			chars := []rune(*line)
			at := min(random.IntN(20), len(chars))
			*line = string(chars[:at]) + pieces[random.IntN(len(pieces))] + string(chars[min(at+random.IntN(3), len(chars)):])
		}
		files := maps.Clone(clean)
		files[name] = []byte(strings.Join(lines, ""))
		holdsForAnyBytes(t, name, files[name])
		mustBeValid(t, checkRun(lint.Checker{}, files))
	}
}

func BenchmarkFile(b *testing.B) {
	for name, text := range corpus.Run(1) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				lint.Checker{}.File(name, text)
			}
		})
	}
}
