// Package corpus generates realistic artifacts for benchmarks and tests. They
// are well formed, about 13 KB each, and the same for the same seed.
package corpus

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// Files lists the artifacts of a generated run.
func Files() []string {
	return []string{"spec.md", "plan.md", "review-01.md", "verification-report.md"}
}

// Run returns the artifacts of one run by file name. They cite each other correctly.
func Run(seed int) map[string][]byte {
	files := map[string][]byte{}
	for i, write := range []func(*writer){(*writer).spec, (*writer).plan, (*writer).review, (*writer).verification} {
		w := &writer{rand: rand.New(rand.NewPCG(uint64(seed), uint64(i)))}
		write(w)
		files[Files()[i]] = []byte(w.String())
	}
	return files
}

// Artifact returns the name and text of the nth artifact that Write makes.
func Artifact(n int) (name string, text []byte) {
	name = Files()[n%len(Files())]
	return name, Run(n / len(Files()))[name]
}

// Write puts n artifacts into run folders below dir, and returns their paths.
func Write(dir string, n int) ([]string, error) {
	var paths []string
	for seed := 0; len(paths) < n; seed++ {
		folder := filepath.Join(dir, "runs", fmt.Sprintf("run-%04d", seed))
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return nil, err
		}
		files := Run(seed)
		for _, name := range Files()[:min(len(files), n-len(paths))] {
			paths = append(paths, filepath.Join(folder, name))
			if err := os.WriteFile(filepath.Join(folder, name), files[name], 0o666); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
}

const (
	requirements = 10
	criteriaEach = 4
)

type writer struct {
	strings.Builder
	rand *rand.Rand
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *writer) section(name, body string) { w.line("## %s\n\n%s\n", name, body) }

func (w *writer) spec() {
	w.line("# Specification: %s\n", w.title())
	w.section("Context", w.plain()+" "+w.text(2)+"\n\n"+w.text(3)+"\n\n"+w.list(3))
	w.line("## Requirements\n")
	for r := 1; r <= requirements; r++ {
		w.line("### R%d — %s\n\n%s\n\n**Acceptance criteria:**\n", r, w.title(), w.text(3))
		for c := 1; c <= criteriaEach; c++ {
			w.line("- [ ] AC%d.%d — %s\n  Check: %s.", r, c, w.sentence(), w.clause())
		}
		w.line("")
	}
	w.line("## Assumptions\n")
	for range 5 {
		w.line("- **ASSUMPTION:** %s → resolved as %s because %s.", w.clause(), w.clause(), w.clause())
	}
	w.line("\n## Out of scope\n\n%s", w.list(5))
}

func (w *writer) plan() {
	w.line("# Technical Plan: %s\n", w.title())
	w.section("Approach", w.plain()+" "+w.text(2)+"\n\n"+w.text(4)+"\n\n"+w.text(3)+"\n\n"+w.list(4))
	w.line("## Interface contracts\n")
	for range 7 {
		w.line("%s\n\n```go\n// %s\nfunc %s(ctx context.Context, id string) (*Result, error)\n```\n", w.text(3), w.plain(), w.symbol())
	}
	w.line("## Decisions (ADRs)\n")
	for n := 1; n <= 9; n++ {
		w.line("### ADR-%d: %s\n\n- **Choice:** %s\n- **Rejected:** %s %s\n- **Consequences:** %s %s\n",
			n, w.title(), w.text(3), w.plain(), w.text(1), w.plain(), w.text(1))
	}
	w.line("## Requirement → task mapping\n\n| Requirement | Task(s) |\n| --- | --- |")
	for r := 1; r <= requirements; r++ {
		w.line("| R%d | 01-core |", r)
	}
	w.line("\n## Risks\n\n%s", w.list(22))
}

func (w *writer) review() {
	w.line("# Review Report: 01-core\n\n**Verdict:** request-changes\n**Round:** 1 of 3\n**Diff reviewed:** commit %07x\n", w.rand.Uint32()>>4)
	w.line("## Findings\n")
	for n := 1; n <= 14; n++ {
		w.line("### F%d — %s — %s\n\n- **Where:** `%s`\n- **Failure scenario:** %s\n- **Requirement:** R%d\n- **Fix:** %s\n",
			n, w.pick("blocking|major|minor"), w.title(), w.cite(), w.text(5), 1+n%requirements, w.sentence())
	}
	w.section("Coverage", w.plain())
	w.line("| Requirement | Where | Mechanism checked | Status |\n| --- | --- | --- | --- |")
	for n := range 2 * requirements {
		w.line("| R%d | `%s` | %s | ✓ AC%[1]d.1 |", 1+n/2, w.cite(), w.clause())
	}
	w.line("\n## Boundary check\n\n%s", w.text(3))
}

func (w *writer) verification() {
	w.line("# Verification Report: core\n\n**Verdict:** pass\n**Change verified:** commit %07x\n**Environment:** local\n", w.rand.Uint32()>>4)
	w.line("## Results\n\n| Criterion | Verdict | Evidence |\n| --- | --- | --- |")
	for n := range requirements * criteriaEach {
		w.line("| AC%d.%d | verified | see E%d |", 1+n/criteriaEach, 1+n%criteriaEach, n+1)
	}
	for n := range requirements * criteriaEach {
		w.line("\n### E%d — AC%d.%d\n\n```text\n$ go test ./internal/store -run Test%s\nok  example/internal/store  0.%03ds\n```\n\n%s",
			n+1, 1+n/criteriaEach, 1+n%criteriaEach, w.symbol(), w.rand.IntN(1000), w.text(2))
	}
	w.line("")
	w.section("Beyond the happy path", w.plain()+"\n\n"+w.list(4))
	w.line("## Gaps\n\n%s %s", w.plain(), w.text(2))
}
