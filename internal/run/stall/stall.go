// Package stall remembers the error that an engine could not get past on a run,
// so that the inbox can show it. Such an error is this machine's, and may be that
// the record cannot be written, so it is kept beside the record and not in it.
package stall

import (
	"os"
	"path/filepath"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/textfile"
)

func dir(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "stalled") }

// Note keeps a run's error. If it cannot, only the engine's own output has it.
func Note(repo *git.Repo, slug string, cause error) {
	if repo.CheckPresent() == nil && os.MkdirAll(dir(repo), 0o700) == nil {
		_ = textfile.Replace(filepath.Join(dir(repo), slug), []byte(cause.Error()), 0o600)
	}
}

// Clear forgets a run's error, if it has one.
func Clear(repo *git.Repo, slug string) { _ = os.Remove(filepath.Join(dir(repo), slug)) }

// Causes returns the text of each run's error, by slug.
func Causes(repo *git.Repo) map[string]string {
	causes := map[string]string{}
	entries, _ := os.ReadDir(dir(repo)) // without the folder there are none
	for _, entry := range entries {
		if text, err := os.ReadFile(filepath.Join(dir(repo), entry.Name())); err == nil {
			causes[entry.Name()] = string(text)
		}
	}
	return causes
}
