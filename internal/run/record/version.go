package record

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/yamldoc"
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
		var past pastJobs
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
				if !yield(commitVersion{commit, Version{past.parse(files[2*i].Data), files[2*i+1].Data}}, nil) {
					return
				}
			}
		}
	}
}

// pastJobs is the head of a ledger, as text and as entries. Each version of a
// state repeats the ledger so far, so to parse it every time would make a
// replay quadratic.
type pastJobs struct {
	text    []byte
	entries []state.Entry
}

// parse returns what [state.Parse] would, or nil. If the ledger still starts
// with the past jobs, byte for byte, only the rest is parsed.
func (p *pastJobs) parse(raw []byte) *state.State {
	const key, dash = "\n  ledger:\n", "    - "
	head, ledger, _ := bytes.Cut(raw, []byte(key))
	rest, same := bytes.CutPrefix(ledger, p.text)
	short := slices.Concat(head, []byte(key), rest)
	root, _ := yamldoc.Parse(short)
	list := yamldoc.Get(yamldoc.Get(root, "budget"), "ledger")
	st, err := state.Parse(short)
	// The parser must agree that the text was taken from the ledger, and not from a note.
	first := bytes.Count(head, []byte("\n")) + 3
	if err != nil || !same || !bytes.HasPrefix(rest, []byte(dash)) || bytes.ContainsAny(short, "\r\u0085\u2028\u2029") ||
		list == nil || len(list.Content) == 0 || list.Content[0].Line != first || len(list.Content) != len(st.Budget.Ledger) {
		*p = pastJobs{}
		st, _ = state.Parse(raw)
		return st
	}
	recent, lines := st.Budget.Ledger, bytes.SplitAfter(rest, []byte("\n"))
	st.Budget.Ledger = slices.Concat(p.entries, recent)
	for i := 0; i+1 < len(recent) && !recent[i].Open() && standsAlone(list.Content[i]); i++ {
		from, to := list.Content[i].Line-first, list.Content[i+1].Line-first
		if !bytes.HasPrefix(lines[to], []byte(dash)) {
			break
		}
		p.text, p.entries = append(p.text, slices.Concat(lines[from:to]...)...), append(p.entries, recent[i])
	}
	return st
}

// standsAlone rules out anchors, aliases and tags, whose meaning reaches across a file.
func standsAlone(n *yaml.Node) bool {
	return n.Anchor == "" && n.Kind != yaml.AliasNode && n.Style&yaml.TaggedStyle == 0 &&
		!slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !standsAlone(child) })
}
