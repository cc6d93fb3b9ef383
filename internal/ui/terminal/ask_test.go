package terminal

import (
	"io"
	"strings"
	"testing"
)

func TestOnlyAKeyThatIsMeantAnswers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reads []string
		want  byte
	}{
		"a key":               {[]string{"a"}, 'a'},
		"a capital":           {[]string{"D"}, 'd'},
		"a word and Enter":    {[]string{"diff\r"}, 'f'},
		"after another key":   {[]string{"x", "\r", "d"}, 'd'},
		"arrow keys":          {[]string{"\x1b[A", "\x1bOA", "\x1b[1;5D", "f"}, 'f'},
		"an arrow, in pieces": {[]string{"\x1b", "[", "A", "\x1bO", "D", "f"}, 'f'},
		"a paste":             {[]string{"a pasted line\r", "f"}, 'f'},
		"Ctrl-C":              {[]string{"\x03", "a"}, Quit},
		"a closed terminal":   {nil, Quit},
	} {
		var reads []io.Reader
		for _, text := range c.reads {
			reads = append(reads, strings.NewReader(text))
		}
		if got, err := readKey(io.MultiReader(reads...), []string{"[a]pprove", "[d]ecline", "di[f]f", "[q]uit"}); got != c.want || err != nil {
			t.Errorf("%s: got %c, %v; want %c", name, got, err, c.want)
		}
	}
}
