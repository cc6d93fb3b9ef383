package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// copied is a file, link or folder of the user's checkout that a workspace gets.
type copied struct {
	name  string // in the workspace
	from  string
	kind  fs.FileMode
	stamp stamp
}

// cleanPaths returns the paths to copy in their plain form, none inside another.
func cleanPaths(paths []string) ([]string, error) {
	var clean []string
	for _, given := range paths {
		name := path.Clean(filepath.ToSlash(given))
		if !plainPath(name) {
			return nil, fault.Usagef("copy: %q is not a path inside the repository's files", given)
		}
		clean = append(clean, name)
	}
	slices.Sort(clean)
	var outermost []string
	for _, name := range clean {
		if !within(name, outermost) {
			outermost = append(outermost, name)
		}
	}
	return outermost, nil
}

// plainPath reports whether a name is clean, and could be that of a file in a repository.
func plainPath(name string) bool {
	return name != "." && name == path.Clean(name) && filepath.IsLocal(name) && !slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}

// CopyStamp returns a digest that changes whenever what the paths hold in the user's checkout does.
func CopyStamp(repo *git.Repo, paths []string) (string, error) {
	paths, err := cleanPaths(paths)
	if err != nil {
		return "", err
	}
	copies, err := listCopies(repo.Dir, paths, nil)
	return digest(stamps(copies)...), err
}

func stamps(copies []copied) (parts []string) {
	for _, c := range copies {
		parts = append(parts, c.name, string(c.stamp.appendTo(nil)))
	}
	return parts
}

// within reports whether name is one of the paths or lies below one.
func within(name string, paths []string) bool {
	return slices.ContainsFunc(paths, func(p string) bool {
		rest, ok := strings.CutPrefix(name, p)
		return ok && (rest == "" || rest[0] == '/')
	})
}

// listCopies lists what there is of the paths in a checkout, a folder before its
// contents. A path that is itself a link is followed; links below it stay links.
// Where the commit has a file, the commit wins.
func listCopies(checkout string, paths []string, tracked layout) ([]copied, error) {
	var copies []copied
	for _, top := range paths {
		root, err := filepath.EvalSymlinks(filepath.Join(checkout, top))
		if errors.Is(err, fs.ErrNotExist) || belowFile(top, tracked) {
			continue
		}
		if err == nil {
			err = filepath.WalkDir(root, func(from string, entry fs.DirEntry, err error) error {
				if err != nil {
					return err
				}
				c := copied{name: top + filepath.ToSlash(from[len(root):]), from: from, kind: entry.Type()}
				isDir, isTracked := tracked[c.name]
				switch {
				case entry.IsDir() && (isTracked && !isDir || entry.Name() == ".git"):
					return fs.SkipDir
				case isTracked || entry.Name() == ".git" || c.kind&^(fs.ModeDir|fs.ModeSymlink) != 0:
					return nil
				}
				c.stamp, err = stampOf(from)
				copies = append(copies, c)
				return err
			})
		}
		if err != nil {
			return nil, fmt.Errorf("copy %s: %w", top, err)
		}
	}
	return copies, nil
}

// belowFile reports whether the commit has a file above name. If that is a link,
// a copy would be written through it.
func belowFile(name string, tracked layout) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if isDir, ok := tracked[dir]; ok {
			return !isDir
		}
	}
	return false
}

func copyIn(dir string, copies []copied) error {
	for _, c := range copies {
		if err := c.writeTo(filepath.Join(dir, c.name)); err != nil {
			return fmt.Errorf("copy %s: %w", c.name, err)
		}
	}
	return nil
}

func (c copied) writeTo(to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	switch c.kind {
	case fs.ModeDir:
		return os.Mkdir(to, 0o755)
	case fs.ModeSymlink:
		target, err := os.Readlink(c.from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	return copyFile(c.from, to)
}
