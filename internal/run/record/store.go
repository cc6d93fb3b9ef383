// Package record is the one way to read runs from git and the one way to write
// them. It reads refs, never the work tree, and every write is a
// compare-and-swap on the run's branch.
package record

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
)

// Remote is the one remote that runs are shared through.
const Remote = "origin"

const (
	localRefs  = "refs/heads/"
	remoteRefs = "refs/remotes/" + Remote + "/"
)

// Store is a repository's runs, with its settings as they stood when it was
// opened. It is safe for concurrent use.
type Store struct {
	Repo     *git.Repo
	Manifest *manifest.Manifest
	Layout   Layout
	Default  Branch
	// Recovered says what [Open] did about a move that a killed process had
	// begun, as a sentence. It is nearly always "".
	Recovered string
	// States reads and writes the state of the run that is being worked on.
	States *state.Series

	histories *histories
}

// Layout says where a repository keeps its runs.
type Layout struct {
	RunsDir      string
	ContractsDir string
	BranchPrefix string
}

// Branch is a branch's short name and its newest known commit.
type Branch struct {
	Name   string
	Commit string // "" before the first commit
}

// Open returns the store of the repository that holds dir. The caller must
// Close it. A landing that was cut short is first finished or undone.
func Open(ctx context.Context, dir string) (*Store, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	s := &Store{Repo: repo}
	recovered, err := s.recoverMoves(ctx)
	if err == nil {
		s, err = s.Reload(ctx)
	}
	if err != nil {
		repo.Close()
		return nil, err
	}
	s.Recovered = recovered
	return s, nil
}

// Reload returns a store on the same repository with its settings read afresh.
// Closing either closes both.
func (s *Store) Reload(ctx context.Context) (*Store, error) {
	fresh := &Store{Repo: s.Repo, States: &state.Series{}, histories: &histories{}}
	var err error
	if fresh.Default, err = fresh.findDefault(ctx); err != nil {
		return nil, err
	}
	if err := fresh.loadSettings(ctx); err != nil {
		return nil, err
	}
	return fresh, nil
}

// Close releases the repository.
func (s *Store) Close() error { return s.Repo.Close() }

// findDefault takes the remote's word for the default branch, then the usual
// names, then the branch that is checked out or, if that is a run's, its base.
func (s *Store) findDefault(ctx context.Context) (Branch, error) {
	names := []string{"main", "master", "trunk"}
	head, err := s.Repo.Lookup(remoteRefs + "HEAD")
	if err != nil {
		return Branch{}, err
	}
	if head != "" {
		if ref, err := s.Repo.Run(ctx, "symbolic-ref", "-q", remoteRefs+"HEAD"); err == nil {
			names = []string{strings.TrimPrefix(ref, remoteRefs)}
		}
	}
	for _, name := range names {
		if tip, err := s.Tip(ctx, name); err != nil || tip != "" {
			return Branch{name, tip}, err
		}
	}
	name, err := s.Repo.Config(ctx, "init.defaultBranch")
	if err != nil {
		return Branch{}, err
	}
	if tip, err := s.Tip(ctx, name); err != nil || tip != "" {
		return Branch{name, tip}, err
	}
	if name, err = s.Repo.CurrentBranch(ctx); err != nil {
		return Branch{}, err
	}
	// Were a run's own branch the default, the run would seem to have landed.
	if m, err := s.ManifestAt("HEAD"); err == nil {
		layout, _ := s.layout(m)
		if slug, onRun := strings.CutPrefix(name, layout.BranchPrefix); onRun {
			name = s.baseOfHead(layout, slug).Ref
		}
	}
	tip, err := s.Tip(ctx, name)
	return Branch{name, tip}, err
}

// Tip returns a branch's newest known commit: the remote's where the local
// branch is missing or strictly behind. It returns "" if there is no such branch.
func (s *Store) Tip(ctx context.Context, branch string) (string, error) {
	if branch == "" {
		return "", nil
	}
	tips, err := s.Repo.Stat([]string{localRefs + branch, remoteRefs + branch})
	if err != nil {
		return "", err
	}
	return s.newer(ctx, tips[0].ID, tips[1].ID)
}

func (s *Store) newer(ctx context.Context, local, remote string) (string, error) {
	switch {
	case local == "":
		return remote, nil
	case remote == "" || remote == local:
		return local, nil
	}
	if behind, err := s.Repo.IsAncestor(ctx, local, remote); err != nil || behind {
		return remote, err
	}
	return local, nil
}

// layout honours Gateline's lock file, which may put runs and contracts under
// a prefix. A missing or broken lock means the root.
func (s *Store) layout(m *manifest.Manifest) (Layout, error) {
	root := ""
	if s.Default.Commit != "" {
		lock, err := s.Repo.ReadFile(s.Default.Commit, manifest.LockFile)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Layout{}, err
		}
		root = manifest.LayoutRoot(lock)
	}
	l := Layout{path.Join(root, "runs"), path.Join(root, "contracts"), "run/"}
	if m.RunsDir != "" {
		l.RunsDir = path.Clean(m.RunsDir)
	}
	if m.BranchPrefix != "" {
		l.BranchPrefix = m.BranchPrefix
	}
	return l, nil
}

// InRuns reports whether a path belongs to the record, as against the code.
func (l Layout) InRuns(path string) bool { return strings.HasPrefix(path, l.RunsDir+"/") }
