package terse

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestCompress(t *testing.T) {
	t.Parallel()
	const same = "\x00"
	for text, want := range map[string]string{
		"": "",
		"\x1b[1;31ma\x1b[0m \x1b]0;title\ab\x1b(B\r\n": "a b\n",
		"a   b\t\tc \n  d  `e   f`   \n":               "a b c\n  d `e   f`\n",
		"a\n\n \n\nb\n":                                "a\n\nb\n",
		"retry\nretry\nretry\ndone":                    "retry (x3)\ndone",
		"> retry\n> retry\n":                           "> retry (x2)\n",
		"one    \ntwo":                                 "one  \ntwo",
		"é\u00a0\u00a0x  y":                            "é\u00a0\u00a0x y",

		"a \x1b]0;never ends\nb":                                   same,
		"one  \none  \none\\\none\\\nend":                          same,
		"- step\n- step\n\n1. go\n1. go\n":                         same,
		"Never push\nNever push\n":                                 same,
		"```\na   b\n\n\n\nx\nx\n```\n":                            same,
		"    a   b\n\n\n    c\n":                                   same,
		"# a   b\n| a   | b |\n|---|---|\n|x|y|\n|x|y|\n":          same,
		"<!-- terse:off -->\na   b\n\n\nc\n<!-- terse:on -->\n":    same,
		"<!--\na   b\n\n\n-->\n<pre>\na   b\n\n\nc\nc\n</pre>\n":   same,
		"---\nkey:   1\n\n\nother: 2\n---\n-   item\n\n    more\n": same,
	} {
		if want == same {
			want = text
		}
		if got, err := Compress(text); err != nil || got != want {
			t.Errorf("Compress(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

// anyText draws Markdown in which lines repeat and markup is left half open.
func anyText(t *rapid.T) string {
	piece := rapid.SampledFrom([]string{
		"word", "not", "MUST", "ADR-12", "24h", "5", "h", "https://example.test/a", "`a  b`", "`", "[a](b)", "[", "](", ")", "<!-- m -->",
		" ", " ", "   ", "\t", "\u00a0", "\\", "\r", "\x1b[1m", "\x1b", "|", "**",
	})
	opener := rapid.SampledFrom([]string{"", "", "", "", "- ", "1. **", "> ", "# ", "    ", "```", "[r]: ", "---"})
	var b strings.Builder
	for range rapid.IntRange(0, 8).Draw(t, "lines") {
		line := opener.Draw(t, "opener") + strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "pieces"), "") + "\n"
		b.WriteString(strings.Repeat(line, rapid.IntRange(1, 3).Draw(t, "repeats")))
	}
	return b.String()
}

func TestCompressPassesFloor(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) { requireLossless(t, anyText(t)) })
}

func requireLossless(t rapid.TB, text string) {
	short, err := Compress(text)
	if err != nil {
		return
	}
	if lost, err := Floor(text, short); err != nil || len(lost) > 0 {
		t.Fatalf("%q -> %q: lost %v, %v", text, short, lost, err)
	}
	kept := strings.Fields(short)
	for word := range strings.FieldsSeq(normalize(text)) {
		if !slices.Contains(kept, word) {
			t.Fatalf("%q -> %q: lost the word %q", text, short, word)
		}
	}
}

func FuzzCompress(f *testing.F) {
	for _, seed := range []string{"a  b\na  b\n\n\n- `c\n  d`  \ne", "\x1b[\x1b[0mm\r\r\n", "```go\n/* a */ b\n", "[a]:\n[a]:\n", "-\t\tx\u00a0 \n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { requireLossless(t, text) })
}
