package words_test

import (
	"testing"

	"github.com/stile/stile/internal/text/words"
)

func TestPhrases(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{words.Count(1, "job"), "1 job"},
		{words.Count(0, "job"), "0 jobs"},
		{words.Count(2, "criterion", "criteria"), "2 criteria"},
		{words.Clip("naïve", 5), "naïve"},
		{words.Clip("naïve", 4), "naï…"},
		{words.List(nil), ""},
		{words.List([]string{"a"}), "a"},
		{words.List([]string{"a", "b", "c"}), "a, b and c"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
