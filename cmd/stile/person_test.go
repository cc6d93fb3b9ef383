package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

// person works in a folder with the environment that a script has, for the tests
// that a script cannot tell.
type person struct {
	t     *testing.T
	dir   string
	agent string // $AGENT_DIR
	env   []string
}

// newPerson returns a person in a new repository that has the files on main.
func newPerson(t *testing.T, files map[string]string) *person {
	t.Helper()
	return newPersonIn(t, "repo", files)
}

func newPersonIn(t *testing.T, folder string, files map[string]string) *person {
	t.Helper()
	path := searchPath(t)
	root, err := filepath.EvalSymlinks(t.TempDir())
	home := filepath.Join(root, "home")
	if err := errors.Join(err, testenv.MakeHome(home), os.Mkdir(filepath.Join(root, folder), 0o777)); err != nil {
		t.Fatal(err)
	}
	p := &person{t: t, dir: filepath.Join(root, folder), agent: filepath.Join(root, "agent")}
	p.env = append(testenv.Vars(home), "TMPDIR="+root, "AGENT_DIR="+p.agent, "PATH="+path)
	testenv.Write(t, p.dir, files)
	p.sh(0, "git init -q && git add -A && git commit -q --allow-empty -m Start")
	return p
}

func (p *person) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

// sh runs a line of shell, requires its exit code and that its output matches
// each pattern, and returns that output.
func (p *person) sh(code int, line string, patterns ...string) string {
	p.t.Helper()
	cmd := p.command(line)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("$ %s\n%sexit code %d, want %d", line, out, got, code)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).Match(out) {
			p.t.Fatalf("$ %s\n%sno match for %q", line, out, pattern)
		}
	}
	return strings.TrimSpace(string(out))
}
