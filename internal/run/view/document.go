package view

import (
	"path"
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/textfile"
)

// Document is a Markdown artifact, by section.
type Document struct {
	File     string    `json:"file"` // within the run's folder
	Title    string    `json:"title"`
	Sections []Section `json:"sections"`
}

// Section is a level-two section, as Markdown. The text before the first has no name.
type Section struct {
	Name string `json:"name"`
	Body string `json:"body"`
	// Audit marks a section that is kept for the record, and folded for a decision.
	Audit bool `json:"audit,omitempty"`
}

func document(s *snapshot.Snapshot, d *artifact.Document) Document {
	doc := Document{File: d.Path, Title: d.Title, Sections: []Section{}}
	audit := s.Checker.Templates.Get(string(d.Kind)).Audit
	opening := ""
	for _, p := range d.Passages {
		if p.Section < 0 && p.IsProse() && (len(d.Sections) == 0 || p.Start < d.Sections[0].Start) {
			opening += d.Markdown.Source[p.Start:p.End()] + "\n\n"
		}
	}
	if opening != "" {
		doc.Sections = append(doc.Sections, Section{Body: opening[:len(opening)-2]})
	}
	for _, section := range d.Sections {
		folded := slices.ContainsFunc(audit, func(name string) bool { return artifact.Key(name) == section.Key })
		doc.Sections = append(doc.Sections, Section{section.Name, section.Body, folded})
	}
	return doc
}

// File is one file of a run.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Cited lists the ids that the text cites, in order, but for its own.
	Cited []Citation `json:"cited"`
}

// Citation is an id and what it stands for. An undefined one has no definition.
type Citation struct {
	ID         string `json:"id"`
	Definition string `json:"definition"`
}

// File returns a file of a run's folder as text.
func (v *Viewer) File(s *snapshot.Snapshot, name string) (File, error) {
	if name = path.Clean(name); !s.Has(name) {
		return File{}, fault.Usagef("%s has no file %q%s", s.Run.Slug, name, fault.Suggest(name, FileNames(s)))
	}
	raw, err := v.loader.Read(s, name)
	if err != nil {
		return File{}, err
	}
	text, _, err := textfile.Decode(raw[name])
	if err != nil {
		return File{}, fault.Usagef("%s: %w", name, err)
	}
	file := File{Name: name, Text: string(text), Cited: []Citation{}}
	if kind := artifact.KindOf(name); kind != "" && kind != artifact.KindState && s.Docs != nil {
		own := map[string]string{}
		switch kind {
		case artifact.KindSpec:
			own = artifact.Definitions(s.Docs.Spec, nil)
		case artifact.KindPlan:
			own = artifact.Definitions(nil, s.Docs.Plan)
		}
		file.Cited = slices.DeleteFunc(Cite(s, file.Text), func(c Citation) bool { return own[c.ID] != "" })
	}
	return file, nil
}

// FileNames lists the files of a run's folder.
func FileNames(s *snapshot.Snapshot) []string { return s.Names(func(string) bool { return true }) }

// Definitions maps each id that a run defines to what it stands for.
func Definitions(s *snapshot.Snapshot) map[string]string {
	definitions := artifact.Definitions(s.Docs.Spec, s.Docs.Plan)
	for _, c := range criteria(s) {
		if definitions[c.ID] == "" {
			definitions[c.ID] = c.Statement
		}
	}
	return definitions
}

// Cite returns the ids that a text cites, with their definitions in the run.
func Cite(s *snapshot.Snapshot, text string) []Citation {
	definitions, cited := Definitions(s), []Citation{}
	for _, id := range artifact.Cited(text) {
		cited = append(cited, Citation{id, definitions[id]})
	}
	return cited
}
