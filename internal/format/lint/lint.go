// Package lint holds the rules of the artifact contracts and of the commit
// grammar. It judges bytes that it is given: package check finds them on disk.
package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/template"
)

// Checker applies the rules. The zero value uses the built-in contracts, and is
// safe for concurrent use.
type Checker struct {
	Templates template.Set
	Strict    bool // advisory findings block too

	tasks []*artifact.WorkItem // see Beside
}

// Beside returns a checker that knows a run's tasks by the names of its files.
// A plan's table can be repaired only by such a checker. Paths that are not
// those of work items are ignored, and so are repeats.
func (c Checker) Beside(paths []string) Checker {
	c.tasks = nil
	for _, file := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if KindOf(file) == artifact.KindWorkItem {
			c.tasks = append(c.tasks, &artifact.WorkItem{ID: strings.TrimSuffix(path.Base(file), ".yaml")})
		}
	}
	return c
}

// KindOf returns the kind of artifact that a slash-separated path names, or "".
// Outside a run, a file may also bear its contract's own name.
func KindOf(file string) artifact.Kind {
	name := path.Base(file)
	if strings.HasSuffix(name, ".yaml") && path.Base(path.Dir(file)) == "tasks" {
		return artifact.KindWorkItem
	}
	if kind := artifact.Kind(name); kind == artifact.KindReview || kind == artifact.KindWorkItem {
		return kind
	}
	if kind := artifact.KindOf(name); kind != "" || !strings.Contains("/"+file, "/tasks/") || !strings.HasSuffix(name, ".yaml") {
		return kind
	}
	return artifact.KindWorkItem
}

// File checks one artifact by itself. Its path decides its kind and appears in
// the findings; a file that is no artifact has none.
func (c Checker) File(file string, raw []byte) []agc.Finding {
	return c.FileAs(KindOf(file), file, raw)
}

// FileAs is File for a kind that the path does not tell.
func (c Checker) FileAs(kind artifact.Kind, file string, raw []byte) []agc.Finding {
	s := c.single(kind, file, raw)
	if s == nil {
		return nil
	}
	return c.findings(s, s.judge())
}

func (c Checker) single(kind artifact.Kind, file string, raw []byte) *subject {
	if kind == artifact.KindState {
		return &subject{path: file, kind: kind, state: raw, links: &links{}}
	}
	run := &artifact.Run{}
	run.Add(kind, file, raw)
	if all := c.subjects(run); len(all) > 0 {
		all[0].path = file
		if kind == artifact.KindPlan {
			run.Items = c.tasks
		}
		return all[0]
	}
	return nil
}

// Run checks each artifact of a run and the links between them. Findings are
// keyed by the path, relative to the run's folder, of the file whose producer
// must mend them; a clean file has no key. A missing artifact is no fault.
func (c Checker) Run(run *artifact.Run) map[string][]agc.Finding {
	found := map[string][]agc.Finding{}
	for _, s := range c.subjects(run) {
		s.linked = true
		if findings := c.findings(s, s.judge()); len(findings) > 0 {
			found[s.name] = findings
		}
	}
	return found
}

// subject is one artifact under judgment. Of its parsed forms, only those of its kind are set.
type subject struct {
	name     string // relative to the run's folder
	path     string // as findings give it
	kind     artifact.Kind
	contract *template.Contract
	links    *links
	linked   bool // it is judged with the rest of its run

	doc          *artifact.Document
	spec         *artifact.Spec
	plan         *artifact.Plan
	review       *artifact.Review
	verification *artifact.Verification
	release      *artifact.Release
	item         *artifact.WorkItem
	state        []byte

	rule     *Rule // the one being applied
	breaches []breach
	readings []reading // see humanFacing
}

func (c Checker) subjects(run *artifact.Run) []*subject {
	var all []*subject
	shared := &links{Run: run}
	add := func(s *subject, kind artifact.Kind, name string) {
		s.kind, s.name, s.path, s.links = kind, name, path.Join(run.Dir, name), shared
		s.contract = c.Templates.Get(string(kind))
		all = append(all, s)
	}
	if b := run.Brief; b != nil {
		add(&subject{doc: b.Document}, artifact.KindBrief, b.Path)
	}
	if s := run.Spec; s != nil {
		add(&subject{doc: s.Document, spec: s}, artifact.KindSpec, s.Path)
	}
	if p := run.Plan; p != nil {
		add(&subject{doc: p.Document, plan: p}, artifact.KindPlan, p.Path)
	}
	for _, item := range run.Items {
		add(&subject{item: item}, artifact.KindWorkItem, item.Path)
	}
	for _, r := range run.Reviews {
		add(&subject{doc: r.Document, review: r}, artifact.KindReview, r.Path)
	}
	if v := run.Verification; v != nil {
		add(&subject{doc: v.Document, verification: v}, artifact.KindVerification, v.Path)
	}
	if r := run.Release; r != nil {
		add(&subject{doc: r.Document, release: r}, artifact.KindRelease, r.Path)
	}
	for _, d := range run.Others {
		add(&subject{doc: d}, d.Kind, d.Path)
	}
	return all
}

// judge applies every rule. Of a file that cannot be read, only that is said.
func (s *subject) judge() []breach {
	unreadable := s.doc != nil && s.doc.Err != nil || s.item != nil && s.item.Err != nil
	rules := allRules()
	for i := range rules {
		s.rule = &rules[i]
		if s.rule.apply != nil && (!unreadable || s.rule.Class == classSchema) {
			s.rule.apply(s)
		}
	}
	return s.breaches
}
