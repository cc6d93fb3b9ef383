package setup

import (
	"context"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
)

// The oldest git that Stile works with.
const gitMajor, gitMinor = 2, 39

// Level says how much a diagnosis matters.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Warn Level = "warn" // runs work, less well than they could
	Fail Level = "fail" // runs cannot work
)

// Diagnosis is one thing that was looked at.
type Diagnosis struct {
	Subject string `json:"subject"`
	Level   Level  `json:"level"`
	Detail  string `json:"detail"`
	// Fix says what to do, where the detail does not.
	Fix string `json:"fix,omitempty"`
}

// doctor gathers diagnoses.
type doctor struct {
	store *record.Store
	found []Diagnosis
}

func (d *doctor) ok(subject, detail string) {
	d.found = append(d.found, Diagnosis{subject, OK, detail, ""})
}

func (d *doctor) warn(subject, detail, fix string) {
	d.found = append(d.found, Diagnosis{subject, Warn, detail, fix})
}

func (d *doctor) fail(subject, detail, fix string) {
	d.found = append(d.found, Diagnosis{subject, Fail, detail, fix})
}

// Diagnose says whether runs can work in the repository that holds dir. It
// changes nothing, and goes on past a failure wherever it can. With runTests it
// also runs setup and test in a clean workspace.
func Diagnose(ctx context.Context, dir string, runTests bool) []Diagnosis {
	d := &doctor{}
	if !d.git(ctx) {
		return d.found
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		d.fail("repository", err.Error(), "")
		return d.found
	}
	defer repo.Close()
	if me, err := repo.Identity(ctx); err != nil {
		d.fail("identity", err.Error(), "")
	} else {
		d.ok("identity", me.String())
	}
	d.store, err = (&record.Store{Repo: repo}).Reload(ctx)
	if err != nil {
		d.fail("manifest", err.Error(), "")
		return d.found
	}
	d.repository(ctx)
	d.manifest()
	if err := proc.CheckShell(); err != nil {
		d.fail("shell", err.Error(), "")
	}
	d.commands(ctx)
	d.runners()
	d.sandbox(ctx)
	d.signing(ctx)
	if runTests {
		d.tryTests(ctx)
	}
	return d.found
}

func (d *doctor) git(ctx context.Context) bool {
	install := fmt.Sprintf("install git %d.%d or later", gitMajor, gitMinor)
	out, err := git.Exec(ctx, git.Cmd{Args: []string{"version"}})
	if err != nil {
		d.fail("git", err.Error(), install)
		return false
	}
	version := strings.TrimPrefix(strings.TrimSpace(string(out)), "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < gitMajor || major == gitMajor && minor < gitMinor {
		d.fail("git", version+" is too old", install)
		return false
	}
	d.ok("git", version)
	return true
}

func (d *doctor) repository(ctx context.Context) {
	if branch := d.store.Default; branch.Commit == "" {
		d.fail("repository", "it has no commit to start a run from", "make a first commit")
	} else if err := decision.CheckBranch(ctx, d.store, "any"); err != nil {
		d.fail("repository", err.Error(), "")
	} else {
		d.ok("repository", "the default branch is "+branch.Name)
	}
}

func (d *doctor) manifest() {
	m := d.store.Manifest
	if len(m.Files) == 0 {
		d.warn("manifest", "there is no "+manifest.File, "run: stile init")
	} else {
		d.ok("manifest", strings.Join(m.Files, ", "))
	}
	for _, note := range m.Ignored {
		d.warn("manifest", note, "")
	}
	if err := m.CheckLabels(); err != nil {
		d.warn("manifest", err.Error(), "")
	}
	if id, _ := d.store.Repo.Lookup("HEAD:" + manifest.LocalFile); id != "" {
		d.warn("manifest", manifest.LocalFile+" is committed, so it overrides everyone's settings", "run: git rm --cached "+manifest.LocalFile)
	}
}

func (d *doctor) sandbox(ctx context.Context) {
	kind := d.store.Manifest.Sandbox
	if err := proc.CheckSandbox(ctx, kind); err != nil {
		d.fail("sandbox", err.Error(), "")
	} else if line := proc.Unconfined(ctx, kind); line != "" {
		d.warn("sandbox", line, "")
	} else {
		d.ok("sandbox", proc.Bubblewrap)
	}
	if written, err := manifest.LoadDir(d.store.Repo.Dir); err == nil && !d.store.Repo.Bare && written.Sandbox != kind {
		d.warn("sandbox", "the checkout's setting is not in force", d.commitIt())
	}
}

func (d *doctor) commitIt() string { return "commit " + manifest.File + " on " + d.store.Default.Name }
