package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// feature is what a reader makes of a folder. Its texts are Markdown.
type feature struct {
	*folder
	title string
	words *vocabulary

	problem, motivation, constraints []string // for the brief
	assumptions, outOfScope          []string
	requirements                     []requirement
	background                       []passage // further sections of the spec

	sources []*source
	found   []Count
	remarks []Remark
	// What has the shape of a requirement or a criterion, and became none.
	missedRequirements, missedCriteria int
}

type requirement struct {
	name     string // with its original id
	body     string
	criteria []criterion
}

type criterion struct {
	origin    string   // its original id
	statement string   // one line
	exhibits  []string // code and tables that belong to it
}

type passage struct{ title, text string }

// open parses a document whose every block must be placed or reported.
func (f *feature) open(name string) (*source, error) {
	s, err := parseSource(name, f.files[name])
	if err == nil {
		s.use(f.words)
		f.sources = append(f.sources, s)
	}
	return s, err
}

func (f *feature) count(n int, one, many string) {
	f.found = append(f.found, Count{n, one, many})
}

func (f *feature) remark(s *source, at *markdown.Block, format string, args ...any) {
	f.remarks = append(f.remarks, Remark{s.name, s.line(at), fmt.Sprintf(format, args...)})
}

// add appends a requirement whose criteria have been taken from sec, and takes the
// rest of sec as its body. A spec needs a criterion for every requirement, so where
// the original has none the requirement's own text stands in.
func (f *feature) add(s *source, sec *section, name string, criteria []criterion) {
	if len(criteria) == 0 {
		c := s.takeStatement(slices.Collect(s.untaken(sec))...)
		c.statement = cmp.Or(c.statement, sec.title)
		criteria = append(criteria, c)
		f.remark(s, sec.heading, "%q has no criteria, so its own text stands as one", sec.title)
	}
	f.requirements = append(f.requirements, requirement{name, s.takeSection(sec), criteria})
}

// takeNamed appends to texts each section that has one of the keys for a title.
func (s *source) takeNamed(texts []string, keys ...string) []string {
	for sec := range s.named(keys...) {
		texts = append(texts, s.takeSection(sec))
	}
	return texts
}

// takeCommon places the sections that mean the same in every layout.
func (f *feature) takeCommon(s *source) {
	f.assumptions = s.takeNamed(f.assumptions, "assumptions")
	f.outOfScope = s.takeNamed(f.outOfScope, "out of scope", "non goals")
	f.constraints = s.takeNamed(f.constraints, "constraints", "dependencies")
	for _, title := range []string{"Clarifications", "Key entities", "Glossary"} {
		f.takeBackground(s, title)
	}
}

func (f *feature) takeBackground(s *source, title string) {
	if text := paragraphs(s.takeNamed(nil, strings.ToLower(title))...); text != "" {
		f.background = append(f.background, passage{title, text})
	}
}

// countTasks counts the checkboxes of tasks.md, which only the architect reads.
func (f *feature) countTasks() {
	s, err := parseSource("tasks.md", f.files["tasks.md"])
	if err != nil {
		f.remarks = append(f.remarks, Remark{File: "tasks.md", What: "copied, but not readable: " + err.Error()})
		return
	}
	n := 0
	for block := range markdown.Walk(s.Blocks) {
		if block.Kind == markdown.Item && len(block.Children) > 0 {
			if text := s.Text(block.Children[0].Span); len(text) >= 3 && text[0] == '[' && text[2] == ']' && strings.ContainsAny(text[1:2], " xX-~") {
				n++
			}
		}
	}
	f.count(n, "task", "tasks")
}
