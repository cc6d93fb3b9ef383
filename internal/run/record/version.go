package record

import (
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
			if kept[read.commit] = read.Version; read.commit != commits[0].ID {
				continue
			}
			step := Step{Commit: commits[0], Version: read.Version}
			for _, parent := range step.Parents {
				if kept[parent].State != nil {
					step.Before = append(step.Before, kept[parent])
				}
				if children[parent]--; children[parent] == 0 {
					delete(kept, parent)
				}
			}
			if step.State == nil && len(step.Before) > 0 {
				kept[step.ID] = Version{step.Before[0].State, step.Log}
			}
			if commits = commits[1:]; !yield(step, nil) {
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

// versions yields the record at each commit. It reads a few megabytes at a
// time, and a file only where it differs from that of the commit before.
func (s *Store) versions(ctx context.Context, run Run, commits []string) iter.Seq2[commitVersion, error] {
	return func(yield func(commitVersion, error) bool) {
		var names []string
		for _, commit := range commits {
			names = append(names, commit+":"+run.Path(StateFile), commit+":"+run.Path(LogFile))
		}
		files, err := s.Repo.Stat(names)
		if err != nil {
			yield(commitVersion{}, err)
			return
		}
		changed := func(i int) bool { return i < 2 || files[i].ID != files[i-2].ID }
		queue := blobQueue{repo: s.Repo}
		defer queue.reading.Wait()
		for i, file := range files {
			if changed(i) {
				queue.waiting = append(queue.waiting, file)
			}
		}
		queue.readAhead()
		var series state.Series
		var v Version
		for i, commit := range commits {
			if changed(2 * i) {
				v.State, _ = series.Parse(queue.next())
			}
			if changed(2*i + 1) {
				v.Log = queue.next()
			}
			if queue.err == nil {
				queue.err = ctx.Err()
			}
			if !yield(commitVersion{commit, v}, queue.err) {
				return
			}
		}
	}
}
