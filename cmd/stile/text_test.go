package main

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testagent"
)

func TestABriefWithAStrayByteIsRefused(t *testing.T) {
	t.Parallel()
	d := newDesk(t, nil)
	d.write("../brief.md", "# Intent Brief: Café menu\n\n## Problem\n\nIt\x92s slow.\n")
	got := d.run("", "stile", "new", "--brief", "../brief.md")
	wantIn(t, "the error", got.stderr, "brief.md: line 5 is not UTF-8", "save the file as UTF-8")
	if runs := d.sh("git branch --list 'run/*'"); got.code != 2 || runs != "" {
		t.Errorf("%+v, and the branches %q", got, runs)
	}
}

func TestFixCompletesATasksNumberInItsRun(t *testing.T) {
	t.Parallel()
	files := testagent.Plan(testagent.ParseTasks("01-page"))
	plan := files["plan.md"]
	files["plan.md"] = strings.ReplaceAll(plan, "| 01-page |", "| 01 |")
	d := newDesk(t, files)
	d.sh("stile check --fix .")
	if got := d.read("plan.md"); files["plan.md"] == plan || got != plan {
		t.Errorf("repaired to:\n%s", got)
	}
}
