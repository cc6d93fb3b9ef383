package view

import (
	"path"
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/textfile"
)

// File is one file of a run.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Cited lists the ids that the text cites, in order, but for its own.
	Cited []Citation `json:"cited"`
	// Document is set for a Markdown artifact.
	Document *Document `json:"-"`
}

// Citation is an id and what it stands for. An undefined one has no definition.
type Citation struct {
	ID         string `json:"id"`
	Definition string `json:"definition"`
}

// File returns as text a file of a run's folder, or one that the plan pins.
func (v *Viewer) File(s *snapshot.Snapshot, name string) (File, error) {
	name = path.Clean(name)
	raw, err := v.read(s, name)
	if err != nil {
		return File{}, err
	}
	text, _, err := textfile.Decode(raw)
	if err != nil {
		return File{}, fault.Usagef("%s: %w", name, err)
	}
	file := File{Name: name, Text: string(text), Cited: []Citation{}}
	if d := parsed(s, name); d != nil {
		file.Document = new(document(s, d))
	}
	if kind := artifact.KindOf(name); kind != "" && kind != artifact.KindState && s.Docs != nil {
		own := map[string]string{}
		switch kind {
		case artifact.KindSpec:
			own = artifact.Definitions(s.Docs.Spec, nil)
		case artifact.KindPlan:
			own = artifact.Definitions(nil, s.Docs.Plan)
		}
		definitions := Definitions(s)
		for _, id := range artifact.Cited(file.Text) {
			if own[id] == "" {
				file.Cited = append(file.Cited, Citation{id, definitions[id]})
			}
		}
	}
	return file, nil
}

func (v *Viewer) read(s *snapshot.Snapshot, name string) ([]byte, error) {
	if s.Has(name) {
		raw, err := v.loader.Read(s, name)
		return raw[name], err
	}
	pinned := s.Sources.File.Pinned()
	if slices.Contains(pinned, name) {
		if raw, ok := s.Sources.Read(name); ok {
			return raw, nil
		}
		return nil, fault.Usagef("%s pins %s, which is not on its branch", s.Run.Slug, name)
	}
	return nil, fault.Usagef("%s has no file %q%s", s.Run.Slug, name, fault.Suggest(name, append(FileNames(s), pinned...)))
}

// FileNames lists the files of a run's folder.
func FileNames(s *snapshot.Snapshot) []string { return s.Names(func(string) bool { return true }) }

// Definitions maps each id that a run defines to what it stands for.
func Definitions(s *snapshot.Snapshot) map[string]string {
	definitions := artifact.Definitions(s.Docs.Spec, s.Docs.Plan)
	for _, c := range criteria(s) {
		if definitions[c.ID] == "" {
			definitions[c.ID] = statement(s, c)
		}
	}
	return definitions
}
