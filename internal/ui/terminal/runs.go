package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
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
		if now.text = clip(now.text, 60); run.Behind > 0 {
			now.text += fmt.Sprintf(" (%d behind %s)", run.Behind, cmp.Or(run.Base, "its base"))
		}
		rows = append(rows, []cell{{run.Slug, bold}, {text: string(run.Profile)}, {text: string(run.Phase)}, {text: gates(run)}, {text: tasks(run)}, {text: spent(run)}, now})
	}
	p.table("", rows)
}

func gates(run view.Run) string {
	var marks []string
	for _, id := range slices.Sorted(maps.Keys(run.Gates)) {
		mark := "·"
		switch run.Gates[id] {
		case snapshot.Approved:
			mark = "✓"
		case snapshot.Declined:
			mark = "✕"
		case snapshot.Stale:
			mark = "~"
		case snapshot.Untrusted:
			mark = "?"
		}
		marks = append(marks, string(id)+mark)
	}
	return strings.Join(marks, " ")
}

func tasks(run view.Run) string {
	if len(run.Tasks) == 0 {
		return "-"
	}
	complete := slices.DeleteFunc(slices.Clone(run.Tasks), func(t view.Task) bool { return !t.Status.Complete() })
	return fmt.Sprintf("%d/%d", len(complete), len(run.Tasks))
}

func spent(run view.Run) string {
	if run.JobLimit > 0 {
		return fmt.Sprintf("%d of %d jobs", run.JobsUsed, run.JobLimit)
	}
	text := Money(run.SpentUSD, run.Estimated)
	if run.LimitUSD != nil {
		text += " of $" + strconv.FormatFloat(*run.LimitUSD, 'f', -1, 64)
	}
	return text
}

// activity says what a run is doing or waiting for.
func activity(run view.Run, alive bool) cell {
	switch {
	case len(run.Items) > 0:
		return cell{run.Items[0].Summary, yellow}
	case run.Landed:
		return cell{"landed", dim}
	case run.Phase == state.PhaseDone:
		return cell{"ready to land", green}
	case run.Action == next.Rest:
		return cell{string(run.Phase), dim}
	case run.OpenJobs > 0 && alive:
		return cell{count(run.OpenJobs, "job") + " running", cyan}
	case alive:
		return cell{text: run.Why}
	case run.OpenJobs > 0:
		return cell{text: count(run.OpenJobs, "job") + " open, and no engine here"}
	}
	return cell{text: "ready to run"}
}

// Inbox prints items, each with the command that moves it.
func (p Printer) Inbox(items []view.Item) {
	for i, item := range items {
		if i > 0 {
			fmt.Fprintln(p.W)
		}
		p.line(cell{item.Slug, bold}, cell{"  " + string(item.Kind), yellow})
		p.text("  ", item.Summary, 0)
		p.Moves("  ", item)
	}
}

// Moves prints the command that moves an item, after the one that shows what it is about.
func (p Printer) Moves(indent string, item view.Item) {
	if item.Gate != nil && item.Kind != next.KindPaused {
		p.Hint(indent+"look:", fmt.Sprintf("stile show %s %s", item.Slug, *item.Gate))
	} else if item.Kind == next.KindExtension {
		p.Hint(indent+"look:", "stile show "+item.Slug)
	}
	p.Hint(indent+"next:", item.Next)
}

// Run prints one run: where it stands, its tasks and its files.
func (p Printer) Run(run view.Run, s *snapshot.Snapshot, alive bool) {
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
		where += fmt.Sprintf(", %s behind (stile update %s)", count(run.Behind, "commit"), run.Slug)
	}
	rows := [][]cell{
		{{"branch", dim}, {text: where}},
		{{"phase", dim}, {text: fmt.Sprintf("%s (%s)", run.Phase, run.Profile)}},
		{{"spent", dim}, {text: spent(run) + ", in " + count(len(s.State.Budget.Ledger), "job")}},
		{{"now", dim}, activity(run, alive)},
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
		}
		rows = append(rows, []cell{{text: string(gate.ID)}, {string(gate.Status), gateStyle(gate.Status)}, {text: cmp.Or(gate.Why, detail)}})
	}
	p.table("  ", rows)
	if rows = nil; len(run.Tasks) > 0 {
		p.heading("Tasks")
		for _, task := range run.Tasks {
			rows = append(rows, []cell{{text: task.ID}, {text: string(task.Status)}, {count(task.Rounds, "review round"), dim}})
		}
		p.table("  ", rows)
	}
	p.heading("Files")
	p.text("  ", strings.Join(s.Names(func(name string) bool { return !snapshot.Reserved(name) }), "  "), 0)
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

// Question prints an escalation in full, with the answers that it takes.
func (p Printer) Question(q view.Question) {
	p.heading(fmt.Sprintf("Escalation %d of %s", q.Index, q.Slug))
	p.text("  ", q.Reason, 0)
	if f := q.Finding; f != nil {
		fmt.Fprintln(p.W)
		p.text("  ", f.Why, 8)
		if f.Check.Run != "" {
			p.line(cell{"  check: ", dim}, cell{text: f.Check.Run})
		}
		fmt.Fprintln(p.W)
		for _, option := range f.Remedy.Options {
			p.text("  ", "- "+option, 0)
		}
	}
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
		rows = append(rows, []cell{{e.At.Local().Format("2006-01-02 15:04"), dim}, {e.Commit[:min(len(e.Commit), 7)], dim}, text})
	}
	p.table("", rows)
}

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
	p.table("  ", rows)
}
