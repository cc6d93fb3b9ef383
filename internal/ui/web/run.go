package web

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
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

func (v *visit) detail() (*view.Detail, error) {
	_, err := v.find()
	return v.run, err
}

func (v *visit) history() (view.History, error) {
	s, err := v.find()
	if err != nil {
		return view.History{}, err
	}
	events, err := v.viewer.History(v.Context(), s)
	return view.History{Events: events}, err
}

// packet is a gate's packet, laid out for its page.
type packet struct {
	*view.Packet
	// Lead is the section to read first, which Reading then leaves out.
	Lead    *view.Section   `json:"-"`
	Reading []view.Document `json:"-"`
	Files   []string        `json:"files"`
	Stale   *changes        `json:"-"`
	Diff    *changes        `json:"-"`
	// Written says that no file is yet to come, so that there is something to decline.
	Written bool `json:"-"`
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
	if p.Packet, err = v.viewer.Packet(v.Context(), s, gate); err != nil {
		return p, orMissing(err)
	}
	p.Files = slices.DeleteFunc(append([]string{}, s.PacketFiles(gate)...), func(name string) bool { return !s.Has(name) })
	if isAPI(v.Request) {
		return p, nil
	}
	p.Written = next.Missing(s, gate) == ""
	p.arrange()
	if p.Difference != "" {
		files, err := view.ParsePatch(strings.NewReader(p.Difference))
		p.Stale = fitted(p.Slug, string(gate), files, err)
	}
	if p.Change != nil {
		files, err := v.viewer.FileDiffs(v.Context(), s)
		p.Diff = fitted(p.Slug, "", files, err)
	}
	return p, nil
}

// arrange puts the gate's own document before the brief, and at the top what a
// person is likeliest to disagree with.
func (p *packet) arrange() {
	lead := map[state.GateID]string{state.G0: "Assumptions", state.G3: "Rollback plan"}[p.Gate]
	for _, doc := range slices.Backward(p.Documents) {
		at := slices.IndexFunc(doc.Sections, func(s view.Section) bool { return lead != "" && strings.EqualFold(s.Name, lead) })
		if at >= 0 && p.Lead == nil {
			p.Lead, doc.Sections = &doc.Sections[at], slices.Concat(doc.Sections[:at], doc.Sections[at+1:])
		}
		p.Reading = append(p.Reading, doc)
	}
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

func (v *visit) file() (f file, err error) {
	s, err := v.find()
	if err != nil {
		return f, err
	}
	name := v.PathValue("name")
	if name == "" {
		if name = record.StateFile; s.Problem == "" && s.Has(snapshot.BriefFile) {
			name = snapshot.BriefFile
		}
	}
	if f.File, err = v.viewer.File(s, name); err != nil {
		return f, orMissing(err)
	}
	f.Blob, f.Findings = s.Files[f.Name].ID, append([]agc.Finding{}, s.Findings[f.Name]...)
	// A page spells control characters out, and an edit would save them so.
	if s.Problem == "" && report.Safe(f.Text) == f.Text {
		_, refusal := decision.Editable(s, f.Name)
		f.Editable = refusal == nil
	}
	if f.Mode = cmp.Or(v.FormValue("mode"), "read"); f.Mode == "edit" && !f.Editable || f.Mode == "read" && !f.Markdown() {
		f.Mode = "source"
	}
	return f, nil
}

// defaults are what a new run gets where its form is left empty.
type defaults struct {
	Base      string  `json:"base"`
	BudgetUSD float64 `json:"budget_usd"`
}

func (v *visit) defaults() (defaults, error) {
	branch, err := v.store.Repo.CurrentBranch(v.Context())
	return defaults{branch, v.store.Manifest.BudgetUSD}, err
}
