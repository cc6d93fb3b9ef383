package record

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
)

// Fork returns the commit from which a run's own changes start, against a
// commit of its base, or "" if the two share no history. Recorded is the base
// commit that the run's state names. That counts over git's merge base when the
// base no longer has it, as after a squash or a rewrite, and when the base has
// some of the run's own commits, as after a landing that was reverted.
func (s *Store) Fork(ctx context.Context, run Run, recorded, onto string) (string, error) {
	if onto == recorded {
		return onto, nil
	}
	common, err := s.Repo.MergeBase(ctx, onto, run.Commit)
	if err != nil || common == recorded || !IsObjectID(recorded) {
		return common, err
	}
	found, err := s.Repo.Stat([]string{recorded + "^{commit}", recorded + ":" + run.Dir, cmp.Or(common, recorded) + ":" + run.Dir})
	if err != nil || found[0].ID == "" {
		return common, err
	}
	if common == "" { // a shallow clone, or a base that was rewritten whole
		return recorded, nil
	}
	if found[1].ID == found[2].ID {
		if newer, err := s.Repo.IsAncestor(ctx, recorded, common); err != nil || newer {
			return common, err
		}
	}
	// A run that was rebased by hand has left the recorded commit behind.
	if held, err := s.Repo.IsAncestor(ctx, recorded, run.Commit); err != nil || !held {
		return common, err
	}
	return recorded, nil
}

// stateOf returns the state of the run at a place, or nil if it has none that can be read.
func (s *Store) stateOf(run Run) *state.State {
	raw, _ := s.Repo.ReadFile(run.Commit, run.Path(StateFile))
	st, _ := state.Parse(raw)
	return st
}

// Merge merges a commit of a run's base into the run, without a checkout. Only
// the run's own changes are carried onto the base, so that nothing comes back
// that the base has lost. The tree holds conflict markers in the conflicted paths.
func (s *Store) Merge(ctx context.Context, run Run, onto string) (tree string, conflicts []string, err error) {
	sides, err := s.SidesOf(ctx, run, onto)
	if err != nil {
		return "", nil, err
	}
	return s.Repo.Merge(ctx, sides.Ours, sides.Theirs)
}

// Sides are two commits whose one common ancestor is Fork.
type Sides struct{ Fork, Ours, Theirs string }

// SidesOf returns the sides of a merge of the base into a run. The run's folder
// is the run's alone, whatever copy of it the base has.
func (s *Store) SidesOf(ctx context.Context, run Run, onto string) (Sides, error) {
	recorded := ""
	if st := s.stateOf(run); st != nil {
		recorded = st.Base.Commit
	}
	fork, err := s.Fork(ctx, run, recorded, onto)
	if err != nil || fork == "" {
		return Sides{Ours: run.Commit, Theirs: onto}, err // git then says why it cannot merge
	}
	theirs, err := s.Graft(onto, run.Dir, fork)
	if err != nil {
		return Sides{}, err
	}
	return s.NewSides(ctx, fork, run.Commit, theirs)
}

// NewSides returns sides with the content of two commits or trees. Git 2.39
// cannot be told a merge base, so each side is a commit made for the purpose.
func (s *Store) NewSides(ctx context.Context, fork, ours, theirs string) (Sides, error) {
	sides := []string{ours, theirs}
	for i, name := range []string{"Ours", "Theirs"} {
		tree, err := s.Repo.Resolve(sides[i] + "^{tree}")
		if err != nil {
			return Sides{}, err
		}
		if sides[i], err = s.Repo.Commit(ctx, git.CommitRequest{Tree: tree, Parents: []string{fork}, Message: name, Author: Bot()}); err != nil {
			return Sides{}, err
		}
	}
	return Sides{fork, sides[0], sides[1]}, nil
}

// Graft returns a tree with one path as another commit or tree has it, or lacks it.
func (s *Store) Graft(tree, path, from string) (string, error) {
	entry, err := s.Repo.Find(from, path)
	if err != nil {
		return "", err
	}
	return s.Repo.EditTree(tree, []git.Entry{entry})
}

