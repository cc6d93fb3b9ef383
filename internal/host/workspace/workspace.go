// Package workspace gives a job a private repository that holds exactly one
// commit's files, and takes the files back without trusting anything else in it.
//
// Workspaces are pooled. One that is used again is first swept of all that its
// last job left, so reuse shows only in the time that it saves.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/proc"
)

// Request describes a workspace.
type Request struct {
	Owner  string   `json:"owner"` // names the user, for [Reopen] and [Drop]
	Commit string   `json:"commit"`
	Copy   []string `json:"copy,omitempty"`  // untracked paths of the user's checkout
	Setup  string   `json:"setup,omitempty"` // the command that the owner runs if [Workspace.NeedsSetup]
	// RunsDir is the folder of the record; "" means "runs". It is no input of
	// Setup, and its artifacts are taken even where git would ignore them.
	RunsDir string `json:"runs_dir,omitempty"`
	// Named are paths that are taken even where git would ignore them.
	Named []string `json:"named,omitempty"`
	// Prefer is the Dir of an earlier workspace. If that one is free, it is used again.
	Prefer string `json:"prefer,omitempty"`
}

// Workspace is a checkout that one owner holds until [Workspace.Release] or
// [Workspace.Leave].
type Workspace struct {
	Dir     string // the top of the private repository
	Scratch string // an empty private folder outside Dir

	repo       *git.Repo
	request    Request
	slot       *slot
	top        *checkout
	prepared   prepared
	needsSetup bool
}

// Open returns a workspace that holds the commit's files, the copied paths and,
// unless it needs setup, what setup made; and nothing else.
func Open(ctx context.Context, repo *git.Repo, request Request) (*Workspace, error) {
	if request.RunsDir == "" {
		request.RunsDir = "runs"
	}
	err := repo.CheckPresent()
	if err != nil {
		return nil, err
	}
	if request.Copy, err = cleanPaths(request.Copy); err != nil {
		return nil, err
	}
	w, err := open(ctx, repo, request)
	if err != nil {
		return nil, fmt.Errorf("make a workspace: %w", err)
	}
	return w, nil
}

func open(ctx context.Context, repo *git.Repo, request Request) (*Workspace, error) {
	s, reused, err := acquire(repo, request)
	if err != nil {
		return nil, err
	}
	if err := s.pin(ctx, request.Commit); err != nil {
		return nil, errors.Join(err, s.release())
	}
	w, err := load(ctx, repo, s, request)
	if err != nil {
		return nil, errors.Join(err, s.release())
	}
	if err = w.fill(ctx); err == nil {
		return w, nil
	}
	err = errors.Join(err, s.destroy())
	// What an earlier job left, such as another user's files, must not fail this one.
	if reused && ctx.Err() == nil {
		return open(ctx, repo, request)
	}
	return nil, err
}

// Reopen returns the workspace that an owner left or died in, with its files as
// they were. If there is none, the error is [ErrGone].
func Reopen(ctx context.Context, repo *git.Repo, owner string) (*Workspace, error) {
	for s := range idle(repo, func(s *slot) bool { return s.held() && s.request().Owner == owner && isRealDir(s.files) }) {
		w, err := load(ctx, repo, s, s.request())
		if err != nil {
			s.unlock()
		}
		return w, err
	}
	return nil, ErrGone
}

func load(ctx context.Context, repo *git.Repo, s *slot, request Request) (*Workspace, error) {
	w := &Workspace{
		Dir: filepath.Join(s.files, "work"), Scratch: filepath.Join(s.files, "scratch"),
		repo: repo, request: request, slot: s, prepared: readPrepared(s.path(preparedFile)),
	}
	src, err := openSource(ctx, repo.Dir)
	if err != nil {
		return nil, err
	}
	w.top = &checkout{source: src, commit: request.Commit, dir: w.Dir, gitDir: s.path("git")}
	return w, w.top.list(ctx)
}

func (w *Workspace) fill(ctx context.Context) error {
	if err := removeAll(w.Scratch); err != nil {
		return err
	}
	if err := errors.Join(ensureDir(w.Scratch), ensureDir(w.Dir)); err != nil {
		return err
	}
	tracked := w.layout()
	copies, err := listCopies(w.repo.Dir, w.request.Copy, tracked)
	if err != nil {
		return err
	}
	inputs := w.inputs(copies)
	intact := inputs == w.prepared.Inputs
	if intact {
		if intact, err = sweep(w.Dir, tracked, w.prepared.Files); err != nil {
			return err
		}
	}
	if !intact {
		w.prepared = prepared{Inputs: inputs}
		if err := os.RemoveAll(w.slot.path(preparedFile)); err != nil {
			return err
		}
		if _, err := sweep(w.Dir, tracked, nil); err != nil {
			return err
		}
	}
	if err := w.top.create(ctx); err != nil || intact {
		return err
	}
	if err := copyIn(w.Dir, copies); err != nil {
		return err
	}
	w.needsSetup = w.request.Setup != ""
	if w.needsSetup {
		return nil
	}
	return w.savePrepared()
}

// NeedsSetup reports whether the owner must run the setup command, and after its
// success call [Workspace.SetupDone].
func (w *Workspace) NeedsSetup() bool { return w.needsSetup }

// SetupDone keeps what setup made for later jobs, and undoes its changes to
// tracked files, which would otherwise pass for the agent's.
func (w *Workspace) SetupDone(ctx context.Context) error {
	if err := w.Restore(ctx); err != nil {
		return err
	}
	w.needsSetup = false
	return w.savePrepared()
}

// Restore puts every tracked file back as it was committed. Other files stay.
func (w *Workspace) Restore(ctx context.Context) error {
	for c := range w.top.all() {
		if w.Gone() || !isRealDir(c.dir) {
			return ErrGone
		}
		if err := c.reset(ctx); err != nil {
			return fmt.Errorf("restore the workspace: %w", err)
		}
	}
	return nil
}

// Gone reports whether a program has deleted the workspace. In a sandbox the empty folder stays.
func (w *Workspace) Gone() bool {
	entries, err := os.ReadDir(w.Dir)
	return !isRealDir(w.Dir) || err == nil && len(entries) == 0
}

// Env returns the variables for a program in the workspace. They mark it as a job, and
// keep git from finding another repository further up, should the workspace lose its own.
func (w *Workspace) Env() []string {
	return []string{proc.Origin(w.repo.CommonDir), "GIT_CEILING_DIRECTORIES=" + w.slot.files}
}

// Request returns what the workspace was opened with.
func (w *Workspace) Request() Request { return w.request }

// Release returns the workspace to the pool. No process may still be using it.
func (w *Workspace) Release() error { return w.slot.release() }

// Leave lets go of the workspace but keeps its files for [Reopen], as a crash does.
func (w *Workspace) Leave() { w.slot.unlock() }
