package main

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testagent"
	"github.com/stile/stile/internal/dev/testenv"
)

// A desk is a repository in which a person drives an agent by hand.
type desk struct{ *person }

// outcome is what a program did.
type outcome struct {
	stdout, stderr string
	code           int
}

func newDesk(t *testing.T, files map[string]string) *desk {
	t.Helper()
	all := map[string]string{"README": "A project.\n"}
	maps.Copy(all, files)
	return &desk{newPersonIn(t, "my repo", all)}
}

// The contract of the one task of [newRunDesk], which page.txt meets by holding anything.
const pageContract = "page/01-page"

// newRunDesk returns the checkout of a patch run that is ready to be built.
func newRunDesk(t *testing.T) *desk {
	t.Helper()
	d := newDesk(t, nil)
	d.sh(`stile new 'fill the page' --slug page --check 'test -s page.txt' --surface page.txt &&
		stile arm page && stile approve page G1 && git switch -q run/page`)
	return d
}

func (d *desk) run(stdin string, argv ...string) outcome {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), argv[0], argv[1:]...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = d.dir, d.env, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		d.t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// sh runs a shell line that must succeed.
func (d *desk) sh(line string) string {
	d.t.Helper()
	got := d.run("", "sh", "-c", line)
	if got.code != 0 {
		d.t.Fatalf("%s: %+v", line, got)
	}
	return got.stdout
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d *desk) write(name, text string) {
	d.t.Helper()
	testenv.Write(d.t, d.dir, map[string]string{name: text})
}

// read returns "" for a file that is not there.
func (d *desk) read(name string) string {
	raw, _ := os.ReadFile(d.path(name))
	return string(raw)
}

// specs returns a sound spec, one with a slip that has one meaning, and one that only its author can mend.
func specs() (sound, slipped, broken string) {
	sound = testagent.Spec(testagent.ParseTasks("01-page"))
	return sound, strings.Replace(sound, "R1 —", "R1:", 1), strings.Replace(sound, "## Assumptions", "## Musings", 1)
}

func wantIn(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}
