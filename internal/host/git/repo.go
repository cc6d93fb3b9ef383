package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// ErrNoRepository is wrapped by [Open] outside any repository.
var ErrNoRepository = errors.New("not inside a git repository")

// Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	Dir       string // the top of the work tree; in a bare repository, CommonDir
	CommonDir string // the git directory that all worktrees share
	Bare      bool

	gitDir                      string // of the worktree in Dir
	reader                      reader
	blobs, trees, commits, refs batch
}

// Open finds the repository that holds dir. The caller must Close it.
func Open(ctx context.Context, dir string) (*Repo, error) {
	out, err := Exec(ctx, Cmd{Dir: dir, Args: []string{"rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", "--show-toplevel"}})
	// Without a work tree git answers all questions but the last.
	common, rest, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	own, top, _ := strings.Cut(rest, "\n")
	if common == "" {
		if failed, ok := errors.AsType[*Error](err); ok && strings.Contains(failed.Stderr, "not a git repository") {
			return nil, fault.Usagef(`%w; start one with "git init", or name one with -C`, ErrNoRepository)
		}
		return nil, err
	}
	if !filepath.IsAbs(common) {
		return nil, fault.Usagef("this git is too old; Stile needs 2.39 or later")
	}
	r := &Repo{CommonDir: filepath.Clean(common), Dir: filepath.Clean(top), gitDir: filepath.Clean(own)}
	if top == "" {
		r.Dir, r.Bare = r.CommonDir, true
	}
	r.reader.cmd = Cmd{Dir: r.Dir, Args: []string{"cat-file", "--batch-command", "--buffer"}}
	r.blobs.cmd = Cmd{Dir: r.Dir, Args: []string{"hash-object", "-w", "--no-filters", "--stdin-paths"}}
	r.trees.cmd = Cmd{Dir: r.Dir, Args: []string{"mktree", "-z", "--missing", "--batch"}}
	r.commits.cmd = Cmd{Dir: r.Dir, Args: []string{"hash-object", "-w", "--no-filters", "-t", "commit", "--stdin-paths"}}
	r.refs.cmd = Cmd{Dir: r.Dir, Args: []string{"-c", "core.filesRefLockTimeout=2000", "update-ref", "--no-deref", "-z", "--stdin"}}
	return r, nil
}

// Close ends the batch processes. The repository stays usable: they restart on demand.
func (r *Repo) Close() error {
	return errors.Join(r.reader.close(), r.blobs.close(), r.trees.close(), r.commits.close(), r.refs.close())
}

// StileDir is the folder for Stile's caches, locks, logs and workspaces. It
// may not exist yet.
func (r *Repo) StileDir() string { return filepath.Join(r.CommonDir, "stile") }

// CheckPresent returns an error if the repository is no longer where it was opened.
func (r *Repo) CheckPresent() error { return checkPresent(r.CommonDir) }

// Exec runs git, in the repository unless c says otherwise.
func (r *Repo) Exec(ctx context.Context, c Cmd) ([]byte, error) {
	if c.Dir == "" {
		c.Dir = r.Dir
	}
	return Exec(ctx, c)
}

// Run runs git and returns its output without the final newline.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Exec(ctx, Cmd{Args: args})
	return strings.TrimSuffix(string(out), "\n"), err
}

// Config returns the value of a configuration key, or "" when it is not set.
func (r *Repo) Config(ctx context.Context, key string) (string, error) {
	value, err := r.Run(ctx, "config", "--get", key)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return value, err
}

// Identity is an author or committer.
type Identity struct{ Name, Email string }

func (i Identity) String() string { return fmt.Sprintf("%s <%s>", i.Name, i.Email) }

// Identity returns who the user told git they are. It never takes git's guess
// from the login and host name, since a decision must carry a chosen name.
func (r *Repo) Identity(ctx context.Context) (Identity, error) {
	env := []string{}
	if email := os.Getenv("EMAIL"); email != "" {
		if set, _ := r.Config(ctx, "user.email"); set == "" && os.Getenv("GIT_AUTHOR_EMAIL") == "" {
			env = append(env, "GIT_AUTHOR_EMAIL="+email)
		}
	}
	out, err := r.Exec(ctx, Cmd{Env: env, Args: []string{"-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"}})
	if ExitCode(err) > 0 {
		return Identity{}, fault.Usagef(`git does not know who you are; run "git config --global user.name NAME" and "git config --global user.email ADDRESS"`)
	}
	if err != nil {
		return Identity{}, err
	}
	name, rest, _ := strings.Cut(string(out), " <")
	email, _, _ := strings.Cut(rest, ">")
	return Identity{Name: name, Email: email}, nil
}
