package decision

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Route returns the tasks that a decline at G2 would go to, for the person to
// see and change. None means all.
func Route(ctx context.Context, store *record.Store, s *snapshot.Snapshot, reason string, comments []trust.Comment) ([]string, error) {
	r, err := newRouter(ctx, snapshot.NewLoader(store), s, nil)
	if err != nil {
		return nil, err
	}
	_, tasks := r.requests(reason, comments)
	return tasks, nil
}

// router decides which tasks a person's words are for.
type router struct {
	s       *snapshot.Snapshot
	chosen  []string // by the person, which settles it
	base    string   // the commit against which files have changed
	changed []git.Entry
}

func newRouter(ctx context.Context, loader *snapshot.Loader, s *snapshot.Snapshot, chosen []string) (router, error) {
	var ids []string
	for _, task := range s.State.Tasks {
		ids = append(ids, task.ID)
	}
	for _, id := range chosen {
		if !slices.Contains(ids, id) {
			return router{}, fault.Usagef("%s has no task %q%s", s.Run.Slug, id, fault.Suggest(id, ids))
		}
	}
	base, changed, err := loader.Changes(ctx, s)
	return router{s, chosen, base, changed}, err
}

// requests makes a request of the reason and of each comment, and returns them
// with the tasks that any of them is for. A reason that names nothing goes where
// the comments go.
func (r router) requests(reason string, comments []trust.Comment) (requests []trust.Request, tasks []string) {
	everyone := false
	for _, comment := range comments {
		own := r.tasks(comment.Path + " " + comment.Text)
		if covering := r.covering(comment.Path); len(r.chosen) == 0 {
			own = union(own, covering)
		}
		requests, tasks = append(requests, trust.Request{Comment: comment, Tasks: own}), union(tasks, own)
		everyone = everyone || len(own) == 0
	}
	if everyone {
		tasks = nil
	}
	if reason != "" {
		own := r.tasks(reason)
		if len(own) == 0 {
			own = tasks
		}
		requests = append([]trust.Request{{Comment: trust.Comment{Text: reason}, Tasks: own}}, requests...)
		if !everyone {
			tasks = union(tasks, own)
		}
	}
	made := 0
	for _, d := range r.s.Decisions {
		made += len(d.Requests)
	}
	for i := range requests {
		requests[i].ID = "N" + strconv.Itoa(made+i+1)
		if all := r.s.State.Tasks; len(all) == 1 {
			requests[i].Tasks = []string{all[0].ID}
		}
	}
	return requests, tasks
}

// tasks returns those that a text names, by their id or by a file of theirs.
func (r router) tasks(text string) []string {
	if len(r.chosen) > 0 {
		return r.chosen
	}
	var tasks []string
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(",;:!?()`'\"“”‘’#", c) }) {
		word = strings.TrimPrefix(strings.TrimRight(word, "."), "./")
		if id := strings.Trim(word, "[]"); r.s.State.Task(id) != nil {
			tasks = append(tasks, id)
		}
		if strings.Contains(word, "/") {
			tasks = append(tasks, r.covering(word)...)
		}
		for _, file := range r.changed {
			if file.Path == word || strings.HasSuffix(file.Path, "/"+word) {
				tasks = append(tasks, r.covering(file.Path)...)
			}
		}
	}
	return union(tasks, nil)
}

func (r router) covering(path string) []string {
	if len(r.s.State.Tasks) < 2 {
		return nil
	}
	return r.s.Covering(path)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
