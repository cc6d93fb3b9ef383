package web

import (
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/console"
	"github.com/stile/stile/internal/next"
	"github.com/stile/stile/internal/snapshot"
	"github.com/stile/stile/internal/state"
	"github.com/stile/stile/internal/view"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"prose": prose, "phrase": phrase, "ref": reference, "graph": layOut, "charts": chartsOf,
		"tone": tone, "ago": ago, "span": span, "count": count, "capital": capital, "money": console.Money, "share": share,
		"itemLink": itemLink, "fileLink": fileLink, "standing": standing, "gateMark": gateMark, "progress": progress,
		"ask": ask, "question": question, "isRaise": isRaise, "documentName": documentName, "folders": folders,
		"closures": state.Closures, "allGates": state.Full.Gates, "short": short,
		"hasPrefix": strings.HasPrefix, "newestFirst": newestFirst, "usd": func(usd *float64) float64 { return *usd },
	}
}

// tone returns the class that colours a word of any of the vocabularies.
func tone(word any) string {
	switch fmt.Sprint(word) {
	case "approved", "approve", "pass", "passed", "verified", "review-approved", "done", "landed", "signed":
		return "good"
	case "declined", "failed", "fail", "malformed", "untrusted", "blocking", "host-fault", "timed-out", "cannot-start", "setup-failed", "lost":
		return "bad"
	case "stale", "escalation", "escalate", "escalated", "extension", "round-cap", "request-changes", "unproven", "excused", "major",
		"bounced", "checks-failed", "conflict", "empty":
		return "warn"
	case "gate", "waiting", "judged", "dispatched", "in-progress", "in-review", "working":
		return "info"
	}
	return "plain"
}

// ago renders a time, or a timestamp of the record, as an age.
func ago(when any) template.HTML {
	at, ok := when.(time.Time)
	if !ok {
		at, _ = time.Parse(time.RFC3339, fmt.Sprint(when))
	}
	if at.IsZero() {
		return ""
	}
	text := span(time.Since(at)) + " ago"
	if time.Since(at) < time.Minute {
		text = "just now"
	}
	return template.HTML(fmt.Sprintf(`<time datetime="%s" title="%s">%s</time>`, at.Format(time.RFC3339), at.Local().Format("2 Jan 2006, 15:04 MST"), text))
}

func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/day)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// capital begins a sentence or a label with a word of the record.
func capital(word any) string {
	text := fmt.Sprint(word)
	if text != "" && 'a' <= text[0] && text[0] <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// share returns a part of a whole as a length for SVG.
func share(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.1f%%", 100*min(max(part/whole, 0), 1))
}

// short abbreviates a commit or a digest.
func short(id string) string {
	id = strings.TrimPrefix(id, "sha256:")
	return id[:min(len(id), 8)]
}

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

// isRaise reports whether an item asks for a higher limit.
func isRaise(item view.Item) bool {
	return strings.Contains(item.Next, " --budget ") || strings.Contains(item.Next, " --jobs ")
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
