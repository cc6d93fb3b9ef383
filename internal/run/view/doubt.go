package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/words"
)

// Doubt is a reason to look twice at a packet. A front end draws every kind
// alike: the title, then the body, then the points.
type Doubt struct {
	Kind   string  `json:"kind"`
	Title  string  `json:"title"`
	Body   string  `json:"body,omitempty"` // Markdown
	Points []Point `json:"points,omitempty"`
}

// Point is one instance of a doubt, in plain text.
type Point struct {
	Subject string `json:"subject,omitempty"` // a test, a file, a criterion or a job
	Text    string `json:"text,omitempty"`
	Patch   string `json:"patch,omitempty"`
}

const gapsSection = "Gaps"

// doubts returns what stands against a packet, the gravest first.
func (v *Viewer) doubts(ctx context.Context, s *snapshot.Snapshot, stage state.Stage, p *Packet) []Doubt {
	var all []Doubt
	open := Doubt{Kind: "open", Title: "Left open by an agent", Points: v.leftOpen(s, stage)}
	if c := p.Change; c != nil {
		all = slices.Concat([]Doubt{noRegression(s)}, alteredTests(checked(s)),
			[]Doubt{outdated(c), leavingLinks(c.Files), open, gaps(s), amendments(s), largeFiles(c.Files), untested(checked(s))})
	} else {
		all = append(all, open)
	}
	// Approving the plan seals the commands that are offered now.
	if p.Open && p.Plan == nil {
		all = append(all, Doubt{Kind: "drift", Title: "The commands are not those that were sealed", Body: s.Drift()})
	}
	if len(p.LeftOut) > 0 {
		all = append(all, Doubt{Kind: "left-out", Title: "Changed by an agent outside its scope, and left out", Points: []Point{{Text: strings.Join(p.LeftOut, ", ")}}})
	}
	all = slices.DeleteFunc(all, func(d Doubt) bool { return d.Body == "" && len(d.Points) == 0 })
	// Approving the plan is what sets builders to work on this machine.
	if p.Open && p.Plan != nil {
		if line := proc.Unconfined(ctx, v.store.Manifest.Sandbox); line != "" {
			all = append(all, Doubt{Kind: "unconfined", Title: line})
		}
	}
	return all
}

func noRegression(s *snapshot.Snapshot) Doubt {
	d := Doubt{Kind: "no-regression", Title: "This run has no regression check"}
	if waiver := s.Waiver(); waiver != nil {
		d.Points = []Point{{Text: waiver.By + " let it go on without one: " + waiver.Note}}
	} else if s.Sealed.Test == "" {
		d.Points = []Point{{Text: "stile.yaml set no test when the plan was approved, so the project's own tests have not run."}}
	}
	return d
}

// alteredTests gives a doubt for each way in which the tests fall short of the base's.
func alteredTests(report *acceptance.Report) (doubts []Doubt) {
	if report == nil {
		return nil
	}
	for _, f := range report.TestFindings() {
		if len(doubts) == 0 || doubts[len(doubts)-1].Kind != string(f.Class) {
			doubts = append(doubts, Doubt{Kind: string(f.Class), Title: string(f.Class) + ": " + f.Class.Explain()})
		}
		d := &doubts[len(doubts)-1]
		d.Points = append(d.Points, Point{Text: f.What + "\nreason: " + cmp.Or(f.Reason, "none given"), Patch: f.Hunk})
	}
	return doubts
}

func untested(report *acceptance.Report) Doubt {
	d := Doubt{Kind: "untested", Title: "The change is not tested"}
	if report != nil && report.Tested != nil && !report.Tested.Noticed() {
		d.Points = []Point{{Text: report.Tested.Summary() + ", which is as it should be only for a refactoring."}}
	}
	return d
}

func outdated(c *Change) Doubt {
	d := Doubt{Kind: "outdated", Title: "Verdicts on older code"}
	for _, review := range c.Reviews {
		if len(review.Unseen) > 0 {
			d.Points = append(d.Points, Point{Subject: "review of " + review.Task, Text: "it came before the change to " + words.List(review.Unseen)})
		}
	}
	if c.Outdated {
		d.Points = append(d.Points, Point{Subject: "verification", Text: "the code has changed since"})
	}
	return d
}

