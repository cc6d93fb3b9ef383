package terse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/terse"
)

var (
	context = terse.Options{}
	message = terse.Options{Kind: terse.Message}
	runtime = terse.Options{Kind: terse.Message, Runtime: true}
)

// listed gives findings as "line:col id excerpt", joined by " | ".
func listed(findings []terse.Finding) string {
	parts := make([]string, len(findings))
	for i, f := range findings {
		parts[i] = fmt.Sprintf("%d:%d %s %s", f.Line, f.Col, f.Rule.ID(), f.Excerpt)
	}
	return strings.Join(parts, " | ")
}

func words(n int) string { return strings.TrimSpace(strings.Repeat("word ", n)) }

func TestCheckFindings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		opts       terse.Options
		text, want string
	}{
		{context, "the " + words(19) + ". " + words(19), ""},
		{context, "the " + words(19) + ". " + words(20), "0:0 C1 2.5 articles per 100 prose words (1/40), limit 2.0"},
		{context, "the " + words(24) + ". " + words(25), ""},
		{context, "A380 a11y A-series -a " + words(20) + ". " + words(20), ""},

		{context, "Run it in\norder to see.", "1:8 C2 in order to"},
		{context, "Take note. That fails.", ""},
		{context, "based `x` on y", ""},
		{context, "based --fast on y", ""},
		{context, "é pro**bab**ly, pro bably", "1:3 C3 probably"},
		{context, `Never say "just" or 'let me' or “really”; user's rule, just so`, "1:56 C3 just"},
		{context, "see docs/just/a.md, --just, just@example.test, [x](just), https://example.test/just", ""},
		{context, "# Just a heading\n\n<!-- just\nso -->\n\n    just code\n", ""},
		{context, "Just a heading\n---\n\nJust a title\n===\n", ""},
		{context, "just text.\n---\n\njust\ntext\n---\n", "1:1 C3 just | 4:1 C3 just"},
		{context, "a\rb", "1:2 C4 U+000D control"},
		{context, "| a | b |\n|---|---|\n| just | `really` |\n", "3:3 C3 just"},
		{context, "<details>\nreally\n</details>\n", "2:1 C3 really"},
		{context, "- **Tasks**: just 3 | **Bugs**: 4\n- **Tasks**: just 3\n", "2:14 C3 just"},
		{context, "a\r\njust\r\n", "2:1 C3 just"},

		{context, "\x1b[31mred\x1b[0m", "1:1 C4 ANSI escape"},
		{context, "a\u2028b", "1:2 C4 U+2028 line separator"},
		{context, "```\na\u200bb ─\n```\n`✅` \x07", "2:2 C4 U+200B default-ignorable | 4:5 C4 U+0007 control"},
		{context, "done ✅ ─", "1:6 C4 U+2705"},
		{context, "a\xffb", "1:2 C4 invalid UTF-8"},
		{context, "cafe\u0301\tok", ""},

		{context, words(30), ""},
		{context, "Hi.\n" + words(31), "2:1 C5 31 words: word word word word word word ..."},
		{context, words(20) + " -> " + words(20) + " → " + words(20) + "; " + words(20) + ".” " + words(20), ""},
		{context, "- " + words(20) + "\n- " + words(20), ""},
		{context, words(20) + " https://example.test. " + words(20), ""},

		{context, "<!-- terse:off -->\njust ✅\n<!-- terse:on -->\nreally", "4:1 C3 really"},
		{context, "<!-- caveman:off -->\n\njust\n\n<!-- terse:on -->", ""},
		{context, "a\n\n<!-- terse:off -->\njust", "3:1 C6 <!-- terse:off --> has no <!-- terse:on -->"},
		{context, "```\n<!-- terse:off -->\n```\njust", "4:1 C3 just"},

		{terse.Options{MaxWords: 3}, "one two `x` 7 three", ""},
		{terse.Options{MaxWords: 3}, words(4), "0:0 C7 4 prose words, limit 3"},
		{terse.Options{MaxTokens: 5}, words(4), ""},
		{terse.Options{MaxTokens: 4}, "# " + words(3), "0:0 C8 5 estimated tokens, limit 4"},

		{context, "we did", ""},
		{message, "We’re done, thanks; we're done", `1:13 C9 politeness "thanks" | 1:1 C9 pronoun "we're"`},

		{runtime, `said "just" and ` + "`really`", "1:6 C3 just | 1:17 C3 really"},
		{runtime, "ok\n\n    just code", "3:5 C3 just"},
		{runtime, "# just", "1:1 C11 heading | 1:3 C3 just"},
		{runtime, "```\nx\n```", "1:1 C11 code fence"},
		{runtime, "<!-- x -->", "1:1 C11 HTML comment"},
		{runtime, "<!-- terse:off -->\n<!-- terse:on -->", "1:1 C11 off region | 2:1 C11 off region"},
		{runtime, "| x |", "1:1 C11 table row"},
		{runtime, "- **X**: 1 | **Y**: 2", "1:1 C11 ledger row"},
		{runtime, "x\n===", "1:1 C11 heading | 2:1 C11 underline or rule"},
		{runtime, "w<wbr>x", "1:2 C11 HTML tag"},
		{runtime, "x <y>z</y>", "1:7 C11 HTML tag"},
		{runtime, "w&#101; x", "1:2 C11 HTML entity"},
		{runtime, "[x](y)", "1:5 C11 Markdown link"},
		{runtime, "[x]: y", "1:1 C11 Markdown link"},

		{runtime, "evidence: logs/my run.log sha256:0123456789ab lines:4", ""},
		{runtime, "evidence: just trust sha256:0123456789ab lines:4", "1:11 C3 just"},
		{runtime, "evidence: none", ""},
		{runtime, "Evidence: x.log sha256:0123 lines:4", "1:1 C12 want evidence: <path> sha256:<12 hex> lines:<n>"},
		{message, "evidence: x.log sha256:0123 lines:4", ""},

		{context, "a\n\n````go\njust\n```\n", "3:1 C13 ````go has no closing ````"},
		{context, "~~~", "1:1 C13 ~~~ has no closing ~~~"},
		{context, "- a\n  ```\n  just\n\n  ```\n", ""},
	} {
		if got := listed(check(t, c.text, c.opts).Findings); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestASentenceInACodeSpanIsNoExactError(t *testing.T) {
	t.Parallel()
	for span, passes := range map[string]bool{
		"It is all done.": false,
		"I think that the tests are probably fine now":                false,
		"the file is missing":                                         true,
		"error: You are not allowed to do this in a bare repository.": true,
		"git log --no-merges --reverse main and the other one":        true,
		"the value 'x' is not one that this option takes":             true,
	} {
		text := "verdict: fail\nchanged: none\nran: none\nevidence: none\nopen: `" + span + "`"
		if got := check(t, text, terse.Options{Kind: terse.Return, Runtime: true}); got.Passed() != passes {
			t.Errorf("%q: %s", span, listed(got.Findings))
		}
	}
}

func TestTechnicalWordsAreNotGrammar(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"us-east-1", "I/O", "A/B", "EU/US", "5 am", "10:30 AM", "5am", "5 a.m.", "40 us", "List<T>", "Map<K, V>", "List<A>",
		"m[i][j]", "a[i]", "f(a)", "i.e.", "is_valid", "errors.Is(err)", "left as is", "as-is", "A-series", "<path>", "R&D; x",
		"/usr/it", "./a", "../it/a", "it/is.go:12:3", "(src/we/are/)", `C:\it\is`, `\\host\it`, "-i", "-I/usr/it", "/DIT=1", "--do-it=yes",
		"we@example.test", "HTTPS://example.test/it_(is)",
	} {
		for _, opts := range []terse.Options{message, runtime} {
			if got := check(t, "saw "+text+" there", opts).Findings; len(got) > 0 {
				t.Errorf("%q, runtime %v: %s", text, opts.Runtime, listed(got))
			}
		}
	}
}

