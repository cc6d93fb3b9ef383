package report_test

import (
	"testing"

	"github.com/stile/stile/internal/format/report"
)

func TestMarkdownCannotEscapeItsPlace(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ got, want string }{
		{report.Inline("Vec<T> and `Vec<T>`"), "Vec\\<T> and `Vec<T>`"},
		{report.Inline(`already \<escaped> but not \\<this>`), `already \<escaped> but not \\\<this>`},
		{report.Inline("``a ` <b>`` `<c>"), "``a ` <b>`` \\`\\<c>"},
		{report.Inline("![x](y)\n<!-- z -->"), `\![x](y) \<!-- z -->`},
		{report.Code("go test"), "`go test`"},
		{report.Code("echo `date`"), "`` echo `date` ``"},
		{report.Fenced("```go\nx\n```"), "````text\n```go\nx\n```\n````"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
