package record

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
)

// Version is a run's state and decision log at one commit. Callers must not
// change it.
type Version struct {
	State *state.State // nil if there is none, or it is malformed
	Log   []byte
}

// Step is a commit that changed a run's state or its decision log.
type Step struct {
	git.Commit // its Parents are the steps before it, not git's own
	Version
	// Before holds the record at each parent that has a state. Where that was
	// malformed it holds the last one that was not.
	Before []Version
}

// Steps yields a run's steps, parents first, from one walk of the history and
// batched reads. It follows every side of a merge, so none can hide a step.
// Those that the commit since already has are left out; it may be "".
func (s *Store) Steps(ctx context.Context, run Run, since string) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		args := []string{"--reverse", "--topo-order", "--full-history", "--simplify-merges", "--parents", run.Commit}
		if since != "" {
			args = append(args, "^"+since)
		}
		commits, err := s.Repo.Log(ctx, slices.Concat(args, []string{"--"}, Literal(run.Path(StateFile), run.Path(LogFile)))...)
		if err != nil {
			yield(Step{}, err)
			return
		}
		ids, children := readingOrder(commits)
		kept := map[string]Version{} // for the children to come
		for read, err := range s.versions(ctx, run, ids) {
			if err != nil {
				yield(Step{}, err)
				return
			}
			kept[read.commit] = read.Version
			if read.commit != commits[0].ID {
				continue
			}
			step := Step{Commit: commits[0], Version: read.Version}
			for _, parent := range step.Parents {
				if kept[parent].State != nil {
					step.Before = append(step.Before, kept[parent])
				}
				children[parent]--
				if children[parent] == 0 {
					delete(kept, parent)
				}
			}
			if step.State == nil && len(step.Before) > 0 {
				kept[step.ID] = Version{step.Before[0].State, step.Log}
			}
			commits = commits[1:]
			if !yield(step, nil) {
				return
			}
		}
	}
}

// readingOrder lists the commits, each after its parents, whether or not the
// walk reached those, and counts the children of each.
func readingOrder(commits []git.Commit) (ids []string, children map[string]int) {
	children = make(map[string]int, len(commits))
	for _, c := range commits {
		for _, parent := range c.Parents {
			if _, listed := children[parent]; !listed {
				ids = append(ids, parent)
			}
			children[parent]++
		}
		ids, children[c.ID] = append(ids, c.ID), 0
	}
	return ids, children
}

type commitVersion struct {
	commit string
	Version
}

// versions yields the record at each commit. It reads a few commits at a time,
// so that a long history is never in memory at once.
func (s *Store) versions(ctx context.Context, run Run, commits []string) iter.Seq2[commitVersion, error] {
	const batchSize = 16
	return func(yield func(commitVersion, error) bool) {
		var series state.Series
		for batch := range slices.Chunk(commits, batchSize) {
			var names []string
			for _, commit := range batch {
				names = append(names, commit+":"+run.Path(StateFile), commit+":"+run.Path(LogFile))
			}
			files, err := s.Repo.Objects(names)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(commitVersion{}, err)
				return
			}
			for i, commit := range batch {
				st, _ := series.Parse(files[2*i].Data) // one that is malformed is none
				if !yield(commitVersion{commit, Version{st, files[2*i+1].Data}}, nil) {
					return
				}
			}
		}
	}
}
