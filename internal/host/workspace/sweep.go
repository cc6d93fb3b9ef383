package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/stile/stile/internal/host/git"
)

// layout says of each tracked path, and each folder above one, whether it is a folder.
type layout map[string]bool

// layout covers the whole workspace, submodules included.
func (w *Workspace) layout() layout {
	tracked := make(layout, len(w.top.entries))
	for c := range w.top.all() {
		tracked.add(c.prefix, c.entries)
	}
	return tracked
}

func (l layout) add(prefix string, entries []git.Entry) {
	for _, entry := range entries {
		name := prefix + entry.Path
		l[name] = entry.Mode == git.ModeSubmodule
		for dir := path.Dir(name); dir != "." && !l[dir]; dir = path.Dir(dir) {
			l[dir] = true
		}
	}
}

// sweep deletes everything under root that is neither tracked nor among kept and
// unchanged, and reports whether all of kept is still there.
func sweep(root string, tracked layout, kept map[string]stamp) (intact bool, err error) {
	found := 0
	err = walk(root, "", func(name string, entry fs.DirEntry) (bool, error) {
		isDir, isTracked := tracked[name]
		if isTracked && !isDir && entry.Type()&^fs.ModeSymlink == 0 {
			return false, nil
		}
		file := filepath.Join(root, name)
		fits := !isTracked || isDir && entry.IsDir()
		if want, ok := kept[name]; ok && fits && want.matches(file) {
			found++
			return true, nil
		}
		if isDir && entry.IsDir() {
			return true, nil
		}
		return false, removeAll(file)
	})
	return found == len(kept), err
}

// walk visits what lies in a folder of root, by slash-separated name, and enters
// the folders for which visit is true. It follows no link, and takes back the
// rights to a folder that a job has closed.
func walk(root, prefix string, visit func(name string, entry fs.DirEntry) (enter bool, err error)) error {
	dir := filepath.Join(root, prefix)
	if err := reclaim(dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		enter, err := visit(prefix+entry.Name(), entry)
		if err == nil && enter && entry.IsDir() {
			err = walk(root, prefix+entry.Name()+"/", visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
