package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/words"
)

// Status prints a table of runs.
func (p Printer) Status(status view.Status) {
	rows := [][]cell{{{"RUN", dim}, {"PROFILE", dim}, {"PHASE", dim}, {"GATES", dim}, {"TASKS", dim}, {"SPENT", dim}, {"NOW", dim}}}
	for _, run := range status.Runs {
		if run.Problem != nil {
			rows = append(rows, []cell{{run.Slug, bold}, {}, {"malformed", red}, {}, {}, {}, {*run.Problem, red}})
			continue
		}
		now := activity(run, status.EngineAlive)
		now.text = clip(now.text, 60) + stacked(run)
		if run.Behind > 0 {
			now.text += fmt.Sprintf(" (%d behind %s)", run.Behind, cmp.Or(run.Base, "its base"))
		}
		rows = append(rows, []cell{{run.Slug, bold}, {text: string(run.Profile)}, {text: string(run.Phase)}, {text: gates(run)}, {text: tasks(run)}, {text: run.Spend().String()}, now})
	}
	p.table("", rows)
}

func gates(run view.Run) string {
	var marks []string
	for _, id := range run.Profile.Gates() {
		marks = append(marks, string(id)+run.Mark(id).Sign)
	}
	return strings.Join(marks, " ")
}

func tasks(run view.Run) string {
	if len(run.Tasks) == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", run.Complete(), len(run.Tasks))
}

// stacked names the run that must land first, as the end of a sentence.
func stacked(run view.Run) string {
	if run.Parent == "" || run.Phase == state.PhaseClosed {
		return ""
	}
	return ", stacked on " + run.Parent
}

// activity says what a run is doing or waiting for.
func activity(run view.Run, alive bool) cell {
	switch {
	case run.Reverted != "" && run.Phase == state.PhaseDone:
		return cell{fmt.Sprintf("reverted by %.7s", run.Reverted), yellow}
	case run.Waits():
		return cell{run.Items[0].Summary, yellow}
	case run.Landed:
		return cell{"landed", dim}
	case run.Phase == state.PhaseDone:
		return cell{"ready to land", green}
	case run.Action == next.Rest:
		return cell{string(run.Phase), dim}
	case run.OpenJobs > 0 && alive:
		return cell{words.Count(run.OpenJobs, "job") + " running", cyan}
	case alive:
		return cell{text: run.Why}
	case run.OpenJobs > 0:
		return cell{text: words.Count(run.OpenJobs, "job") + " open, and no engine here"}
	}
	return cell{text: "ready to run"}
}

// Inbox prints items, each with the command that moves it.
func (p Printer) Inbox(items []view.Item) {
	for i, item := range items {
		if i > 0 {
			fmt.Fprintln(p.W)
		}
		kind := cell{"  " + string(item.Kind), yellow}
		if item.Owner != "" {
			kind.text += " for " + item.Owner
		}
		p.line(cell{item.Slug, bold}, kind)
		p.text("  ", item.Summary)
		p.Moves("  ", item)
	}
}

// Moves prints the command that moves an item, after the one that shows what it is about.
func (p Printer) Moves(indent string, item view.Item) {
	if item.Gate != nil && item.Kind != next.KindPaused {
		p.Hint(indent+"look:", fmt.Sprintf("stile show %s %s", item.Slug, *item.Gate))
	} else if item.Kind == next.KindExtension || item.Kind == next.KindRoundCap {
		p.Hint(indent+"look:", "stile show "+item.Slug)
	}
	p.Hint(indent+"next:", item.Next)
}

