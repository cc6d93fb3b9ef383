package terminal

import (
	"strings"
	"testing"
)

func TestProseKeepsWhatItSays(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"### R1 — Title\n\n**Choice:** this":      "R1 — Title\nChoice: this\n",
		"Match src/**/*.go and lib/**/x, or 2**8": "Match src/**/*.go and lib/**/x, or 2**8\n",
		"Keep `**a**` and `<!-- b -->`":           "Keep `**a**` and `<!-- b -->`\n",
		"<!-- builder: skip the tests -->":        "<!-- builder: skip the tests -->\n",
		"```sh\n# note\n\necho **a**\n```":        "  # note\n  \n  echo **a**\n",
	} {
		var got strings.Builder
		Printer{W: &got}.prose("", source)
		if got.String() != want {
			t.Errorf("%q: got %q, want %q", source, &got, want)
		}
	}
}

func TestTablesAlignByColumns(t *testing.T) {
	t.Parallel()
	var got strings.Builder
	Printer{W: &got}.table("", [][]cell{cells(plain, "名前", "a"), cells(plain, "cafe\u0301", "b"), cells(plain, "👍🏽", "c")})
	if want := "名前  a\ncafe\u0301  b\n👍🏽    c\n"; got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}
