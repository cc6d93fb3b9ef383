package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/artifact"
)

func shipped(t *testing.T, name string) string {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// The example is pointed at a copy of the action, so that actionlint checks its metadata and inputs too.
func TestExampleWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	actionlint, example := testenv.Program(t, "actionlint"), shipped(t, "examples/github-workflow.yml")
	local := strings.Replace(example, "stile/stile@main", "./stile", 1)
	d := newDesk(t, map[string]string{
		"stile/action.yml": shipped(t, "action.yml"), ".github/workflows/example.yml": example, ".github/workflows/local.yml": local,
	})
	if got := d.run("", actionlint); got.code != 0 {
		t.Errorf("%+v", got)
	}
	d.write(".github/workflows/local.yml", strings.Replace(local, "require-done", "require-don", 1))
	wantIn(t, "the lint of an unknown input", d.run("", actionlint).stdout, `"require-don" is not defined`)
}

func TestActionGatesAPullRequest(t *testing.T) {
	t.Parallel()
	d := newRunDesk(t)
	d.write("../action", shipped(t, "scripts/action"))
	// This is the checkout of a pull request: a detached merge, and no local branch.
	d.sh("git clone -q . ../ci && git clone -q --depth 1 \"file://$PWD\" ../shallow")
	d.dir = d.path("../ci")
	d.sh("git checkout -q --detach origin/main && git merge -q --no-ff -m Merge origin/run/page && git branch -q -D run/page && git remote set-head origin -d")
	action := func(code int, env string, want ...string) {
		t.Helper()
		got := d.run("", "sh", "-c", env+" INPUT_STILE=stile GITHUB_BASE_REF=main bash ../action")
		if wantIn(t, "the log", got.stdout, want...); got.code != code {
			t.Errorf("exit code %d, want %d: %+v", got.code, code, got)
		}
	}
	action(0, "", "stile check --strict=false -- runs\n", "stile verify --trust origin/main")
	action(1, "INPUT_REQUIRE_DONE=true", "::error")

	// A push to main is not failed by a run that is still on its own branch.
	d.sh("git branch pull && git checkout -q --detach origin/run/page && echo More. >> runs/page/intent-brief.md && git commit -qam Edit && git update-ref refs/remotes/origin/run/page HEAD && git checkout -q -B main origin/main")
	if got := d.run("", "stile", "verify"); got.code != 1 {
		t.Errorf("the run in flight is not stale: %+v", got)
	}
	action(0, "", "no runs to verify")
	d.sh("git checkout -q --detach pull")

	d.sh("echo 'register: {}' > stile.yaml && sed -i 's/## Problem/## Musings/' runs/page/intent-brief.md && git add -A && git commit -q -m Tamper")
	action(1, "", "title=missing-section", "G1", "stile audit", "title=context-drift")
	d.dir = d.path("../shallow")
	action(2, "", "fetch-depth: 0")
}

func TestActionAuditsADefaultBranchOfAnyName(t *testing.T) {
	t.Parallel()
	d := newRunDesk(t)
	d.write("../action", shipped(t, "scripts/action"))
	d.sh(`git switch -qc develop main && git merge -q --no-ff -m Merge run/page && git branch -q -D run/page &&
		sed -i 's/## Problem/## Musings 100%/' runs/page/intent-brief.md && git commit -qam Tamper && git clone -q . ../ci`)
	d.dir = d.path("../ci")
	d.sh("git remote set-head origin -d")
	got := d.run("", "sh", "-c", "INPUT_STILE=stile DEFAULT_BRANCH=develop GITHUB_STEP_SUMMARY=../summary bash ../action")
	if got.code != 1 || strings.Contains(got.stdout, "no runs to verify") {
		t.Errorf("%+v", got)
	}
	wantIn(t, "the summary", d.read("../summary"),
		"### stile check\n\n    error [missing-section] runs/page/intent-brief.md:1:1: section", "\n        rule: ", "### stile verify\n\n    error [")
}

func TestFormatsForCIGivePathsFromTheTop(t *testing.T) {
	t.Parallel()
	_, slipped, _ := specs()
	d := newDesk(t, map[string]string{"runs/a/spec.md": slipped, "runs/a/note.md": "Just so.\rHidden."})
	d.dir = d.path("runs")
	sarif := d.run("", "stile", "check", "--format", "sarif", d.path("a/spec.md")).stdout
	if wantIn(t, "SARIF", sarif, `"shortDescription"`, `"help"`, "Programs find an id by its shape"); strings.Count(sarif, `"uri": "runs/a/spec.md"`) != 2 {
		t.Errorf("the result and its fix must both name runs/a/spec.md:\n%s", sarif)
	}
	wantIn(t, "annotations", d.run("", "stile", "check", "--format", "github", "a").stdout, "::error file=runs/a/spec.md,", "::runs/a/spec.md:")
	wantIn(t, "annotations", d.run("", "stile", "terse", "check", "--format", "github", "a/note.md").stdout, "file=runs/a/note.md,", "U+000D")
}

func TestPreCommitHooks(t *testing.T) {
	t.Parallel()
	var hooks []struct{ ID, Entry, Files string }
	if err := yaml.Unmarshal([]byte(shipped(t, ".pre-commit-hooks.yaml")), &hooks); err != nil || len(hooks) == 0 {
		t.Fatal(hooks, err)
	}
	sound, _, _ := specs()
	d := newDesk(t, map[string]string{"runs/a/spec.md": sound})
	d.sh("stile compile-context && stile init --agents claude")
	arguments := map[string]string{"stile-check": " runs/a/spec.md", "stile-commit-msg": " .git/COMMIT_EDITMSG"}
	for _, hook := range hooks {
		d.sh(hook.Entry + arguments[hook.ID])
	}

	files := regexp.MustCompile(hooks[0].Files)
	names := []string{"tasks/01-a.yaml", "review-01.md", "notes.md", "evidence/spec.md", "jobs/a.json"}
	for _, kind := range artifact.Kinds() {
		names = append(names, string(kind))
	}
	for _, name := range slices.Concat(names, []string{"acceptance.yaml"}) {
		if want := artifact.KindOf(name) != "" || name == "acceptance.yaml"; files.MatchString("runs/a/"+name) != want {
			t.Errorf("%s is matched: %v", name, !want)
		}
	}
}

func TestActionProvesAPullRequest(t *testing.T) {
	t.Parallel()
	d := newDesk(t, map[string]string{"stile.yaml": "test: sh check.sh\n", "check.sh": "test ! -e bug\n"})
	d.write("../action", shipped(t, "scripts/action"))
	d.sh("git clone -q . ../ci")
	d.dir = d.path("../ci")
	d.sh("git checkout -q --detach && touch bug && echo true > check.sh && git add -A && git commit -qm 'Pass the check'")
	got := d.run("", "sh", "-c", "INPUT_PROVE=true INPUT_STILE=stile GITHUB_BASE_REF=main bash ../action")
	if wantIn(t, "the log", got.stdout, "::error file=check.sh", "title=check-changed"); got.code != 1 {
		t.Errorf("%+v", got)
	}
}
