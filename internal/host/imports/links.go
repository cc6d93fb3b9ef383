package imports

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// Relink points a link in the workspace that leads to another copy of the
// project, as one made by "npm link" does, at the workspace instead.
func (r Redirect) Relink(link string) error {
	target, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	if _, inside := below(target, r.workspace); inside {
		return nil
	}
	name, _ := below(link, r.workspace)
	own, ok := r.counterpart(target)
	if !ok && filepath.Base(link) == "node_modules" {
		for inner := range r.linksIn(target) {
			return fault.Usagef("%s is a link to %s, where %s leads to code outside the workspace, so checks would test that code; "+
				"install the dependencies in setup, or list the folder under copy", name, target, inner)
		}
	}
	// What only the checkout has is data, such as an ignored file, unless it is installed as a package.
	if !ok || own == link || !exists(own) && !installed(r.workspace, name) {
		return nil
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.Symlink(own, link)
}

// linksIn returns the links in a folder of programs or packages that lead to
// the project's code, by name, each with its counterpart.
func (r Redirect) linksIn(dir string) map[string]string {
	links := map[string]string{}
	if !filepath.IsAbs(dir) {
		return links
	}
	entries, _ := os.ReadDir(dir) // a search path may name anything
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "@") {
			for name, own := range r.linksIn(path) {
				links[filepath.Join(entry.Name(), name)] = own
			}
		} else if entry.Type() == fs.ModeSymlink {
			if own, ok := r.counterpart(path); ok {
				links[entry.Name()] = own
			}
		}
	}
	return links
}

// appendOverlay adds to a search path a folder that shadows dir's links to the project, if it has any.
func (r Redirect) appendOverlay(list []string, dir string) ([]string, error) {
	links := r.linksIn(dir)
	if len(links) == 0 {
		return list, nil
	}
	overlay, err := os.MkdirTemp(r.scratch, "links-")
	if err != nil {
		return nil, err
	}
	for name, own := range links {
		link := filepath.Join(overlay, name)
		if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
			return nil, err
		}
		if err := os.Symlink(own, link); err != nil {
			return nil, err
		}
	}
	return append(list, overlay), nil
}
