package terse

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The short cuts around the inline parser must not change its answer.
func TestInlinesAgreeWithTheParser(t *testing.T) {
	t.Parallel()
	piece := rapid.SampledFrom([]string{"a", " ", "`", "`b c`", "``", "\n", "\n> ", "\\", "[", "](", ")", "![d](e)", "<", ">", "<i>", "<http://f>", "*"})
	rapid.Check(t, func(t *rapid.T) {
		text := "> x" + strings.Join(rapid.SliceOfN(piece, 0, 14).Draw(t, "pieces"), "")
		d, err := parse(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range d.passages {
			if got, want := d.inlines(p), d.parseInlines(p.lines); !slices.Equal(got, want) {
				t.Fatalf("%q: got %v, want %v", text, got, want)
			}
		}
	})
}
