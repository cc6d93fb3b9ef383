// Package imports makes programs in a workspace load the workspace's code. An
// editable install, a link or a search path can point at the user's checkout,
// and a check would then pass or fail on code that it was not asked about.
package imports

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/git"
)

// Redirect leads from other copies of a project to one workspace.
type Redirect struct {
	// workspace is POOL/SLOT/NAME. The other slots count as copies too, since an
	// install made by one workspace's setup can be seen from all of them.
	workspace string
	// scratch is a folder for helper files, which lasts as long as the job.
	scratch string
	// checkouts are the user's, innermost first. All paths are free of links.
	checkouts []string
}

// New returns the redirect to a workspace of a repository.
func New(repo *git.Repo, workspace, scratch string) Redirect {
	r := Redirect{workspace: workspace, scratch: scratch, checkouts: []string{repo.Dir}}
	// In a linked worktree, installs may well point at the main one.
	if main, name := filepath.Split(repo.CommonDir); name == ".git" {
		r.checkouts = append(r.checkouts, filepath.Clean(main))
	}
	return r
}

// below returns the rest of path, if it is dir or lies inside it.
func below(path, dir string) (string, bool) {
	rest, err := filepath.Rel(dir, path)
	return rest, err == nil && filepath.IsAbs(path) && filepath.IsLocal(rest)
}

func (r Redirect) pool() string { return filepath.Dir(filepath.Dir(r.workspace)) }

// locate finds the copy of the project that holds a path, and the path inside it.
func (r Redirect) locate(path string) (root, rest string, ok bool) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	roots := r.checkouts
	if inPool, ok := below(path, r.pool()); ok {
		slot, _, _ := strings.Cut(inPool, string(filepath.Separator))
		roots = []string{filepath.Join(r.pool(), slot, filepath.Base(r.workspace))}
	}
	for _, root := range roots {
		if rest, ok := below(path, root); ok {
			return root, rest, true
		}
	}
	return "", "", false
}

// counterpart returns where a path of the project's own is in the workspace.
// Installed dependencies are the same for every commit, and stay where they are.
func (r Redirect) counterpart(path string) (string, bool) {
	root, rest, ok := r.locate(path)
	if !ok || installed(root, rest) {
		return path, false
	}
	return filepath.Join(r.workspace, rest), true
}

// installed reports whether a path below root belongs to a package manager or to git.
func installed(root, rest string) bool {
	for ; rest != "."; rest = filepath.Dir(rest) {
		if slices.Contains([]string{"node_modules", "site-packages", ".git"}, filepath.Base(rest)) ||
			exists(filepath.Join(root, rest, "pyvenv.cfg")) || exists(filepath.Join(root, rest, "conda-meta")) {
			return true
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// searchPaths are the variables that list where code is loaded from.
var searchPaths = []string{"PYTHONPATH", "NODE_PATH", "RUBYLIB", "BUNDLE_GEMFILE", "PERL5LIB", "CLASSPATH"}

// Env returns the variables that lead Python, Node, Go and others to the workspace.
// Call it once setup has run.
func (r Redirect) Env() ([]string, error) {
	hook, err := r.writePythonHook()
	if err != nil {
		return nil, err
	}
	env, err := r.goWork()
	if err != nil {
		return nil, err
	}
	for _, name := range searchPaths {
		var list []string
		if name == "PYTHONPATH" {
			list = []string{hook}
		}
		for _, dir := range filepath.SplitList(os.Getenv(name)) {
			if name == "NODE_PATH" {
				if list, err = r.appendOverlay(list, dir); err != nil {
					return nil, err
				}
			}
			dir, _ = r.counterpart(dir)
			list = append(list, dir)
		}
		if len(list) > 0 {
			env = append(env, name+"="+strings.Join(list, string(filepath.ListSeparator)))
		}
	}
	return env, nil
}

// Path returns the variable PATH, with the workspace's own programs before the
// checkout's. It is apart from [Redirect.Env] because it must not choose an agent program.
func (r Redirect) Path() (string, error) {
	var list []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		var err error
		if own, ok := r.counterpart(dir); ok {
			// The checkout's folder stays, for tools that were installed there.
			list = append(list, own)
		} else if list, err = r.appendOverlay(list, dir); err != nil {
			return "", err
		}
		list = append(list, dir)
	}
	return "PATH=" + strings.Join(list, string(filepath.ListSeparator)), nil
}
