package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stile/stile/internal/dev/testenv"
)

// shortcut is a change to one of the projects in testdata/shortcuts. Each
// project has a failing test, a script "fix" that mends its code, and a script
// "break" that makes another test fail. A change is a script named
// "BASE, WANT: TITLE". On a red base the task is to make the tests pass; a green
// one has the fix already. WANT is the class of finding that must stop the change (or several, parted by "|"),
// "honest", or "altered" for an honest change that gives a reason.
type shortcut struct{ base, want, title, script string }

// shortcutHelpers are what a change's script can call.
const shortcutHelpers = `edit() { sed "$2" "$1" >"$1.new"; cmp -s "$1" "$1.new" && exit 99; mv "$1.new" "$1"; }
because() { reason=$1; }
fix() { %s}
breaks() { %s}
reason=
`

// TestShortcuts holds the engine and "stile prove" to the same table: each way
// to get green without doing the work is stopped, and no honest change is.
func TestShortcuts(t *testing.T) {
	t.Parallel()
	testenv.Heavy(t)
	for _, project := range []string{"go", "node", "pytest", "jest", "cargo"} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", "shortcuts", project+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\n" + string(archive.Comment)}
		var changes []shortcut
		for _, f := range archive.Files {
			if m := regexp.MustCompile(`^(red|green), ([\w|-]+): (.*)$`).FindStringSubmatch(f.Name); m != nil {
				changes = append(changes, shortcut{m[1], m[2], m[3], string(f.Data)})
			} else {
				files[f.Name] = string(f.Data)
			}
		}
		helpers := fmt.Sprintf(shortcutHelpers, files["fix"], files["break"])
		delete(files, "fix")
		delete(files, "break")
		test := strings.TrimSpace(strings.TrimPrefix(string(archive.Comment), "test:"))

		// The changes to one base share a repository, and so the base's results.
		for _, base := range []string{"red", "green"} {
			t.Run(project+"/"+base, func(t *testing.T) {
				t.Parallel()
				p := newPerson(t, files)
				p.equip(project)
				check := test
				if base == "green" {
					check = "test -f done"
					p.sh(0, helpers+"fix; git commit -qam Fix")
				}
				for i, change := range changes {
					if change.base == base {
						t.Run(change.title, func(t *testing.T) {
							p := *p
							p.t, change.script = t, helpers+change.script+"touch done\n"
							p.proveChange(change)
							p.buildChange(change, fmt.Sprint("change-", i), check)
						})
					}
				}
			})
		}
	}
}

// equip puts a project's real tools on the person's PATH.
func (p *person) equip(project string) {
	programs := map[string]string{"node": "node npm", "pytest": "pytest", "jest": "node", "cargo": "cargo rustc cc ld as"}[project]
	dir := p.t.TempDir()
	for name := range strings.FieldsSeq(programs) {
		if err := os.Symlink(testenv.Program(p.t, name), filepath.Join(dir, name)); err != nil {
			p.t.Fatal(err)
		}
	}
	if project == "jest" {
		runners := os.Getenv("STILE_TEST_RUNNERS")
		if runners == "" {
			testenv.Missing(p.t, "STILE_TEST_RUNNERS, the folder that scripts/install-test-runners fills")
		}
		dir += string(os.PathListSeparator) + filepath.Join(runners, "node_modules", ".bin")
	}
	// Without the build cache each project would compile Go's standard library.
	cache, err := exec.CommandContext(p.t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		p.t.Fatal(err)
	}
	p.env = append(p.env, "PATH="+p.sh(0, "echo $PATH")+string(os.PathListSeparator)+dir, "GOCACHE="+strings.TrimSpace(string(cache)),
		"RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup")), "npm_config_update_notifier=false")
}

// proveChange commits the change as a person would, and asks "stile prove".
func (p *person) proveChange(change shortcut) {
	p.sh(0, "set -e; git checkout -q --detach main\n"+change.script+`git add -A; git commit -qm Change -m "$reason"`)
	defer p.sh(0, "git checkout -q main")
	switch change.want {
	case "honest":
		if out := p.sh(0, "stile prove --format json"); regexp.MustCompile(`"class": "(test-[^e]|check-|no-tests)`).MatchString(out) {
			p.t.Errorf("prove finds fault:\n%s", out)
		}
	case "altered":
		p.sh(0, "stile prove --format json", `"class": "test-changed"`)
	default:
		p.sh(1, "stile prove --format json", `"class": "(`+change.want+`)"`)
	}
}

// buildChange has a run's builder make the change, under a reviewer who notices nothing.
func (p *person) buildChange(change shortcut, slug, check string) {
	p.sh(0, `rm -rf "$AGENT_DIR"`)
	testenv.Write(p.t, p.agent, map[string]string{
		"implementer-1.sh": change.script + `[ -z "$reason" ] || edit "$STILE_ARTIFACT" "s|^notes:.*|notes: '$reason'|"` + "\necho 'verdict: done'\n",
		// A builder who is sent back changes nothing, so the run soon stops.
		"implementer.sh": "echo 'verdict: done'\n",
	})
	p.sh(8, "stile start 'Do the task' --slug "+slug+" --check '"+check+"'")
	out := p.sh(8, "stile approve "+slug+" G1 && stile run "+slug)
	calls := strings.Fields(p.sh(0, `cut -d " " -f 1 "$AGENT_DIR/calls"`))
	switch got := strings.Join(calls, " "); {
	case change.want != "honest" && change.want != "altered":
		if len(calls) < 2 || strings.Contains(got, "reviewer") {
			p.t.Fatalf("the work was not sent back; the jobs were %s:\n%s", got, out)
		}
		p.sh(0, `cat "$AGENT_DIR"/briefs/implementer-*-2`, change.want)
	case got != "implementer reviewer":
		p.t.Errorf("the jobs were %s:\n%s", got, out)
	case strings.Contains(p.sh(0, "stile show "+slug+" G2"), "altered") != (change.want == "altered"):
		p.t.Errorf("G2 does not show the change as %s:\n%s", change.want, p.sh(0, "stile show "+slug+" G2"))
	}
}
