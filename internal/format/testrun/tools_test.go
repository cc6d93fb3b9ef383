package testrun_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/testrun"
)

var update = flag.Bool("update", false, "rewrite what testdata expects")

// TestRealTools runs each test runner on the project in its file of testdata.
// The file's comment has each command, and under it what must be read.
func TestRealTools(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"go", "pytest", "unittest", "node", "jest", "vitest", "mocha", "cargo"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			testenv.Heavy(t)
			path := os.Getenv("PATH")
			switch tool {
			case "jest", "vitest", "mocha":
				if os.Getenv("STILE_TEST_RUNNERS") == "" {
					testenv.Missing(t, "STILE_TEST_RUNNERS, the folder that scripts/install-test-runners fills")
				}
				path = filepath.Join(os.Getenv("STILE_TEST_RUNNERS"), "node_modules", ".bin") + string(filepath.ListSeparator) + path
			case "unittest":
				testenv.Program(t, "python3")
			default:
				testenv.Program(t, tool)
			}
			file := filepath.Join("testdata", tool+".txtar")
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			var got string
			for line := range strings.Lines(string(archive.Comment)) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					got += line + listing(watch(t, dir, path, command)) + "\n"
				}
			}
			if *update {
				archive.Comment = []byte(got)
				if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if got != string(archive.Comment) {
				t.Errorf("got\n%s\nwant\n%s", got, archive.Comment)
			}
		})
	}
}

// watch runs a command. One that starts with "REPORT=GLOB;" names its report files.
func watch(t *testing.T, dir, path, command string) testrun.Report {
	t.Helper()
	var reports string
	if rest, ok := strings.CutPrefix(command, "REPORT="); ok {
		reports, _, _ = strings.Cut(rest, ";")
	}
	watcher := testrun.Watch(dir, reports)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "PATH="+path), testrun.Env()...)
	output, _ := cmd.CombinedOutput() // most of them fail
	report, quiet, err := watcher.Read(string(output))
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("$ %s%s", command, quiet)
	if strings.Contains(quiet, "\n=== RUN") || strings.Contains(quiet, "\nPASSED ") {
		t.Errorf("%s: the output lists passing tests", command)
	}
	return report
}

// listing shows a report in an order that does not depend on timing. A "+" marks a test that has output.
func listing(r testrun.Report) string {
	var lines []string
	for _, test := range r.Tests {
		line := fmt.Sprintf("%-7s %s | %s", test.Outcome, test.Suite, test.Name)
		if test.Output != "" {
			line += " +"
		}
		lines = append(lines, strings.TrimSpace(line)+"\n")
	}
	slices.Sort(lines)
	head := fmt.Sprint(r.Tools)
	if r.Unnamed != (testrun.Counts{}) {
		head += fmt.Sprintf(" unnamed %+v", r.Unnamed)
	}
	if r.EndedEarly {
		head += " ended early"
	}
	return head + "\n" + strings.Join(lines, "")
}
