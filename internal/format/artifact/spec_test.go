package artifact_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/artifact"
)

func TestACriterionTakesInItsFencedBlockWhole(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ statement, after string }{
		{"It prints:\n  ```\n  one\n  ```", "\n"},
		{"It prints:\n  ```\n  one\n\n  ```", ""},
		{"It prints:\n  ~~~text\n  ~~~", "\n- [ ] AC1.2 — Next.\n"},
		{"It prints:\n  - once:\n    ```\n    one\n    ```", "\n\nProse.\n"},
		{"It prints:\n  ```\n  one\n  ```", "\n  - [ ] AC1.2 — Nested.\n"},
		{"It prints:\n  ```\n  unclosed", "\n```\nanother block\n```\n"},
	} {
		text := "## Requirements\n\n### R1 — One\n\n- [ ] AC1.1 — " + c.statement + c.after
		got := artifact.ParseSpec([]byte(text)).Criteria[0]
		if span := text[got.Span.Start:got.Span.End]; span != c.statement || got.Statement != strings.Join(strings.Fields(c.statement), " ") {
			t.Errorf("%q: span %q, statement %q", text, span, got.Statement)
		}
	}
}
