package web

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/words"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"prose": prose, "phrase": phrase, "ref": reference, "graph": layOut, "charts": chartsOf, "excerpt": excerpt,
		"tone": tone, "ago": ago, "count": words.Count, "list": words.List, "capital": capital, "reword": reword, "short": short,
		"money": view.Money, "share": share, "usd": func(usd *float64) float64 { return *usd },
		"itemLink": itemLink, "fileLink": fileLink, "ask": ask, "asked": asked, "question": question, "mostRounds": mostRounds,
		"documentName": documentName, "folders": folders, "newestFirst": newestFirst, "hasPrefix": strings.HasPrefix,
		"closures": state.Closures, "allGates": state.Full.Gates, "add": func(a, b int) int { return a + b },
	}
}

// tone returns the class that colours a word of any of the vocabularies.
func tone(word any) string {
	switch fmt.Sprint(word) {
	case "approved", "approve", "pass", "passed", "verified", "review-approved", "done", "landed", "signed", "resolved":
		return "good"
	case "declined", "failed", "fail", "malformed", "untrusted", "blocking", "host-fault", "timed-out", "cannot-start", "setup-failed", "lost":
		return "bad"
	case "stale", "altered", "reverted", "escalation", "escalate", "escalated", "extension", "round-cap", "request-changes", "unproven", "excused", "major",
		"bounced", "checks-failed", "conflict", "empty", "open", "decline", "revise":
		return "warn"
	case "gate", "waiting", "judged", "ready":
		return "info"
	case "dispatched", "in-progress", "in-review", "working":
		return "busy"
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

// span gives an age in its one largest unit.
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

// capital begins a sentence or a label with a word of the record, unless that is a file's name.
func capital(word any) string {
	text := fmt.Sprint(word)
	first, _, _ := strings.Cut(text, " ")
	if text != "" && 'a' <= text[0] && text[0] <= 'z' && !strings.ContainsAny(first, "./_") {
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
