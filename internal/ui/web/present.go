package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

// itemLink returns the page on which an item is decided.
func itemLink(item view.Item) string {
	if item.Gate != nil && item.Index == nil && item.Kind != next.KindPaused {
		return "/runs/" + item.Slug + "/gates/" + string(*item.Gate)
	}
	return "/runs/" + item.Slug
}

func fileLink(slug, name string) string {
	return (&url.URL{Path: "/runs/" + slug + "/files/" + name}).EscapedPath()
}

// standing says in a word where a run is.
func standing(run view.Run) string {
	switch {
	case len(run.Items) > 0 && run.Items[0].Kind == next.KindGate:
		return "waiting"
	case len(run.Items) > 0:
		return string(run.Items[0].Kind)
	case run.Phase == state.PhaseDone && run.Landed:
		return "landed"
	}
	return groupOf(run)
}

// mark is a gate's status as a word, and as a sign that needs no colour.
type mark struct{ Word, Sign string }

// gateMark returns the zero mark for a gate that the run's profile lacks.
func gateMark(run view.Run, gate state.GateID) mark {
	status, ok := run.Gates[gate]
	waits := func(item view.Item) bool { return item.Kind == next.KindGate && *item.Gate == gate }
	switch {
	case !ok:
		return mark{}
	case status == snapshot.Approved:
		return mark{string(status), "✓"}
	case status == snapshot.Declined:
		return mark{string(status), "✕"}
	case status != snapshot.Undecided:
		return mark{string(status), "!"}
	case slices.ContainsFunc(run.Items, waits):
		return mark{"waiting", "?"}
	}
	return mark{string(status), ""}
}

// tally counts a run's complete tasks, and the most review rounds that one has had.
type tally struct{ Complete, Rounds int }

func progress(tasks []view.Task) (t tally) {
	for _, task := range tasks {
		if t.Rounds = max(t.Rounds, task.Rounds); task.Status.Complete() {
			t.Complete++
		}
	}
	return t
}

func newestFirst(events []view.Event) []view.Event {
	events = slices.Clone(events)
	slices.Reverse(events)
	return events
}

// ask is an item's summary, for a place that shows its gate already.
func ask(item view.Item) string {
	if item.Gate != nil {
		return capital(strings.TrimPrefix(item.Summary, string(*item.Gate)+": "))
	}
	return capital(item.Summary)
}

// question returns the escalation behind an item, or nil.
func question(run *view.Detail, item view.Item) *view.Question {
	if at := slices.IndexFunc(run.Questions, func(q view.Question) bool { return item.Index != nil && q.Index == *item.Index }); at >= 0 {
		return &run.Questions[at]
	}
	return nil
}

// implementing reports whether a run's tasks are being built, or would be on resuming.
func implementing(run *view.Detail) bool {
	return slices.ContainsFunc(run.Stages, func(s view.Stage) bool { return s.Current && s.Phase == state.PhaseImplement })
}

// isRaise reports whether an item asks for a higher limit.
func isRaise(item view.Item) bool {
	return strings.Contains(item.Next, " --budget")
}

func documentName(file string) string {
	return capital(strings.ReplaceAll(strings.TrimSuffix(file, ".md"), "-", " "))
}

// folder is a run's own folder, which has no name, or all that is below one in it.
type folder struct {
	Name  string // ends in a slash
	Files []string
}

func folders(files []string) []folder {
	list := []folder{{}}
	for _, file := range files {
		name := file[:strings.IndexByte(file, '/')+1]
		at := slices.IndexFunc(list, func(f folder) bool { return f.Name == name })
		if at < 0 {
			at, list = len(list), append(list, folder{Name: name})
		}
		list[at].Files = append(list[at].Files, file[len(name):])
	}
	return list
}