// OneSided returns the paths that both sides changed, and of which the merged
// tree keeps one side only because it came first. A merge driver such as "ours"
// does that, and reports no conflict.
func (s *Store) OneSided(ctx context.Context, sides Sides, merged string) ([]string, error) {
	mirrored, conflicts, err := s.Repo.Merge(ctx, sides.Theirs, sides.Ours)
	if err != nil {
		return nil, err
	}
	differences, err := s.Repo.Diff(merged, mirrored)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, e := range differences {
		found, err := s.Repo.Stat([]string{merged + ":" + e.Path, sides.Ours + ":" + e.Path, sides.Theirs + ":" + e.Path})
		if err != nil {
			return nil, err
		}
		if (found[0].ID == found[1].ID || found[0].ID == found[2].ID) && !slices.Contains(conflicts, e.Path) {
			paths = append(paths, e.Path)
		}
	}
	return paths, nil
}

// Conflict is the text of one place that both sides changed.
type Conflict struct{ Path, Fork, Ours, Theirs string }

// Merged is a merge in which a rule has resolved what conflicts it could.
type Merged struct {
	Tree                string
	Resolved, Conflicts []string // paths
}

// MergeBy merges two sides. A file that conflicts is resolved if the rule has a
// text for each of its conflicts.
func (s *Store) MergeBy(ctx context.Context, sides Sides, rule func(Conflict) (string, bool)) (Merged, error) {
	// This style shows what the fork had, and never splits a conflict at lines that both sides added.
	out, err := s.Repo.Run(ctx, "-c", "merge.conflictStyle=diff3", "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", sides.Ours, sides.Theirs)
	if err != nil && (git.ExitCode(err) != 1 || out == "") {
		return Merged{}, err
	}
	fields := strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
	var merged Merged
	var entries []git.Entry
	for _, path := range fields[1:] {
		was, err := s.Repo.Find(sides.Fork, path)
		if err != nil {
			return merged, err
		}
		entry, err := s.Repo.Find(fields[0], path)
		if err != nil {
			return merged, err
		}
		marked, _ := s.Repo.ReadFile(fields[0], path)
		text, ok := resolve(path, string(marked), sides, rule)
		if !ok || !was.Mode.Regular() {
			merged.Conflicts = append(merged.Conflicts, path)
			continue
		}
		if entry.ID, err = s.Repo.WriteBlob([]byte(text)); err != nil {
			return merged, err
		}
		merged.Resolved, entries = append(merged.Resolved, path), append(entries, entry)
	}
	merged.Tree, err = s.Repo.EditTree(fields[0], entries)
	return merged, err
}

// resolve replaces each marked conflict of a file by the rule's text. The outer
// markers end in the sides' ids, which no line of the file can.
func resolve(path, marked string, sides Sides, rule func(Conflict) (string, bool)) (text string, ok bool) {
	var whole, ours, fork, theirs strings.Builder
	into, size, strays := &whole, 0, 0
	for line := range strings.Lines(marked) {
		mark, label, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		switch {
		case label == sides.Ours && strings.Trim(mark, "<") == "":
			into, size = &ours, len(mark)
		case into == &ours && mark == strings.Repeat("|", size) && strings.HasPrefix(sides.Fork, label):
			into = &fork
		case into == &fork && mark == strings.Repeat("=", size) && label == "":
			into = &theirs
		case into == &theirs && label == sides.Theirs:
			resolved, settled := rule(Conflict{path, fork.String(), ours.String(), theirs.String()})
			if !settled || strays > 0 {
				return "", false
			}
			whole.WriteString(resolved)
			into, ok, ours, fork, theirs = &whole, true, strings.Builder{}, strings.Builder{}, strings.Builder{}
		default:
			// An underlined heading looks like the middle marker, and either could be the real one.
			if into == &theirs && mark == strings.Repeat("=", size) && label == "" {
				strays++
			}
			into.WriteString(line)
		}
	}
	return whole.String(), ok && into == &whole
}
