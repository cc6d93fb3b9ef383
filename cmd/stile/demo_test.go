package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

// The demo is a newcomer's first command, on a machine with nothing set up.
func TestTheDemoNeedsOnlyGitAndSh(t *testing.T) {
	t.Parallel()
	home, tools, dir := t.TempDir(), t.TempDir(), t.TempDir()
	for _, name := range []string{"git", "sh"} {
		if err := os.Symlink(testenv.Program(t, name), filepath.Join(tools, name)); err != nil {
			t.Fatal(err)
		}
	}
	stile := func(args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "stile", args...)
		cmd.Dir, cmd.Env = dir, append(testenv.Vars(home), "PATH="+tools)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("stile %s: %v\n%s", args, err, out)
		}
		return string(out)
	}

	played := stile("demo", "--dir", dir)
	for _, want := range []string{"agents are scripted", "✕ bounced: runs/paging/spec.md", "checks failed: check-changed: With the base's test/expect.sh", "→ demo approves G3", "paging is done, on branch run/paging", "stile land paging"} {
		if !strings.Contains(played, want) {
			t.Errorf("the demo does not say %q", want)
		}
	}
	seconds := regexp.MustCompile(`\(\d+s,`)
	for line := range strings.Lines(readmeTranscript(t)) {
		if !strings.Contains(seconds.ReplaceAllString(played, "(0s,"), line) {
			t.Errorf("the README shows a line that the demo does not print: %s", line)
		}
	}
	if t.Failed() {
		t.Log(played)
	}
	log := stile("log", "paging")
	for _, want := range []string{"bounced spec.md", "[answer: grow]", "metered reviewer(01-count r2)", "G0 approved by demo"} {
		if !strings.Contains(log, want) {
			t.Errorf("the history lacks %q:\n%s", want, log)
		}
	}
	stile("verify")

	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == ".git" {
			t.Errorf("the demo left the workspace %s", path)
		}
		return nil
	})
}

func readmeTranscript(t *testing.T) string {
	t.Helper()
	readme, err := os.ReadFile("../../README.md")
	_, rest, _ := strings.Cut(string(readme), "```text\n")
	transcript, _, _ := strings.Cut(rest, "```")
	if transcript == "" {
		t.Fatal("the README has no transcript:", err)
	}
	return transcript
}