// Run prints one run: where it stands, its tasks, its requests and its files.
func (p Printer) Run(run view.Run, s *snapshot.Snapshot, requests []snapshot.Standing, alive bool) {
	title := []cell{{run.Slug, bold}, {text: s.Title()}}
	if s.Title() == run.Slug {
		title = title[:1]
	}
	p.table("", [][]cell{title})
	where := run.Branch
	if run.Base != "" {
		where += " from " + run.Base
	}
	if run.Behind > 0 {
		where += fmt.Sprintf(", %s behind (stile update %s)", words.Count(run.Behind, "commit"), run.Slug)
	}
	now := activity(run, alive)
	now.text += stacked(run)
	if s.Revert != nil && run.Phase == state.PhaseDone {
		why, _, _ := strings.Cut(s.Revert.Body, "\n\n")
		now.text += " (" + cmp.Or(strings.TrimSpace(why), s.Revert.Subject) + ")"
	}
	spent := run.Spend().String()
	if run.JobLimit == 0 {
		spent += ", in " + words.Count(len(s.State.Budget.Ledger), "job")
	}
	rows := [][]cell{
		{{"branch", dim}, {text: where}},
		{{"phase", dim}, {text: fmt.Sprintf("%s (%s)", run.Phase, run.Profile)}},
		{{"spent", dim}, {text: spent}},
		{{"now", dim}, now},
	}
	if c := s.State.Closure; c != nil {
		rows[len(rows)-1][1] = cell{text: fmt.Sprintf("closed as %s by %s: %s", c.As, c.By, c.Reason)}
	}
	p.table("  ", rows)
	p.heading("Gates")
	rows = nil
	for _, gate := range s.Gates {
		detail := ""
		if entry := s.State.Gates[gate.ID]; gate.Status != snapshot.Undecided && entry.By != "" {
			detail = fmt.Sprintf("by %s, %s", entry.By, view.SignatureOf(gate.Decision))
			if entry.Notes != "" {
				detail += ": " + entry.Notes
			}
			if d := gate.Decision; d != nil {
				detail += held(d.Hold)
			}
		}
		rows = append(rows, []cell{{text: string(gate.ID)}, {string(gate.Status), gateStyle(gate.Status)}, {text: cmp.Or(gate.Why, detail)}})
	}
	p.list("  ", rows)
	if len(run.Tasks) > 0 {
		rows = nil
		p.heading("Tasks")
		for _, task := range run.Tasks {
			rows = append(rows, []cell{{text: task.ID}, {text: string(task.Status)}, {words.Count(task.Rounds, "review round"), dim}})
		}
		p.table("  ", rows)
	}
	p.requests(requests)
	p.heading("Files")
	p.text("  ", strings.Join(s.Names(func(name string) bool { return !snapshot.Reserved(name) }), "  "))
}

// held says why a decision left its run paused, if it did.
func held(why string) string {
	if why == "" {
		return ""
	}
	return " (held: " + why + ")"
}

func gateStyle(status snapshot.GateStatus) style {
	switch status {
	case snapshot.Approved:
		return green
	case snapshot.Undecided:
		return dim
	case snapshot.Stale:
		return yellow
	}
	return red
}

// History prints a run's events, oldest first.
func (p Printer) History(events []view.Event) {
	var rows [][]cell
	for _, e := range events {
		text := cell{e.Text, dim}
		switch e.Actor {
		case view.Person:
			text.style = bold
		case view.Other:
			text = cell{text: e.Text + " (" + e.By + ")"}
		}
		if e.Signature != "" {
			text.text += " (" + string(e.Signature) + ")"
		}
		if e.Note != "" {
			text.text += ": " + clip(e.Note, 200)
		}
		if !strings.Contains(e.Text, e.Hold) {
			text.text += held(e.Hold)
		}
		rows = append(rows, []cell{{localTime(e.At), dim}, {e.Commit[:min(len(e.Commit), 7)], dim}, text})
	}
	p.table("", rows)
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// File prints a file of a run, with a footnote for each id that it cites.
func (p Printer) File(file view.File) {
	fmt.Fprintln(p.W, strings.TrimSuffix(p.paint(plain, file.Text), "\n"))
	p.footnotes(file.Cited)
}

func (p Printer) footnotes(cited []view.Citation) {
	if len(cited) == 0 {
		return
	}
	p.heading("Cited")
	var rows [][]cell
	for _, c := range cited {
		definition := cell{text: c.Definition}
		if c.Definition == "" {
			definition = cell{"not defined in this run", red}
		}
		rows = append(rows, []cell{{c.ID, cyan}, definition})
	}
	p.list("  ", rows)
}
