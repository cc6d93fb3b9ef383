package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/stile/stile/internal/run/next"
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

// mostRounds returns the highest number of review rounds that a task has had.
func mostRounds(tasks []view.Task) (most int) {
	for _, task := range tasks {
		most = max(most, task.Rounds)
	}
	return most
}

func newestFirst(events []view.Event) []view.Event {
	events = slices.Clone(events)
	slices.Reverse(events)
	return events
}

// ask is an item's summary, for a place that shows its gate already.
func ask(item view.Item) string {
	if item.Gate != nil {
		item.Summary = strings.TrimPrefix(item.Summary, string(*item.Gate)+": ")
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
