package lint_test

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/lint"
)

// The files of the fixture run.
const (
	brief        = "intent-brief.md"
	spec         = "spec.md"
	plan         = "plan.md"
	firstTask    = "tasks/01-join.yaml"
	secondTask   = "tasks/02-accents.yaml"
	review       = "review-01.md"
	verification = "verification-report.md"
	release      = "release-plan.md"
)

// fixture returns a run in which nothing is wrong.
func fixture(tb testing.TB) map[string][]byte {
	tb.Helper()
	folder, files := os.DirFS("testdata/slugify"), map[string][]byte{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(folder, name)
		}
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return files
}

// change is the fixture with one text replaced.
type change struct{ file, old, new string }

func (c change) apply(tb testing.TB) map[string][]byte {
	tb.Helper()
	files := fixture(tb)
	if !strings.Contains(string(files[c.file]), c.old) {
		tb.Fatalf("%s does not hold %q", c.file, c.old)
	}
	files[c.file] = []byte(strings.Replace(string(files[c.file]), c.old, c.new, 1))
	return files
}

func checkRun(c lint.Checker, files map[string][]byte) []agc.Finding {
	found := c.Run(artifact.ParseRun("runs/slugify", files))
	found["state.yaml"] = c.File("runs/slugify/state.yaml", files["state.yaml"])
	var all []agc.Finding
	for _, name := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[name]...)
	}
	return all
}

// summary writes each finding as class:line.
func summary(findings []agc.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, f.Class+":"+strconv.Itoa(agc.ParseLocation(f.Location).Line))
	}
	return strings.Join(parts, " ")
}

func mustBeValid(tb testing.TB, findings []agc.Finding) agc.Response {
	tb.Helper()
	response := lint.Response(agc.Subject{Kind: agc.SubjectArtifact, Fingerprint: agc.Fingerprint(nil)}, findings)
	if err := response.Validate(); err != nil {
		tb.Fatalf("invalid response: %v\n%+v", err, findings)
	}
	return response
}
