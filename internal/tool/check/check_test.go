package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/corpus"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/check"
)

func TestWhatCannotBeReadNeverPasses(t *testing.T) {
	t.Parallel()
	for content, cause := range map[string]string{
		"\x00\x01\x02\xff\x00\x00\x89PNG":       "binary",
		strings.Repeat("a", textfile.MaxSize+1): "limit of 4 MiB",
	} {
		dir := t.TempDir()
		testenv.Write(t, dir, map[string]string{"spec.md": content})
		for _, path := range []string{dir, filepath.Join(dir, "spec.md")} {
			_, err := check.Check(t.Context(), check.Request{Paths: []string{path}})
			if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "spec.md") {
				t.Errorf("%s: error %v, want the file and %q", path, err, cause)
			}
		}
	}
}

func TestManyReviewsAreEachCheckedOnceAgainstTheSpec(t *testing.T) {
	t.Parallel()
	const reviews = 70
	dir, run := t.TempDir(), corpus.Run(1)
	files := map[string]string{"spec.md": string(run["spec.md"])}
	for n := range reviews {
		files[fmt.Sprintf("review-%02d.md", n)] = string(run["review-01.md"]) + "\nThe rule (R99) holds.\n"
	}
	testenv.Write(t, dir, files)
	result, err := check.Check(t.Context(), check.Request{Paths: []string{dir, dir, filepath.Join(dir, "spec.md")}})
	if err != nil {
		t.Fatal(err)
	}
	if result.Files != reviews+1 || len(result.Response.Findings) != reviews {
		t.Errorf("%d files and %d findings, want %d and %d", result.Files, len(result.Response.Findings), reviews+1, reviews)
	}
}

func TestARepairWritesThroughALinkAndKeepsTheMode(t *testing.T) {
	t.Parallel()
	dir, clean := t.TempDir(), string(corpus.Run(1)["spec.md"])
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "spec.md")
	if err := os.WriteFile(target, []byte(strings.Replace(clean, "R1 — ", "R1: ", 1)), 0o640); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		testenv.Missing(t, "symbolic links")
	}
	if _, err := check.Check(t.Context(), check.Request{Paths: []string{link}, Fix: true}); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(target)
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 || string(got) != clean {
		t.Errorf("the link's target is not the repaired file with its mode: %v, %v", info, err)
	}
}
