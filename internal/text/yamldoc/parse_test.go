package yamldoc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/text/yamldoc"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func aliases(uses int) string {
	return "a: &a [1, 2, 3, 4, 5, 6, 7, 8, 9]\nb: [" + strings.Repeat("*a,", uses) + "]\n"
}

func TestParseRefuses(t *testing.T) {
	t.Parallel()
	laughs := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for _, tt := range []struct{ name, text, want string }{
		{"duplicate key", "a: 1\nb:\n  c: 1\n  'c': 2\n", `line 4: key "c" appears twice (first on line 3)`},
		{"unclosed list", "a: [1,\n  2\nb: 3\n", "from line 1"},
		{"tab", "a:\n\tb: 1\n", "line 2: "},
		{"control character", "a: 1\nb: é\nc: \x1b\n", "line 3: control characters"},
		{"second document", "a: 1\n---\nb: 2\n", "line 3: a second document"},
		{"unknown alias", "a: 1\nb: *x\n", "line 2: "},
		{"merge conflict", "a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", "line 2: an unresolved merge conflict"},
		{"deep flow", nested(101), "limit of 100"},
		{"very deep flow", nested(1 << 20), "limit of 100"},
		{"deep block", strings.Repeat("- ", 101) + "x", "limit of 100"},
		{"deep block and flow", strings.Repeat("- ", 60) + nested(41), "limit of 100"},
		{"cycle", "&a [*a]", "limit of 100"},
		{"many aliases", aliases(1001), "line 2: aliases expand to more than the limit of 10000"},
		{"aliases of aliases", laughs, "limit of 10000"},
	} {
		if _, err := yamldoc.Parse([]byte(tt.text)); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.name, err, tt.want)
		}
	}
}

func TestParseAcceptsUpToTheLimits(t *testing.T) {
	t.Parallel()
	for _, text := range []string{nested(100), strings.Repeat("- ", 100) + "x", aliases(1000), "---\na: 1\n---\n"} {
		if n, err := yamldoc.Parse([]byte(text)); err != nil || len(n.Content) == 0 {
			t.Errorf("Parse(%.20q…) = %v, %v", text, n, err)
		}
	}
}

func TestParseGivesNullForNothing(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "\n", "# only a comment\n", "---\n"} {
		if n, err := yamldoc.Parse([]byte(text)); err != nil || n == nil || !yamldoc.IsNull(n) {
			t.Errorf("Parse(%q) = %v, %v", text, n, err)
		}
	}
}

func TestGetAndPairsFollowAliases(t *testing.T) {
	t.Parallel()
	root, err := yamldoc.Parse([]byte("a: &x {k: v}\nb: *x\n"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for key, value := range yamldoc.Pairs(root) {
		got = append(got, key.Value+"="+yamldoc.Get(value, "k").Value)
	}
	if strings.Join(got, " ") != "a=v b=v" || yamldoc.Get(yamldoc.Get(root, "none"), "k") != nil {
		t.Errorf("got %v", got)
	}
}

func FuzzStringStaysText(f *testing.F) {
	for _, s := range []string{
		"", "plain words", "123", "007", "1e3", "1_000", "0x1F", "-0", "+.inf", ".5", "12:30", "2026-01-01", "2026-01-01T00:00:00Z",
		"yes", "No", "null", "~", "True", "<<", "- item", "-", "---", "...", "a: b", "a:", "a #b", "[a]", "a, b", "{a}", "why?", "*a", "&a", "!a",
		" lead", "trail ", "a\nb", "a\r\nb", "a\tb", "a\u2028b", "a\u0085b", "\ufeff", "\x00\x1b[0m", "\xff", `"quoted"`, "it's", `back\slash`,
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		want := strings.ToValidUTF8(s, "\ufffd")
		for _, layout := range []string{"k: 0\n", "{k: 0}\n"} {
			text := edit(t, layout, set(s, "k"))
			root, err := yamldoc.Parse([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			if n := yamldoc.Get(root, "k"); n.Tag != "!!str" || n.Value != want || strings.Count(text, "\n") != 1 {
				t.Fatalf("%q was written as %q", s, text)
			}
		}
	})
}
