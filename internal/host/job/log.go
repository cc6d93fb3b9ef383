package job

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/stile/stile/internal/host/git"
)

const logSuffix = ".log"

// LogPath returns the file that holds what a job has said and done so far.
func LogPath(repo *git.Repo, id string) string {
	return filepath.Join(logsDir(repo), url.QueryEscape(id)+logSuffix)
}

func logsDir(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "logs", "jobs") }

func openLog(repo *git.Repo, id string) (*os.File, error) {
	if err := os.MkdirAll(logsDir(repo), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(LogPath(repo, id), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// PruneLogs deletes the logs that were last written before a time.
func PruneLogs(repo *git.Repo, before time.Time) error {
	var errs []error
	for _, id := range idsIn(logsDir(repo), logSuffix) {
		if info, err := os.Stat(LogPath(repo, id)); err == nil && info.ModTime().Before(before) {
			errs = append(errs, os.Remove(LogPath(repo, id)))
		}
	}
	return errors.Join(errs...)
}
