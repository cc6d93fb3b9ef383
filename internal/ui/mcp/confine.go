package mcp

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stile/stile/internal/fault"
)

// confine returns a path relative to the repository, with its links resolved. It
// refuses one that leads out, and a folder with a document in it that does.
func confine(path string) (string, error) {
	inside, err := resolve(path)
	if err != nil {
		return "", err
	}
	err = filepath.WalkDir(inside, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != inside && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0 && slices.Contains([]string{".md", ".yaml", ".json"}, filepath.Ext(name)):
			_, err = resolve(name)
		}
		return err
	})
	if inside == "-" { // the name of standard input, which carries the protocol
		inside = "./-"
	}
	return inside, err
}

func resolve(path string) (string, error) {
	top, err := os.Getwd()
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return "", err
	}
	target := path
	if !filepath.IsAbs(path) {
		target = filepath.Join(top, path)
	}
	resolved, missing := filepath.EvalSymlinks(target)
	if missing == nil {
		target = resolved
	}
	inside, err := filepath.Rel(top, target)
	switch {
	case err != nil || !filepath.IsLocal(inside):
		return "", fault.Usagef("%s: outside the repository", path)
	case errors.Is(missing, fs.ErrNotExist):
		return "", fault.Usagef("%s: no such file or folder", path)
	}
	return inside, missing
}
