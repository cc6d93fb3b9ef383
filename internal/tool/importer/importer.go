// Package importer turns a Spec Kit feature, an OpenSpec change or a Kiro spec
// into the files of a standard run. Statements are copied word for word, each
// with its original id, and whatever finds no place is reported.
package importer

import (
	"path"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/text/words"
)

// Folder is where a run keeps the original files, for the architect to read.
const Folder = "import"

// Result is an imported specification.
type Result struct {
	Layout Layout
	// Dir is the folder that was read, and Name its own name.
	Dir, Name string
	// Brief is the run's intent-brief.md.
	Brief []byte
	// Files holds spec.md and, under [Folder], the originals. Keys are relative to
	// the run's folder.
	Files map[string][]byte
	// Found counts what was read, in the layout's own terms.
	Found []Count
	// Requirements and Criteria count in the terms of spec.md.
	Requirements, Criteria Tally
	// Remarks are what a person should look at before approving the spec.
	Remarks []Remark
}

// Tally compares how many of a thing the original has with how many spec.md has, as it reads back.
type Tally struct{ Found, Placed int }

// Count is how many of one thing a specification holds.
type Count struct {
	N         int
	One, Many string // the thing's name
}

func (c Count) String() string { return words.Count(c.N, c.One, c.Many) }

// Remark is text that found no place, a file left behind, or an open question.
type Remark struct {
	File string // relative to Result.Dir
	Line int    // 0 for the whole file
	What string
}

// Import reads the folder at path, or the folder of the main document at path.
// The brief and the spec get every section that templates require. Anything
// wrong with the input is a usage error.
func Import(path string, templates template.Set) (*Result, error) {
	in, err := readFolder(path)
	if err != nil {
		return nil, err
	}
	return convert(in, templates)
}

func convert(in *folder, templates template.Set) (*Result, error) {
	f := &feature{folder: in, title: in.name, words: newVocabulary(), remarks: in.skipped}
	if err := in.layout.read(f); err != nil {
		return nil, fault.Usagef("%s: %w", in.dir, err)
	}
	if len(f.requirements) == 0 {
		return nil, fault.Usagef("%s looks like %s, but holds no requirement; %s", in.dir, in.layout.Noun, accepted())
	}
	for _, s := range f.sources { // only now, since some are written as scenarios
		f.takeBackground(s, "Edge cases")
	}
	f.countTasks()
	f.review()

	files := map[string][]byte{template.Spec: f.spec(templates.Get(template.Spec))}
	for name, raw := range in.files {
		files[path.Join(Folder, name)] = raw
	}
	placed, criteria := artifact.ParseSpec(files[template.Spec]), f.missedCriteria
	for _, r := range f.requirements {
		criteria += len(r.criteria)
	}
	return &Result{
		Requirements: Tally{len(f.requirements) + f.missedRequirements, len(placed.Requirements)},
		Criteria:     Tally{criteria, len(placed.Criteria)},

		Layout: in.layout, Dir: in.dir, Name: in.name,
		Brief: f.brief(templates.Get(template.IntentBrief)), Files: files,
		Found: f.found, Remarks: f.remarks,
	}, nil
}
