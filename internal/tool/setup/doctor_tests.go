package setup

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/text/words"
)

const tryIt = "then try it with: stile doctor --test"

// commands looks at test and setup without running them.
func (d *doctor) commands(ctx context.Context) {
	m := d.store.Manifest
	if m.Setup != "" {
		d.command(ctx, "setup", m.Setup, false)
	}
	if m.Test == "" {
		d.warn("test", "no command is set, so nothing guards against regressions", "set test in "+manifest.File)
		return
	}
	d.command(ctx, "test", m.Test, m.Setup != "")
	if t := d.uninstalled(); t.Setup != "" {
		d.warn("setup", "none, but "+t.Marker+" has dependencies, and a workspace holds only committed files", `set "setup: `+t.Setup+`" in `+manifest.File+", "+tryIt)
	}
}

// command warns of each program of a line that a workspace will not have.
// prepared says that an earlier command may have made files there.
func (d *doctor) command(ctx context.Context, key, line string, prepared bool) {
	before := len(d.found)
	for _, program := range programs(line) {
		switch {
		case slices.Contains([]string{"cd", ".", "source", "export", "eval"}, program):
			// From here on, neither the folder nor PATH is known.
			if len(d.found) == before {
				d.ok(key, line)
			}
			return
		case !strings.Contains(program, "/") || path.IsAbs(program):
			// The shell knows its own built-in commands.
			if exit, err := proc.Run(ctx, proc.Command{Argv: append(proc.Shell(`command -v -- "$0"`), program)}); err == nil && exit.Code != 0 {
				d.warn(key, fmt.Sprintf("%s\nthere is no program %+q", line, program), "install it, or correct "+key+" in "+manifest.File)
			}
		case !prepared && !d.inWorkspace(path.Clean(program)):
			d.warn(key, fmt.Sprintf("%s\n%+q is not committed, so no workspace holds it", line, program), "commit it, make it in setup, or list it under copy")
		}
		prepared = true
	}
	if len(d.found) == before {
		d.ok(key, line)
	}
}

// programs returns the programs that a command line names outright, in order.
func programs(line string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil // the shell will say what is wrong
	}
	var names []string
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.DeclClause:
			names = append(names, "export")
		case *syntax.CallExpr:
			setsPath := slices.ContainsFunc(node.Assigns, func(a *syntax.Assign) bool { return a.Name != nil && a.Name.Value == "PATH" })
			if setsPath {
				names = append(names, "export")
			} else if len(node.Args) > 0 && node.Args[0].Lit() != "" && node.Args[0].Lit()[0] != '~' {
				names = append(names, node.Args[0].Lit())
			}
		}
	}
	return names
}

// uninstalled returns the toolchain whose dependencies the tests need and no workspace will have, if there is one.
func (d *doctor) uninstalled() Toolchain {
	m := d.store.Manifest
	test := strings.Fields(m.Test)
	installs := slices.ContainsFunc(test, func(word string) bool {
		return slices.Contains([]string{"install", "ci", "sync", "uv", "deps.get"}, word)
	})
	copied := slices.ContainsFunc(m.Copy, func(name string) bool {
		return slices.Contains([]string{"node_modules", ".venv", "venv", "vendor", "deps"}, path.Base(name))
	})
	if m.Setup != "" || installs || copied {
		return Toolchain{}
	}
	for i, t := range toolchains(os.DirFS(d.store.Repo.Dir)) {
		// A Go project may have a package.json that its tests do not need.
		if manager, _, _ := strings.Cut(t.Setup, " "); t.Setup != "" && (i == 0 || slices.Contains(test, manager) || slices.Contains(test, "npx")) {
			return t
		}
	}
	return Toolchain{}
}

// tryTests runs setup and test on HEAD, as a run's checks would.
func (d *doctor) tryTests(ctx context.Context) {
	const subject = "tests"
	m := d.store.Manifest
	commit, err := d.store.Repo.Lookup("HEAD^{commit}")
	if err != nil || commit == "" || m.Test == "" {
		d.fail(subject, "there is nothing to try without a commit and a test command", "")
		return
	}
	ran, err := job.Try(ctx, d.store.Repo, m, commit, job.Check{ID: "test", Run: m.Test, Report: m.TestReport})
	if err != nil {
		d.fail(subject, err.Error(), "")
		return
	}
	counts, failures := ran.Tests.Counts(), ran.Tests.Failures()
	seen := fmt.Sprintf("%d passed, %d failed, %d skipped on %.12s, read from %s", counts.Passed, counts.Failed, counts.Skipped, commit, words.List(ran.Tests.Tools))
	output := "\n" + strings.TrimSpace(evidence.Bounds{Lines: 20, Tokens: 600}.Excerpt(ran.Output))
	nothingLoads := counts.Passed == 0 && !slices.ContainsFunc(failures, func(t testrun.Test) bool { return t.Outcome == testrun.Failed })
	switch {
	case !ran.Passed() && (len(failures) == 0 || nothingLoads || ran.TimedOut || ran.LeftChildren):
		d.fail(subject, strings.TrimSpace(ran.ID+" "+ran.Describe(m.CheckTimeout)+output), likelyMend(ran))
	case len(failures) > 0:
		for _, t := range failures[:min(len(failures), 10)] {
			seen += "\n" + string(t.Outcome) + ": " + t.ID()
		}
		d.warn(subject, seen, "mend them; until then a run excuses these by name, and no others")
	case !ran.Tests.Known():
		d.warn(subject, "the command passes, but Stile cannot see its tests, and so would not notice one being removed or skipped",
			"have it write JUnit XML, and name the file as test_report in "+manifest.File)
	case ran.Tests.EndedEarly || counts.Ran() == 0:
		d.warn(subject, seen+"\nthe command passes, but it ran no test or ended early"+output, "")
	case ran.Flaky:
		d.warn(subject, seen+"\nthey passed only on a second try; the first printed:"+output, "")
	default:
		d.ok(subject, seen)
	}
}

// likelyMend says what most often helps a command that gave no verdict.
func likelyMend(ran job.CheckResult) string {
	switch {
	case ran.TimedOut:
		return "raise check_timeout in " + manifest.File + ", or turn the command's watch mode off"
	case ran.LeftChildren:
		return "have the command stop what it starts; for Gradle, add --no-daemon"
	case ran.Exit == proc.CodeNotExecutable:
		return "" // its output says why
	}
	return "a workspace holds only committed files: install dependencies in setup, and list ignored files that are needed under copy"
}