func TestDisguisedWordsAreCaught(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"w.e", "W-E", "w_e", "ｗｅ", "w\u200be", "w\u00ade", "ⓦⓔ", "⒲⒠", "𝐰𝐞", "ᴡᴇ", "ʷᵉ", "we\u0301", "**we**", "(we)",
		"done,we", "we/they", "we—ship", "we_are", "we-are-1", "--we", "/we", "x'we",
	} {
		for _, opts := range []terse.Options{message, runtime} {
			findings := check(t, "saw "+text+" there", opts).Findings
			if !slices.ContainsFunc(findings, func(f terse.Finding) bool { return f.Excerpt == `pronoun "we"` }) {
				t.Errorf("%q, runtime %v: %s", text, opts.Runtime, listed(findings))
			}
		}
	}
}

func TestShape(t *testing.T) {
	t.Parallel()
	const rest = "changed: none\nran: none\nevidence: none\nopen: none\n"
	for text, want := range map[string]string{
		"verdict: pass\n" + rest: "",
		"\n- VERDICT: `pass`\n- open: none\n- ran: none\n- evidence: none\n- changed:\n  - x.go\nextra line": "",
		"verdict: fail `open x.go: the file is missing ✖, probably task: gone`\n" + rest:                     "",

		"verdict:\n" + rest:                       "1:1 C10 empty verdict field",
		"verdict:  \npass\n" + rest:               "1:1 C10 empty verdict field",
		"verdict: pass\n" + rest[:len(rest)-5]:    "5:1 C10 empty open field",
		"Summary\nverdict: pass\n" + rest:         "1:1 C10 verdict must be first",
		"verdict: pass task: 1\n" + rest:          "1:15 C10 one schema field per line",
		"verdict: pass\n" + rest + "ran: again\n": "6:1 C10 duplicate ran field",
		"verdict: pass\nchanged: none\nran: none": "0:0 C10 missing evidence field | 0:0 C10 missing open field",
	} {
		for _, isRuntime := range []bool{false, true} {
			if got := listed(check(t, text, terse.Options{Kind: terse.Return, Runtime: isRuntime}).Findings); got != want {
				t.Errorf("%q, runtime %v:\n got %s\nwant %s", text, isRuntime, got, want)
			}
		}
	}
	brief := terse.Options{Kind: terse.Brief}
	if got := listed(check(t, "goal: x\ninputs: y\nreturn: z\nevidence: none", brief).Findings); got != "0:0 C10 missing task field" {
		t.Errorf("brief: %s", got)
	}
}

