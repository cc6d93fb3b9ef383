package web

import (
	"cmp"
	"context"
	"html/template"
	"path"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/web/paint"
)

// find loads the run that the path names. It may be malformed.
func (v *visit) find() (*snapshot.Snapshot, error) { return v.load(v.viewer.Find) }

// readable is find for a view that a malformed run does not have.
func (v *visit) readable() (*snapshot.Snapshot, error) { return v.load(v.viewer.Readable) }

func (v *visit) load(find func(context.Context, string) (*snapshot.Snapshot, error)) (*snapshot.Snapshot, error) {
	s, err := find(v.Context(), v.PathValue("slug"))
	if err == nil {
		v.run = v.viewer.Detail(v.Context(), s)
	}
	return s, orMissing(err)
}

type overview struct {
	*view.Detail
	SendBacks []sendBack `json:"-"`
}

func (v *visit) detail() (overview, error) {
	s, err := v.find()
	if err != nil {
		return overview{}, err
	}
	return overview{v.run, sendBacks(s, v.me().Person.Name, offered(v.run.Moves))}, nil
}

func (v *visit) history() (view.History, error) {
	s, err := v.find()
	if err != nil {
		return view.History{}, err
	}
	events, err := v.viewer.History(v.Context(), s)
	return view.History{Events: events}, err
}

// packet is a gate's packet, with its diffs laid out for the page.
type packet struct {
	*view.Packet
	Since *changes `json:"-"` // the decision that Return names
	Diff  *changes `json:"-"`
}

// Overtaken returns the gate's last decision, if someone made it after the reader's own.
func (p packet) Overtaken() *view.Decision {
	if last := &p.Decisions[len(p.Decisions)-1]; last.By != p.Return.Since.By {
		return last
	}
	return nil
}

func (v *visit) packet() (p packet, err error) {
	s, err := v.readable()
	if err != nil {
		return p, err
	}
	gate, err := state.ParseGate(v.PathValue("gate"))
	if err != nil {
		return p, missing{err}
	}
	if p.Packet, err = v.viewer.Packet(v.Context(), s, gate); err != nil || isAPI(v.Request) {
		return p, orMissing(err)
	}
	if p.Difference != "" {
		p.Since = v.sinceDecided(s, p.Packet).fitted()
	}
	if p.Change != nil {
		p.Diff = v.wholeDiff(s).fitted()
	}
	return p, nil
}

type file struct {
	view.File
	// Blob identifies the text. An edit that quotes it is refused once the file differs.
	Blob     string        `json:"blob"`
	Editable bool          `json:"editable"`
	Findings []agc.Finding `json:"findings"`
	// Mode is how the page shows it: "read", "source" or "edit".
	Mode string `json:"-"`
}

// Markdown reports whether the file can be shown as prose.
func (f file) Markdown() bool { return path.Ext(f.Name) == ".md" }

// Lines returns the file's lines in colour.
func (f file) Lines() []template.HTML { return paint.New().Source(f.Name, f.Text) }

func (v *visit) file() (f file, err error) {
	s, err := v.find()
	if err != nil {
		return f, err
	}
	name := v.PathValue("name")
	if name == "" {
		name = record.StateFile
		if s.Problem == "" && s.Has(snapshot.BriefFile) {
			name = snapshot.BriefFile
		}
	}
	if f.File, err = v.viewer.File(s, name); err != nil {
		return f, orMissing(err)
	}
	f.Blob, f.Findings = s.Files[f.Name].ID, append([]agc.Finding{}, s.Findings[f.Name]...)
	// A page spells control characters out, and an edit would save them so.
	if offered(v.run.Moves).To(next.MoveEdit) != nil && report.Safe(f.Text) == f.Text {
		_, refusal := decision.Editable(s, f.Name)
		f.Editable = refusal == nil
	}
	f.Mode = cmp.Or(v.FormValue("mode"), "read")
	if f.Mode == "edit" && (!f.Editable || v.readOnly) || f.Mode == "read" && !f.Markdown() {
		f.Mode = "source"
	}
	return f, nil
}

// defaults are what a new run gets where its form is left empty.
type defaults struct {
	Base      string  `json:"base"`
	BudgetUSD float64 `json:"budget_usd"`
	// BudgetJobs is set under a subscription, where it is the limit that counts.
	BudgetJobs int `json:"budget_jobs,omitempty"`
}

func (v *visit) defaults() (d defaults, err error) {
	d.BudgetUSD = v.store.Manifest.BudgetUSD
	if policy := next.PolicyOf(v.store.Manifest); policy.Subscription {
		d.BudgetJobs = policy.JobLimit
	}
	d.Base, err = v.store.Repo.CurrentBranch(v.Context())
	return d, err
}
