package render_test

import (
	"testing"

	"github.com/stile/stile/internal/render"
)

func TestMarkdownCannotEscapeItsPlace(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ got, want string }{
		{render.Inline("Vec<T> and `Vec<T>`"), "Vec\\<T> and `Vec<T>`"},
		{render.Inline(`already \<escaped> but not \\<this>`), `already \<escaped> but not \\\<this>`},
		{render.Inline("``a ` <b>`` `<c>"), "``a ` <b>`` \\`\\<c>"},
		{render.Inline("![x](y)\n<!-- z -->"), `\![x](y) \<!-- z -->`},
		{render.Code("go test"), "`go test`"},
		{render.Code("echo `date`"), "`` echo `date` ``"},
		{render.Fenced("```go\nx\n```"), "````text\n```go\nx\n```\n````"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
