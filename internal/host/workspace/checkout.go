package workspace

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/host/git"
)

// checkout is one commit's files in a workspace: the whole, or a submodule.
//
// It has two git directories. The private one, dir/.git, is the job's to use and
// spoil: it is made anew for each job and never read. The scratch one is out of
// the job's reach, and its index lets git tell by a stat which files have changed.
type checkout struct {
	source *source
	commit string
	prefix string // its path in the workspace, ending in a slash; "" at the top
	dir    string
	gitDir string // the scratch one

	entries    []git.Entry
	submodules []*checkout
}

// list learns the entries and submodules. It touches no file of the workspace.
func (c *checkout) list(ctx context.Context) (err error) {
	if c.entries, err = c.source.files(ctx, c.commit); err != nil {
		return err
	}
	for _, entry := range c.entries {
		if entry.Mode != git.ModeSubmodule {
			continue
		}
		module, err := c.source.submodule(ctx, c.commit, entry)
		if err != nil {
			return err
		}
		if module == nil {
			continue
		}
		sub := &checkout{
			source: module, commit: entry.ID, prefix: c.prefix + entry.Path + "/",
			dir: filepath.Join(c.dir, entry.Path), gitDir: filepath.Join(c.gitDir, "sub", digest(entry.Path)[:12]),
		}
		if err := sub.list(ctx); err != nil {
			return err
		}
		c.submodules = append(c.submodules, sub)
	}
	return nil
}

// all yields c and its submodules at any depth, each before those inside it.
func (c *checkout) all() iter.Seq[*checkout] {
	return func(yield func(*checkout) bool) {
		for queue := []*checkout{c}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].submodules...)
		}
	}
}

// create writes the files and both git directories into a swept folder.
func (c *checkout) create(ctx context.Context) error {
	const branch = "work"
	private := filepath.Join(c.dir, ".git")
	if _, err := git.Exec(ctx, git.Cmd{
		Args: []string{"init", "--quiet", "--template=", "--initial-branch=" + branch, "--object-format=" + c.source.objectFormat, c.dir},
		Dir:  c.dir, Env: []string{"GIT_DEFAULT_REF_FORMAT=files"},
	}); err != nil {
		return err
	}
	// This says what git found the workspace's file system able to do.
	probed, err := os.ReadFile(filepath.Join(private, "config"))
	if err != nil {
		return err
	}
	// Builds derive versions from tags.
	tags, err := c.source.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	if err != nil {
		return err
	}
	if err := c.writeGitDir(private, map[string]string{
		"config":                  string(probed) + formatConfig(c.source.privateConfig()),
		"objects/info/alternates": filepath.ToSlash(filepath.Join(c.source.commonDir, "objects")) + "\n",
		"refs/heads/" + branch:    c.commit + "\n",
		"packed-refs":             tags,
	}); err != nil {
		return err
	}
	if err := c.createScratch(string(probed)); err != nil {
		return err
	}
	if err := c.reset(ctx); err != nil {
		return err
	}
	if err := copyFile(c.index(), filepath.Join(private, "index")); err != nil {
		return err
	}
	for _, sub := range c.submodules {
		if err := sub.create(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *checkout) createScratch(probed string) error {
	config := probed + formatConfig(c.source.scratchConfig(filepath.Join(c.gitDir, "no-hooks")))
	// Files written under other rules must be written again, changed or not.
	local, _ := os.ReadFile(filepath.Join(c.source.commonDir, "info", "attributes"))
	rules := []string{config, string(local)}
	for _, entry := range c.entries {
		if path.Base(entry.Path) == ".gitattributes" {
			rules = append(rules, entry.Path, entry.ID)
		}
	}
	if last, _ := os.ReadFile(filepath.Join(c.gitDir, "rules")); string(last) != digest(rules...) {
		if err := os.RemoveAll(c.index()); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(c.gitDir, "refs"), 0o700); err != nil {
		return err
	}
	return c.writeGitDir(c.gitDir, map[string]string{"HEAD": c.commit + "\n", "config": config, "rules": digest(rules...)})
}

// writeGitDir writes the given files, and the source's own that apply to any checkout of it.
func (c *checkout) writeGitDir(dir string, files map[string]string) error {
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		text, err := os.ReadFile(filepath.Join(c.source.commonDir, name))
		if errors.Is(err, fs.ErrNotExist) {
			err = os.RemoveAll(filepath.Join(dir, name))
		} else {
			files[name] = string(text)
		}
		if err != nil {
			return err
		}
	}
	for name, text := range files {
		file := filepath.Join(dir, name)
		if old, err := os.ReadFile(file); err == nil && string(old) == text {
			continue // ext4 flushes a file that is rewritten
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// reset rewrites the tracked files that differ from the commit.
func (c *checkout) reset(ctx context.Context) error {
	_, err := c.git(ctx, c.index(), nil, "read-tree", "--reset", "-u", c.commit)
	return err
}

func (c *checkout) index() string { return filepath.Join(c.gitDir, "index") }

// git runs git on the checkout's files through the scratch directory, with paths
// on its input. Objects come from the source and go straight into it.
func (c *checkout) git(ctx context.Context, index string, paths []string, args ...string) (string, error) {
	cmd := git.Cmd{Dir: c.dir, Args: args, Env: []string{
		"GIT_DIR=" + c.gitDir, "GIT_WORK_TREE=" + c.dir, "GIT_INDEX_FILE=" + index,
		"GIT_OBJECT_DIRECTORY=" + filepath.Join(c.source.commonDir, "objects"),
	}}
	if len(paths) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	}
	out, err := git.Exec(ctx, cmd)
	// A filter that fails is quoted, and its owner must be able to recognise it.
	if failed, ok := errors.AsType[*git.Error](err); ok {
		failed.Stderr = strings.ReplaceAll(failed.Stderr, c.source.filterPrefix(), "")
	}
	return string(out), err
}
