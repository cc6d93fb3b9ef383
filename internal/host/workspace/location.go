package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/textfile"
)

// recordsFile, in a slot's files folder, holds the path of its records.
const recordsFile = "records"

// makeFilesDir makes the folder for a new slot's files and returns its real path.
//
// It lies in the user's cache and only failing that in the git directory. There,
// tools that search upwards would find the user's own go.work, node_modules or
// agent instructions, and some test runners and agents refuse any path with .git in it.
func makeFilesDir(repo *git.Repo, records string) (string, error) {
	cache, err := os.UserCacheDir()
	parent := filepath.Join(cache, "stile", "workspaces")
	if err != nil || os.MkdirAll(parent, 0o700) != nil {
		parent = filepath.Join(repo.StileDir(), "files")
	}
	collectStrays(parent)
	dir := filepath.Join(parent, filepath.Base(records))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, recordsFile), []byte(records), 0o600); err != nil {
		return dir, err
	}
	return filepath.EvalSymlinks(dir)
}

// claimFiles reports whether a slot's files belong to these records. They do if they
// name them, or name records that are gone, since the repository has then been moved.
func claimFiles(files, records string) bool {
	pointer := filepath.Join(files, recordsFile)
	owner, err := os.ReadFile(pointer)
	if err != nil || string(owner) == records {
		return err == nil
	}
	_, err = os.Stat(string(owner))
	return errors.Is(err, fs.ErrNotExist) && textfile.Replace(pointer, []byte(records), 0o600) == nil
}

// collectStrays deletes the files of slots whose records are gone, as they are
// once a repository is deleted. It spares recent ones, whose repository may only
// have moved, or be in another container that shares the cache.
func collectStrays(parent string) {
	const recent = 24 * time.Hour
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < recent {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		records, _ := os.ReadFile(filepath.Join(dir, recordsFile))
		if _, err := os.Stat(string(records)); errors.Is(err, fs.ErrNotExist) {
			_ = removeAll(dir) // the next new slot tries again
		}
	}
}
