package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
)

// ErrMoved is wrapped by a write that lost a race. Nothing was changed: read
// the run again and decide whether the write still applies.
var ErrMoved = git.ErrMoved

// Bot is the identity under which the engine commits.
func Bot() git.Identity { return git.Identity{Name: state.BotName, Email: state.BotEmail} }

// Change is one move of a run's branch.
type Change struct {
	Message string
	Author  git.Identity
	Sign    bool
	// CodeMessage, if set, gives what the change does outside the runs folder a
	// commit of its own, before that of the rest. The branch still moves once.
	CodeMessage string

	// State, if set, is spliced into the run's state.yaml. Its Code follows the
	// change, unless it was out of date already.
	State *state.State
	// Files are written by repository path; nil content deletes.
	Files map[string][]byte
	// Entries are applied before Files.
	Entries []git.Entry

	// Merge makes the commit a merge with that second parent, and Tree is then
	// the merged tree that the rest applies to.
	Merge, Tree string
}

// Put adds a file to the change.
func (c *Change) Put(path string, content []byte) {
	if c.Files == nil {
		c.Files = map[string][]byte{}
	}
	c.Files[path] = content
}

// Write commits a change and moves the run's branch to it.
func (s *Store) Write(ctx context.Context, run Run, c Change) (Run, error) {
	after, err := s.Prepare(ctx, run, c)
	if err != nil {
		return run, err
	}
	return s.Publish(ctx, after)
}

// Prepare stores the change's commit and returns the run as it would be. No
// ref moves, so the result can be examined and dropped.
func (s *Store) Prepare(ctx context.Context, run Run, c Change) (Run, error) {
	entries := slices.Clone(c.Entries)
	for path, content := range c.Files {
		entry, err := s.store(run.Commit, path, content)
		if err != nil {
			return run, err
		}
		entries = append(entries, entry)
	}
	base := cmp.Or(c.Tree, run.Commit)
	code := slices.DeleteFunc(slices.Clone(entries), func(e git.Entry) bool { return s.Layout.InRuns(e.Path) })
	if c.State != nil {
		raw, err := s.splice(run, c.State, base, code)
		if err != nil {
			return run, fmt.Errorf("write %s: %w", run.Path(StateFile), err)
		}
		entry, err := s.store(run.Commit, run.Path(StateFile), raw)
		if err != nil {
			return run, err
		}
		folding, err := s.folding(base, c.State)
		if err != nil {
			return run, err
		}
		entries = append(append(entries, entry), folding...)
	}
	tree, err := s.Repo.EditTree(base, entries)
	if err != nil {
		return run, err
	}
	parents := []string{run.Commit}
	if c.Merge != "" {
		parents = append(parents, c.Merge)
	}
	if c.CodeMessage != "" && (len(code) > 0 || c.Merge != "") {
		codeTree, err := s.Repo.EditTree(base, code)
		if err != nil {
			return run, err
		}
		commit, err := s.Repo.Commit(ctx, git.CommitRequest{Tree: codeTree, Parents: parents, Message: c.CodeMessage, Author: c.Author, Sign: c.Sign})
		if err != nil {
			return run, err
		}
		parents = []string{commit}
	}
	run.Folder = ""
	run.Commit, err = s.Repo.Commit(ctx, git.CommitRequest{Tree: tree, Parents: parents, Message: c.Message, Author: c.Author, Sign: c.Sign})
	return run, err
}

// foldingRules has GitHub, Gitea and GitLab fold the machine's files in a diff.
const foldingRules = `# Forges fold the files of a run that Stile writes for itself.
*/state.yaml linguist-generated gitlab-generated
*/decisions.jsonl linguist-generated gitlab-generated
*/acceptance/** linguist-generated gitlab-generated
*/evidence/** linguist-generated gitlab-generated
*/jobs/** linguist-generated gitlab-generated
`

// FoldingFile is the one file that Stile writes in the runs folder outside any run's.
func (l Layout) FoldingFile() string { return l.RunsDir + "/.gitattributes" }

// folding returns the file of [foldingRules], for a finished run in a tree that
// has none. Any earlier, new attributes would cost workspaces a whole checkout.
func (s *Store) folding(tree string, st *state.State) ([]git.Entry, error) {
	if st.Phase != state.PhaseDone {
		return nil, nil
	}
	path := s.Layout.FoldingFile()
	if id, err := s.Repo.Lookup(tree + ":" + path); err != nil || id != "" {
		return nil, err
	}
	entry, err := s.store(tree, path, []byte(foldingRules))
	return []git.Entry{entry}, err
}

func (s *Store) store(commit, path string, content []byte) (git.Entry, error) {
	if content == nil {
		return git.Entry{Path: path}, nil
	}
	entry := git.Entry{Path: path, Mode: git.ModeFile}
	if !s.Layout.InRuns(path) {
		was, err := s.Repo.Find(commit, path)
		if err != nil {
			return entry, err
		}
		if was.Mode == git.ModeExecutable {
			entry.Mode = was.Mode
		}
	}
	var err error
	entry.ID, err = s.Repo.WriteBlob(content)
	return entry, err
}

func (s *Store) splice(run Run, st *state.State, base string, code []git.Entry) ([]byte, error) {
	if st.Code != "" && (len(code) > 0 || base != run.Commit) {
		before, err := s.Code(run.Commit)
		if err != nil {
			return nil, err
		}
		if st.Code == before {
			tree, err := s.Repo.EditTree(base, code)
			if err != nil {
				return nil, err
			}
			st = st.Clone()
			if st.Code, err = s.Code(tree); err != nil {
				return nil, err
			}
		}
	}
	raw, err := s.Repo.ReadFile(run.Commit, run.Path(StateFile))
	if err != nil {
		return nil, err
	}
	return s.States.Splice(raw, st)
}

// Publish moves the run's branch to a prepared commit. With push set, the
// remote must accept it first.
func (s *Store) Publish(ctx context.Context, run Run) (Run, error) {
	move, err := s.PlanMove(ctx, run.Branch, run.Local, run.Commit)
	if err != nil {
		return run, err
	}
	if s.Manifest.Push {
		if err := s.Push(ctx, run.Branch, run.Commit); err != nil {
			return run, err
		}
		run.Remote = run.Commit
	}
	err = move(ctx)
	switch {
	case err == nil:
		run.Local = run.Commit
	case s.Manifest.Push && errors.Is(err, ErrMoved):
		// The remote has the commit, and readers take its tip over one that lags.
		err = nil
	}
	return run, err
}
