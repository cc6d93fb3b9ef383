package importer

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/text/textfile"
)

// imported writes files to a folder and imports it. The result must pass the gate.
func imported(t *testing.T, files map[string]string, templates template.Set) *Result {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "feature")
	testenv.Write(t, dir, files)
	result, err := Import(dir, templates)
	if err != nil {
		t.Fatal(err)
	}
	mustPass(t, result, templates)
	return result
}

func mustPass(t *testing.T, result *Result, templates template.Set) {
	t.Helper()
	run := artifact.ParseRun("runs/x", map[string][]byte{template.IntentBrief: result.Brief, template.Spec: result.Files[template.Spec]})
	for _, findings := range (lint.Checker{Templates: templates}).Run(run) {
		for _, f := range findings {
			if f.Severity == agc.Blocking {
				t.Errorf("%s%s", f.Text(), result.Files[template.Spec])
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	many := map[string]string{"spec.md": "- FR-1: x"}
	for i := range maxFiles {
		many[fmt.Sprint(i)] = ""
	}
	const layouts = "a Spec Kit feature (specs/NAME, with spec.md), an OpenSpec change (openspec/changes/NAME, with proposal.md and specs/) or a Kiro spec"
	for name, c := range map[string]struct {
		files      map[string]string
		path, want string
	}{
		"nothing there":     {nil, "absent", "absent does not exist; import takes the folder of " + layouts},
		"another folder":    {map[string]string{"README.md": "# Hi"}, ".", "is not recognised; import takes the folder of " + layouts},
		"another file":      {map[string]string{"spec.md": "- FR-1: x", "notes.md": ""}, "notes.md", "notes.md is not recognised"},
		"too high up":       {map[string]string{".kiro/specs/login/requirements.md": ""}, ".", filepath.Join(".kiro", "specs", "login")},
		"no requirement":    {map[string]string{"spec.md": "# Notes\n\n```\n- **FR-001**: fenced\n```\n"}, ".", "holds no requirement; import takes the folder of " + layouts},
		"no deltas":         {map[string]string{"proposal.md": "## Why\nBecause."}, ".", "looks like an OpenSpec change, but holds no requirement"},
		"binary":            {map[string]string{"bugfix.md": "\x00\x01\x02\x00\x00\xff\x00"}, ".", "bugfix.md: "},
		"nested too deeply": {map[string]string{"spec.md": strings.Repeat(">", 200)}, ".", "limit of 100"},
		"oversized":         {map[string]string{"spec.md": strings.Repeat("a", textfile.MaxSize+1)}, ".", "4 MiB"},
		"too many files":    {many, ".", "limit of 500 files"},
	} {
		dir := t.TempDir()
		testenv.Write(t, dir, c.files)
		_, err := Import(filepath.Join(dir, c.path), template.Set{})
		if fault.KindOf(err) != fault.Usage || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestOnlyPlainVisibleFilesAreCopied(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	const spec = "\ufeff- **FR-001**: It MUST work.\r\n"
	testenv.Write(t, root, map[string]string{"secret": "s", "f/spec.md": spec, "f/.env": "s", "f/.git/config": "s", "f/contracts/api.yaml": "a: 1"})
	if err := os.Symlink(filepath.Join(root, "secret"), filepath.Join(root, "f", "plan.md")); err != nil {
		testenv.Missing(t, "symbolic links")
	}
	result, err := Import(filepath.Join(root, "f", "spec.md"), template.Set{})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Files) != 3 || string(result.Files["import/spec.md"]) != spec || string(result.Files["import/contracts/api.yaml"]) != "a: 1" {
		t.Errorf("files: %q", result.Files)
	}
	want := "[{.env 0 not copied: it is hidden} {.git 0 not copied: it is hidden} {plan.md 0 not copied: it is a link or a special file}]"
	if got := fmt.Sprint(result.Remarks); got != want {
		t.Errorf("remarks: %s", got)
	}
}

func TestRepositoryContractsAreMet(t *testing.T) {
	t.Parallel()
	templates := template.With(map[string][]byte{
		template.Spec:        []byte("## Requirements\n## Security\n## Out-of-Scope"),
		template.IntentBrief: []byte("## Sponsor"),
	})
	result := imported(t, map[string]string{"spec.md": "- **FR-001**: It MUST work."}, templates)
	if spec := string(result.Files[template.Spec]); !strings.Contains(spec, "## Security") || strings.Contains(spec, "Out-of-Scope") {
		t.Error(spec)
	}
}

func FuzzImport(f *testing.F) {
	for _, example := range examples() {
		for _, text := range example.files {
			f.Add(text)
		}
	}
	f.Fuzz(survives)
}

func TestShuffledDocuments(t *testing.T) {
	t.Parallel()
	lines := []string{"", "", "", "```", "  ~~~", "> ```", "- ```", "\t- x", "<!--", "- <pre>", "-", "1.", "| a |\n|---|", "===", "[a]: b", "- FR-1", "#"}
	for _, example := range examples() {
		for _, name := range slices.Sorted(maps.Keys(example.files)) {
			lines = append(lines, strings.Split(example.files[name], "\n")...)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		var text strings.Builder
		for range 25 {
			text.WriteString(lines[random.IntN(len(lines))] + "\n")
		}
		survives(t, text.String())
	}
}

// survives imports a text in every layout, and requires a refusal or a whole spec.
func survives(t *testing.T, text string) {
	for _, layout := range layouts() {
		files := map[string][]byte{}
		for _, name := range append(layout.mains, "tasks.md", "specs/a/spec.md") {
			files[name] = []byte(text)
		}
		result, err := convert(&folder{dir: "f", name: "f", layout: layout, files: files}, template.Set{})
		if err != nil {
			if fault.KindOf(err) != fault.Usage {
				t.Fatal(err)
			}
			continue
		}
		// No copied text may swallow the sections and requirements that follow it.
		spec, brief := artifact.ParseSpec(result.Files[template.Spec]), artifact.ParseBrief(result.Brief)
		if spec.Err != nil || brief.Err != nil {
			continue // copying has carried it past a limit, which staging reports
		}
		if len(spec.Requirements) < result.Found[0].N || spec.Criterion("AC1.1") == nil || spec.Section("Out of scope") == nil || brief.Section("Out of scope") == nil {
			t.Fatalf("%s:\n%s\n%s", layout.ID, result.Files[template.Spec], result.Brief)
		}
	}
}

// BenchmarkImport shows time per byte staying level up to the size limit.
func BenchmarkImport(b *testing.B) {
	const story = "### User Story 1\n\nText [NEEDS CLARIFICATION: why]\n\n1. **Given** a, **Then** b\n\n## Other\n\nLeft.\n\n- **FR-1**: c\n\n"
	for _, size := range []int{textfile.MaxSize / 16, textfile.MaxSize} {
		text := []byte(strings.Repeat(story, size/len(story)))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := convert(&folder{layout: layouts()[2], files: map[string][]byte{"spec.md": text}}, template.Set{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
