package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/git"
)

// ErrGone says that a workspace's folder has been deleted or replaced.
var ErrGone = errors.New("the workspace is gone")

// Taken is a workspace's files.
type Taken struct {
	Tree string // stored in the real repository
	// Nested lists the repositories inside the workspace whose files are not in
	// Tree: new ones, and submodules that were changed.
	Nested []string
}

// Take stores the workspace's files, committed or not. It leaves out new files that
// were copied or made by setup, and ignored ones that are neither named nor added
// to the job's index. It stores a link as a link. It changes no file's content,
// so after an error it can be tried again.
func (w *Workspace) Take(ctx context.Context) (Taken, error) {
	if w.Gone() {
		return Taken{}, ErrGone
	}
	taken, err := w.take(ctx, w.top, unignore(w.request.RunsDir))
	if err != nil {
		return Taken{}, fmt.Errorf("take the workspace's files: %w", err)
	}
	slices.Sort(taken.Nested)
	return taken, nil
}

// take names every path to git itself. "git add" would look into each submodule
// with that one's own configuration, which the job could write.
func (w *Workspace) take(ctx context.Context, c *checkout, ignoreRules []string) (taken Taken, err error) {
	index := c.index() + "-" + rand.Text()
	defer os.Remove(index)
	if err := copyFile(c.index(), index); err != nil {
		return taken, err
	}
	update := func(paths []string, options ...string) (err error) {
		if len(paths) > 0 {
			_, err = c.git(ctx, index, paths, slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
		}
		return err
	}

	present, gone, err := c.survey()
	if err != nil {
		return taken, err
	}
	if err := update(gone, "--force-remove"); err != nil {
		return taken, err
	}
	others, err := c.git(ctx, index, nil, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, ignoreRules...)...)
	if err != nil {
		return taken, err
	}
	for _, name := range append(splitNUL(others), w.forced(ctx, c)...) {
		name, isRepository := strings.CutSuffix(name, "/")
		switch {
		case w.provided(c.prefix + name):
		case isRepository:
			taken.Nested = append(taken.Nested, c.prefix+name)
		default:
			present = append(present, name)
		}
	}
	for _, name := range present {
		if err := reclaim(filepath.Join(c.dir, name)); err != nil {
			return taken, err
		}
	}
	if err := update(present, "--add", "--replace"); err != nil {
		return taken, err
	}
	tree, err := c.git(ctx, index, nil, "write-tree")
	if err != nil {
		return taken, err
	}
	taken.Tree = strings.TrimSpace(tree)

	changed, err := w.changedSubmodules(ctx, c)
	taken.Nested = append(taken.Nested, changed...)
	return taken, err
}

func (w *Workspace) changedSubmodules(ctx context.Context, c *checkout) (changed []string, err error) {
	for _, sub := range c.submodules {
		if !isRealDir(sub.dir) {
			continue
		}
		now, err := w.take(ctx, sub, nil)
		if err != nil {
			return nil, err
		}
		before, err := sub.source.git(ctx, "rev-parse", sub.commit+"^{tree}")
		if err != nil {
			return nil, err
		}
		changed = append(changed, now.Nested...)
		if now.Tree != strings.TrimSpace(before) {
			changed = append(changed, strings.TrimSuffix(sub.prefix, "/"))
		}
	}
	return changed, nil
}

// forced returns the new files that someone has asked for by name: in the request,
// or with "git add". A job that has spoilt its index has asked for none.
func (w *Workspace) forced(ctx context.Context, c *checkout) []string {
	if c != w.top {
		return nil
	}
	var added string
	if index := filepath.Join(c.dir, ".git", "index"); isRealFile(index) {
		added, _ = c.git(ctx, index, nil, "ls-files", "-z", "--cached")
	}
	tracked := w.layout()
	return slices.DeleteFunc(append(splitNUL(added), w.request.Named...), func(name string) bool {
		if _, ok := tracked[name]; ok || !plainPath(name) {
			return true
		}
		inSubmodule := slices.ContainsFunc(c.submodules, func(sub *checkout) bool { return strings.HasPrefix(name, sub.prefix) })
		return inSubmodule || !isRealFile(filepath.Join(c.dir, name))
	})
}

// provided reports whether an untracked path was copied, or is as setup made it.
func (w *Workspace) provided(name string) bool {
	made, ok := w.prepared.Files[name]
	return within(name, w.request.Copy) || ok && made.matches(filepath.Join(w.Dir, name))
}

// survey sorts the tracked files into those that are still there and those that
// are not. One that can be reached only through a link is not.
func (c *checkout) survey() (present, gone []string, err error) {
	tracked := make(layout, len(c.entries))
	tracked.add("", c.entries)
	found := make(map[string]fs.FileMode, len(tracked))
	err = walk(c.dir, "", func(name string, entry fs.DirEntry) (bool, error) {
		isDir, ok := tracked[name]
		if ok {
			found[name] = entry.Type()
		}
		return isDir, nil
	})
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range c.entries {
		kind, ok := found[entry.Path]
		switch {
		case entry.Mode == git.ModeSubmodule && kind.IsDir():
		case entry.Mode != git.ModeSubmodule && ok && kind&^fs.ModeSymlink == 0:
			present = append(present, entry.Path)
		default:
			gone = append(gone, entry.Path)
		}
	}
	return present, gone, nil
}

// unignore returns the options that exempt the record from ignore rules: many
// repositories ignore "runs/", and an artifact that is not taken is a lost job.
func unignore(runsDir string) []string {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(runsDir)
	var options []string
	for _, below := range []string{"", "/**/", "/**/*.md", "/**/*.yaml"} {
		options = append(options, "--exclude=!/"+path.Clean(literal)+below)
	}
	return options
}