func leavingLinks(files []FileChange) Doubt {
	d := Doubt{Kind: "link", Title: "Links that leave the repository"}
	for _, f := range files {
		if f.Leaves {
			d.Points = append(d.Points, Point{Subject: f.Path, Text: "→ " + f.Link})
		}
	}
	return d
}

func largeFiles(files []FileChange) Doubt {
	d := Doubt{Kind: "large", Title: "Very large files"}
	for _, f := range files {
		if f.Bytes >= LargeFile {
			d.Points = append(d.Points, Point{Subject: f.Path, Text: fmt.Sprintf("%.1f MiB", float64(f.Bytes)/(1<<20))})
		}
	}
	return d
}

// gaps gives every such section, as a second verification may append its own.
func gaps(s *snapshot.Snapshot) Doubt {
	var bodies []string
	if report := s.Docs.Verification; report != nil {
		for _, section := range report.Sections {
			if section.Key == artifact.Key(gapsSection) && !artifact.SaysNothing(section.Body) {
				bodies = append(bodies, section.Body)
			}
		}
	}
	return Doubt{Kind: "gaps", Title: "Gaps in the verification", Body: strings.Join(bodies, "\n\n")}
}

// leftOpen gathers what the agents of a stage said that they had not settled. A
// builder's earlier rounds count too, since their work is still in the change.
func (v *Viewer) leftOpen(s *snapshot.Snapshot, stage state.Stage) []Point {
	var points []Point
	later, told := map[state.Job]bool{}, map[[2]string]bool{}
	for _, e := range slices.Backward(s.State.Budget.Ledger) {
		unit := state.Job{Role: e.Role, Task: e.Task}
		taken := e.Outcome == state.OutcomeLanded || e.Outcome == state.OutcomeUnchanged
		if !taken || !stage.Has(e.Role) || later[unit] && e.Role.Part().Owes != state.WorkItems {
			continue
		}
		point := Point{Subject: Label(e), Text: v.unsettled(s, e)}
		if later[unit] {
			point.Subject = Label(state.Entry{Role: e.Role, Task: e.Task}) + ", earlier"
		}
		// Two tasks may leave the same thing open, and each is news.
		if matter := [2]string{e.Task, point.Text}; point.Text != "" && !told[matter] {
			points, told[matter] = append(points, point), true
		}
		later[unit] = true
	}
	slices.Reverse(points)
	return points
}

// unsettled returns what a job's last message leaves open, after its verdict if that is
// more than the one word that is asked for.
func (v *Viewer) unsettled(s *snapshot.Snapshot, e state.Entry) string {
	r := brief.ParseReturn(v.loader.Note(s, e.Job).Return)
	var said []string
	if len(strings.Fields(r.Verdict)) > 1 {
		said = append(said, r.Verdict)
	}
	if open := r.LeftOpen(); open != "" {
		said = append(said, open)
	}
	return strings.Join(said, "\n")
}

// amendments lists the answers to extensions, each of which changed the contract.
func amendments(s *snapshot.Snapshot) Doubt {
	d := Doubt{Kind: "contract", Title: "The contract has changed since the plan"}
	for _, e := range s.State.Escalations {
		if !e.Resolved || e.Rule != acceptance.RuleExtension {
			continue
		}
		point, what := Point{Subject: e.Task}, e.Reason
		if f := raised(s, e); f != nil {
			what = f.What
			if f.Class != acceptance.Undeclared {
				point.Subject = f.Class
			}
		}
		by := cmp.Or(e.ResolvedBy, "someone")
		switch e.Answer {
		case state.Grow:
			point.Text = fmt.Sprintf("grown by %s to cover: %s", by, what)
		case state.Narrow:
			point.Text = fmt.Sprintf("narrowed by %s to drop: %s\nin these words: %s", by, what, e.Resolution)
		case state.Close:
			point.Text = fmt.Sprintf("sent back by %s to be amended: %s", by, e.Resolution)
		}
		d.Points = append(d.Points, point)
	}
	return d
}
