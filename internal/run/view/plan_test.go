package view

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A person approves what the groups show, so they must show every command exactly.
func TestGroupsGiveBackEachCommand(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.SampledFrom([]string{"go", "test", "-run", "A", "B", "C", "", "x\ny"})
		var commands []Command
		want := map[string]string{}
		for i, words := range rapid.SliceOfN(rapid.SliceOfN(word, 1, 4), 0, 30).Draw(t, "commands") {
			c := Command{For: fmt.Sprint("AC1.", i), Run: strings.Join(words, " ")}
			commands, want[c.For] = append(commands, c), c.Run
		}
		got := map[string]string{}
		for _, g := range group(commands) {
			if len(g.Variants) == 1 && g.Variants[0].Word+g.After != "" {
				t.Errorf("a lone command is in pieces: %+v", g)
			}
			for _, v := range g.Variants {
				for _, id := range v.For {
					got[id] += g.Before + v.Word + g.After
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	})
}
