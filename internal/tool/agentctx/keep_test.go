package agentctx

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/testenv"
)

// TestAnAddedLineSurvivesAnywhere adds a line at each place in a generated file.
func TestAnAddedLineSurvivesAnywhere(t *testing.T) {
	t.Parallel()
	const added = "Staging needs port 6543.\n"
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{Source: "# Rules\n\nSteps:\n1. Build.\n2. Test.\n\n```sh\nmake\n```\n\n| a |\n|---|\n| b |\n\n## Codex\n\n- Own.\n"})
	path := filepath.Join(dir, ".cursor", "rules", "agents.mdc")
	compile := func() string {
		if _, err := Compile(t.Context(), dir, false); err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	lines := slices.Collect(strings.Lines(compile()))
	for at := range len(lines) + 1 {
		testenv.Write(t, dir, map[string]string{".cursor/rules/agents.mdc": strings.Join(slices.Insert(slices.Clone(lines), at, added), "")})
		once := compile()
		if strings.Count(once, added) != 1 || compile() != once {
			t.Fatalf("added as line %d:\n%s", at+1, once)
		}
		if result, err := Verify(t.Context(), dir); err != nil || slices.ContainsFunc(result.Response.Findings, agc.Finding.Blocks) {
			t.Fatalf("added as line %d: %v %v", at+1, err, result.Response.Findings)
		}
	}
}
