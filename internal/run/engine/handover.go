package engine

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/text/textfile"
)

// handoverPulse is how often an engine looks for runs that it has been handed.
const handoverPulse = 500 * time.Millisecond

func handoverDir(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "handover") }

// HandOver asks the repository's running engine to drive a run too, on a runner
// or, with "", on the one that the manifest names. Withdraw must be called once
// nobody waits for that, in case the engine has ended first.
func HandOver(repo *git.Repo, slug, runner string) (withdraw func(), err error) {
	file := filepath.Join(handoverDir(repo), slug)
	err = errors.Join(os.MkdirAll(handoverDir(repo), 0o700), textfile.Replace(file, []byte(runner), 0o600))
	return func() { _ = os.Remove(file) }, err
}

// takeHandovers makes due the runs that the engine has been handed.
func (l *loop) takeHandovers() {
	dir := handoverDir(l.store().Repo)
	entries, _ := os.ReadDir(dir) // without the folder there are none
	for _, entry := range entries {
		slug, file := entry.Name(), filepath.Join(dir, entry.Name())
		if state.ValidSlug(slug) != nil || l.sweep != nil {
			continue
		}
		if runner, err := os.ReadFile(file); err == nil && os.Remove(file) == nil {
			l.handed.Store(slug, string(runner))
			delete(l.seen, slug)
			l.wake(slug)
		}
	}
}

// finishedHere reports whether this clone has a job's result. Then the job was
// its own under another name, as an engine's name changes when its repository is moved.
func (e *Engine) finishedHere(id string) bool {
	_, stored, _ := job.Load(e.store().Repo, id) // one that cannot be read is not here
	return stored
}

// runnerFor returns the runner that a person has chosen for a run's jobs, or "".
func (e *Engine) runnerFor(slug string) string {
	if runner, ok := e.handed.Load(slug); ok {
		return runner.(string)
	}
	return e.opts.Runner
}
