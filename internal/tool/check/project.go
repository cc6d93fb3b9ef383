package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/text/textfile"
)

const contractsDir = "contracts"

// project is what a file's place says about how to check it.
type project struct {
	lint.Checker
	root string // the top of its repository, or ""
}

// projects finds the project of a folder by walking up, and looks at each folder once.
type projects struct {
	cwd    string
	strict bool
	known  map[string]*project
}

func newProjects(strict bool) (projects, error) {
	cwd, err := os.Getwd()
	return projects{cwd, strict, map[string]*project{}}, err
}

func (ps projects) abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(ps.cwd, name)
}

// of returns a folder's project. The nearest contracts and the nearest manifest
// apply, and nothing above the top of a repository does.
func (ps projects) of(dir string) (*project, error) {
	return ps.find(dir, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// ofListed is of for a folder whose entries are known, so that it need not be probed.
func (ps projects) ofListed(dir string, entries []fs.DirEntry) (*project, error) {
	return ps.find(dir, func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	})
}

func (ps projects) find(dir string, has func(name string) bool) (*project, error) {
	dir = ps.abs(dir)
	if p := ps.known[dir]; p != nil {
		return p, nil
	}
	p := project{Checker: lint.Checker{Strict: ps.strict}}
	if parent := filepath.Dir(dir); has(".git") {
		p.root = dir
	} else if parent != dir {
		above, err := ps.of(parent)
		if err != nil {
			return nil, err
		}
		p = *above
	}
	if has(manifest.File) || has(manifest.LocalFile) {
		m, err := manifest.LoadDir(dir)
		if err != nil {
			return nil, err
		}
		p.Strict = ps.strict || m.Readability.Strict()
		if p.root == "" {
			p.root = dir
		}
	}
	if has(contractsDir) || has(manifest.GatelineDir) {
		lock, _ := textfile.Read(filepath.Join(dir, manifest.LockFile))
		templates, err := readContracts(filepath.Join(dir, manifest.LayoutRoot(lock), contractsDir))
		if err != nil {
			return nil, err
		}
		if len(templates) > 0 {
			p.Templates = template.With(templates)
		}
	}
	ps.known[dir] = &p
	return &p, nil
}

func readContracts(dir string) (map[string][]byte, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, nil //nolint:nilerr // most folders have none
	}
	files := map[string][]byte{}
	for _, name := range template.Names() {
		raw, err := read(filepath.Join(dir, name), "")
		if err == nil {
			files[name] = raw
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("read contract: %w", err)
		}
	}
	return files, nil
}
