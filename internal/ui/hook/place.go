package hook

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/accept"
)

// realPath resolves the links in the part of an absolute path that exists.
func realPath(path string) string {
	path = filepath.Clean(path)
	for dir := path; dir != filepath.Dir(dir) && len(path) < maxDir; dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(resolved, path[len(dir):])
		}
	}
	return path
}

// runFile is a file in a run's folder. The zero value is any other file.
type runFile struct {
	dir  string
	name string // within dir, in lower case since some file systems ignore case
}

// placeOf finds a file's run by the layout on disk alone.
func placeOf(path string) runFile {
	const deepest = 4 // acceptance/UNIT/done/FILE
	dir := path
	for range deepest {
		dir = filepath.Dir(dir)
		f := runFile{dir, strings.ToLower(filepath.ToSlash(strings.TrimLeft(path[len(dir):], `/\`)))}
		if !f.isArtifact() && !f.isRecord() {
			continue
		}
		if s, _ := f.state(); isRunsFolder(filepath.Dir(dir)) || s != nil && s.Run == filepath.Base(dir) {
			return f
		}
	}
	return runFile{}
}

// isRunsFolder knows the two usual places. Other projects have folders named runs too.
func isRunsFolder(dir string) bool {
	above := filepath.Dir(dir)
	if filepath.Base(dir) != "runs" {
		return false
	}
	c, inRepository := checkoutOf(dir)
	return inRepository && (c.top == above || filepath.Base(above) == ".gateline")
}

func (f runFile) isArtifact() bool {
	return artifact.KindOf(f.name) != "" || f.name == acceptance.FileName
}

// isRecord reports whether only Stile writes the file.
func (f runFile) isRecord() bool {
	return f.name == record.LogFile || strings.HasPrefix(f.name+"/", snapshot.ChainsDir)
}

// state returns the run's state, or nil if it has none that can be read, and the file's text.
func (f runFile) state() (*state.State, string) {
	raw, _ := textfile.Read(filepath.Join(f.dir, state.FileName))
	text, _, _ := textfile.Decode(raw)
	if s, err := state.Parse(raw); err == nil {
		return s, string(text)
	}
	return nil, string(text)
}

// checkout is a work tree, as far as it can be known without starting git.
type checkout struct{ top, gitDir string }

// checkoutOf returns the work tree that holds a path, if one does.
func checkoutOf(path string) (checkout, bool) {
	for dir := path; ; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
			return checkout{dir, dotGit}, true
		}
		link, _ := textfile.Read(dotGit)
		if target, ok := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: "); ok {
			return checkout{dir, within(dir, target)}, true
		}
		if dir == filepath.Dir(dir) {
			return checkout{}, false
		}
	}
}

// mayBeRun is false when the checked-out branch is certainly no run's.
func (c checkout) mayBeRun() bool {
	head, _ := textfile.Read(filepath.Join(c.gitDir, "HEAD"))
	branch, onBranch := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	switch {
	case !onBranch || branch == "main" || branch == "master":
		return false
	case branch == ".invalid" || strings.HasPrefix(branch, "run/"): // the former: refs are in a reftable
		return true
	}
	m, err := manifest.LoadDir(c.top)
	return err == nil && m.BranchPrefix != "" && strings.HasPrefix(branch, m.BranchPrefix)
}

// withRun calls do if a run's branch is checked out where path is.
func withRun(ctx context.Context, path string, do func(*record.Store, *snapshot.Snapshot) error) error {
	c, ok := checkoutOf(path)
	if !ok || !c.mayBeRun() {
		return nil
	}
	store, err := record.Open(ctx, c.top)
	if err != nil {
		return err
	}
	defer store.Close()
	s, err := accept.CheckedOut(ctx, store)
	if err != nil || s == nil {
		return err
	}
	return do(store, s)
}