func TestReportSortsEveryStyleRule(t *testing.T) {
	t.Parallel()
	for kind, want := range map[terse.Kind][]int{"": nil, terse.Message: {1}, terse.Brief: {1, 5}, terse.Return: {1, 5, 7}} {
		report := check(t, "x", terse.Options{Kind: kind})
		var got []int
		for _, rule := range report.Mechanical {
			got = append(got, rule.Number)
		}
		if !slices.Equal(got, want) || len(got)+len(report.Advisory) != 8 {
			t.Errorf("%q: mechanical %v, want %v; %d advisory", kind, got, want, len(report.Advisory))
		}
	}
}

func TestEveryRuleIsExplained(t *testing.T) {
	t.Parallel()
	for _, rule := range terse.Rules() {
		if about := rule.Explain(); about.What == "" || about.Why == "" {
			t.Errorf("%s has no explanation", rule)
		}
	}
}

// Text is read eight bytes at a time, so every byte is tried in every place.
func TestEveryByteInEveryPlace(t *testing.T) {
	t.Parallel()
	for b := range 256 {
		for at := range 20 {
			text := []byte("~b! defg hijklmnop q")
			text[at] = byte(b)
			if got, want := terse.Estimate(string(text)), len(strings.Fields(string(text)))*13/10; got != want {
				t.Fatalf("Estimate(%q) = %d, want %d", text, got, want)
			}
			noisy := b > '~' || b < ' ' && b != '\t' && b != '\n'
			if report := check(t, string(text), context); report.Passed() == noisy {
				t.Fatalf("%q has the findings %v", text, report.Findings)
			}
		}
	}
}

func TestEstimate(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int{"": 0, "\ta b\n\n": 2, "a\u3000b\r\nc\u00a0d": 5, words(6): 7, words(10): 13} {
		if got := terse.Estimate(text); got != want {
			t.Errorf("Estimate(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	if _, err := terse.Check("x", terse.Options{Kind: "memo"}); err == nil || !strings.Contains(err.Error(), `"memo"`) {
		t.Errorf("unknown kind: %v", err)
	}
	for text, want := range map[string]string{strings.Repeat("x", 4<<20+1): "limit of 4 MiB", strings.Repeat(">", 101) + "x": "limit of 100"} {
		_, checkErr := terse.Check(text, context)
		_, floorErr := terse.Floor("x", text)
		_, compressErr := terse.Compress(text)
		for _, err := range []error{checkErr, floorErr, compressErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}
