package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// isRealDir reports whether path is a folder and no part of it a link.
func isRealDir(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && resolved == path
}

// isRealFile reports whether path is a plain file and no part of it a link.
func isRealFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && isRealDir(filepath.Dir(path))
}

// ensureDir makes path a folder, whatever a job has put in its place.
func ensureDir(path string) error {
	if isRealDir(path) {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.Mkdir(path, 0o755)
}

// reclaim lets the owner read a file, or use a folder, that a job has closed.
func reclaim(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	var needed fs.FileMode
	if info.IsDir() {
		needed = 0o700
	} else if info.Mode().IsRegular() {
		needed = 0o400
	}
	if info.Mode()&needed == needed {
		return nil
	}
	return os.Chmod(path, info.Mode()|needed)
}

// removeAll is os.RemoveAll, also for read-only folders such as a Go module cache,
// and for one that a git which outlived a crash is still filling.
func removeAll(path string) error {
	err := os.RemoveAll(path)
	for tries := 0; errors.Is(err, fs.ErrExist) && tries < 100; tries++ {
		time.Sleep(50 * time.Millisecond)
		err = os.RemoveAll(path)
	}
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err := walk(path, "", func(string, fs.DirEntry) (bool, error) { return true, nil }); err != nil {
		return err
	}
	return os.RemoveAll(path)
}

// copyFile copies a file to a new name with its mode and its time. Build tools go
// by the time, and git by that of an index to know which entries it may trust.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
