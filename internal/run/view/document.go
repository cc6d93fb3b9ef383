package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/markdown"
)

// Document is a Markdown artifact, by section.
type Document struct {
	File     string    `json:"file"` // within the run's folder
	Title    string    `json:"title"`
	Sections []Section `json:"sections"`
}

// Section is a level-two section, as Markdown. Text that is in none, such as
// that before the first, is a section with no name.
type Section struct {
	Name string `json:"name"`
	Body string `json:"body"`
	// Audit marks a section that is kept for the record, and folded for a decision.
	Audit bool `json:"audit,omitempty"`
}

func (s Section) is(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return artifact.Key(name) == artifact.Key(s.Name) })
}

// parsed returns the Markdown artifact at a path, or nil.
func parsed(s *snapshot.Snapshot, name string) *artifact.Document {
	if s.Docs == nil {
		return nil
	}
	all := slices.Clone(s.Docs.Others)
	if d := s.Docs.Brief; d != nil {
		all = append(all, d.Document)
	}
	if d := s.Docs.Spec; d != nil {
		all = append(all, d.Document)
	}
	if d := s.Docs.Plan; d != nil {
		all = append(all, d.Document)
	}
	if d := s.Docs.Verification; d != nil {
		all = append(all, d.Document)
	}
	if d := s.Docs.Release; d != nil {
		all = append(all, d.Document)
	}
	for _, d := range s.Docs.Reviews {
		all = append(all, d.Document)
	}
	if at := slices.IndexFunc(all, func(d *artifact.Document) bool { return d.Path == name }); at >= 0 {
		return all[at]
	}
	return nil
}

// documents returns the Markdown files of a packet. Its reviews are in [Change].
func documents(s *snapshot.Snapshot, id state.GateID) []Document {
	list := []Document{}
	for _, name := range s.PacketFiles(id) {
		if d := parsed(s, name); d != nil && d.Kind != artifact.KindReview {
			list = append(list, document(s, d))
		}
	}
	return list
}

// document cuts an artifact into sections. Only its title, and the comments
// that a template puts beside that, are in none.
func document(s *snapshot.Snapshot, d *artifact.Document) Document {
	doc := Document{File: d.Path, Title: d.Title, Sections: []Section{}}
	if d.Markdown == nil {
		return doc
	}
	source, from := d.Markdown.Source, 0
	for i, block := range d.Markdown.Blocks {
		text := strings.TrimSpace(d.Markdown.Text(block.Span))
		comment := block.Kind == markdown.HTMLBlock && strings.HasPrefix(text, "<!--") && strings.Index(text, "-->") == len(text)-len("-->")
		if title := i == 0 && block.Kind == markdown.Heading && block.Level == 1; !title && !comment {
			break
		}
		from = d.Markdown.Line(block.End).End
	}
	loose := func(to int) {
		if text := strings.TrimSpace(source[min(from, to):to]); text != "" {
			doc.Sections = append(doc.Sections, Section{Body: text})
		}
	}
	audit := s.Checker.Templates.Get(string(d.Kind)).Audit
	for _, found := range d.Sections {
		loose(found.Heading.Start)
		section := Section{Name: found.Name, Body: found.Body}
		section.Audit = section.is(audit...)
		doc.Sections, from = append(doc.Sections, section), found.End
	}
	loose(len(source))
	return doc
}

// arrange puts a packet's documents in reading order: the gate's own before the
// brief, and at the top what a person is likeliest to disagree with. A section
// that the packet also gives in a better form is folded. One is dropped only if
// it says nothing, or is shown whole among the doubts, and so is a document
// that has no other.
func arrange(p *Packet, documents []Document) (lead *Section, reading []Document) {
	var briefs []Document
	for _, doc := range documents {
		background := doc.File == snapshot.BriefFile && (len(documents) > 1 || p.Change != nil)
		sections := doc.Sections
		doc.Sections = nil
		for _, section := range sections {
			switch {
			case artifact.SaysNothing(section.Body), section.Body == p.Title, p.Change != nil && section.is(gapsSection):
				continue
			case lead == nil && section.is("Assumptions", "Rollback plan"):
				lead = &section
				continue
			case background && !section.is("Problem", "Constraints"),
				p.Plan != nil && section.is("Requirement → task mapping"),
				p.Plan != nil && len(p.Plan.Choices) > 0 && section.is("Decisions (ADRs)"),
				p.Change != nil && section.is("", "Results"):
				section.Name, section.Audit = cmp.Or(section.Name, "Opening"), true
			}
			doc.Sections = append(doc.Sections, section)
		}
		switch {
		case len(doc.Sections) == 0:
		case background:
			briefs = append(briefs, doc)
		default:
			reading = append(reading, doc)
		}
	}
	return lead, append(reading, briefs...)
}
