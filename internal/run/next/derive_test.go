package next_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/run/next"
)

var update = flag.Bool("update", false, "rewrite the steps that testdata expects")

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

// TestDerive builds the run of each case in testdata, line by line (see
// [history.apply]), and compares its next step with the text after "=>". A line
// "from NAME" stands for the lines of a case in start.txtar.
func TestDerive(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/*.txtar")
	starts, err := txtar.ParseFile("testdata/start.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			h := newHistory(t)
			for i, c := range archive.Files {
				given, want, _ := strings.Cut(string(c.Data), "=>\n")
				got := h.play(expand(starts, given))
				if got != want && !*update {
					t.Errorf("%s:\ngot:\n%swant:\n%s", c.Name, got, want)
				}
				archive.Files[i].Data = []byte(given + "=>\n" + got)
			}
			if *update {
				h.must(os.WriteFile(file, txtar.Format(archive), 0o644))
			}
		})
	}
}

func expand(starts *txtar.Archive, given string) (lines []string) {
	for line := range strings.Lines(given) {
		line = strings.TrimSpace(line)
		at := slices.IndexFunc(starts.Files, func(f txtar.File) bool { return "from "+f.Name == line })
		if at < 0 {
			lines = append(lines, line)
			continue
		}
		earlier, _, _ := strings.Cut(string(starts.Files[at].Data), "=>\n")
		lines = append(lines, expand(starts, earlier)...)
	}
	return lines
}

// describe writes all that a step says.
func describe(step next.Step) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", step.Action, step.Why)
	for _, update := range step.Updates {
		fmt.Fprintln(&b, "update", strings.Join(strings.Fields(fmt.Sprint(update.Phase, " ", update.Task, " ", update.Status, " ", strings.Join(update.Seeded, " "))), " "))
	}
	for _, check := range step.Checks {
		fmt.Fprintln(&b, "check", check)
	}
	for _, job := range slices.Concat(step.Jobs, step.Then) {
		fmt.Fprintf(&b, "job %s $%g", strings.TrimSpace(string(job.Role)+" "+job.Task), job.EstimateUSD)
		for _, field := range [][2]string{{"cause", job.Cause}, {"after", job.After}, {"merging", strings.Join(job.Conflicts, " ")}} {
			if field[1] != "" {
				fmt.Fprintf(&b, ", %s %s", field[0], field[1])
			}
		}
		for _, f := range job.Findings {
			fmt.Fprintf(&b, ", finding %s", f.Class)
		}
		for _, note := range job.Notes {
			fmt.Fprintf(&b, ", note %q", note.Text)
		}
		b.WriteByte('\n')
	}
	for _, e := range step.Escalations {
		fmt.Fprintf(&b, "escalation %s, pausing for %s\n", e.Rule, step.Reason)
	}
	for _, item := range step.Items {
		fmt.Fprintf(&b, "item %s\n%s", item.Kind, describeMoves(item.Moves))
	}
	return b.String()
}

func describeMoves(moves []next.Move) (text string) {
	for _, move := range moves {
		text += "  " + move.Command(slug)
		if move.Resumes {
			text += " (resumes)"
		}
		if move.Obstacle != "" {
			text += " REFUSED: " + move.Obstacle
		}
		text += "\n"
	}
	return text
}
