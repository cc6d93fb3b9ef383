package acceptance

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
)

// Sources is all that a run's contracts are compiled from.
type Sources struct {
	Slug  string
	Patch bool // the brief stands for the spec
	Run   *artifact.Run
	File  *File  // nil when the run has none
	Test  string // the regression command, or ""
	// Requests are those that have not been withdrawn.
	Requests []Request
	// Read returns a file of the run's tree, by its path in the repository.
	Read func(repoPath string) ([]byte, bool)

	allotted map[string][]claim // by unit; see Allotted
}

// Findings returns the faults of acceptance.yaml that only the rest of the run
// reveals. Once there are none, [Sources.Compile] succeeds.
func (s Sources) Findings() []agc.Finding {
	var findings []agc.Finding
	stated := s.stated()
	for _, e := range s.File.entries() {
		report := func(class, key, why, format string, args ...any) {
			at := agc.Location{Path: s.File.Path, Line: e.Line, Anchor: e.ID + key}
			findings = append(findings, slip(class, at, state.Architect, why, format, args...))
		}
		switch _, ok := stated[e.ID]; {
		case e.ID == Intent && !s.Patch:
			report("schema", "", "Only a patch run judges its brief directly.", "the criterion intent belongs to patch runs")
		case ok && !s.Patch && e.Statement != "":
			report("schema", ".statement", "A statement has one source.", "%s has a statement here and in the spec", e.ID)
		case !ok && e.Statement == "" && !s.Patch:
			report("schema", "", "An entry says how a criterion of the spec is decided.", "the spec has no criterion %s", e.ID)
		case !ok && e.Statement == "" && e.Kind == aac.Judgment:
			report("schema", "", "A judge needs a statement to judge.", "%s has neither a statement nor a command", e.ID)
		}
		if e.Task != "" && s.Run.Item(e.Task) == nil {
			report("task-graph", ".task", "A criterion is built by a task of the plan.", "%s belongs to task %q, which has no work item", e.ID, e.Task)
		}
		for _, name := range e.files() {
			content, ok := s.Read(name)
			if !ok {
				report("schema", ":"+name, "A pinned file is sealed with the plan, so it must be there first.", "%s pins %s, which is not a file on the run's branch", e.ID, name)
			} else if fault := rowFault(name, e, content); fault != "" {
				report("schema", ":"+name, "A finding names its row, and a claim over no rows proves nothing.", "%s, the domain of %s, %s", name, e.ID, fault)
			}
		}
	}
	return findings
}

// rowFault says what is wrong with a file if it is the entry's domain, or returns "".
func rowFault(name string, e Entry, content []byte) string {
	if name != e.Domain {
		return ""
	}
	lines := map[string]int{}
	for _, row := range aac.Rows(content) {
		if first, seen := lines[row.ID]; seen {
			return fmt.Sprintf("has the row id %q on lines %d and %d", artifact.Shorten(row.ID), first, row.Line)
		}
		lines[row.ID] = row.Line
	}
	if len(lines) == 0 {
		return "has no rows"
	}
	return ""
}

// claim is a criterion before its files are fingerprinted.
type claim struct {
	Entry
	requirement string // "" unless the spec states it
}

// stated returns the statements that the spec or the brief gives, by id.
func (s Sources) stated() map[string]string {
	statements := map[string]string{}
	switch {
	case s.Patch:
		statements[Intent] = s.intent()
	case s.Run.Spec != nil:
		for _, c := range s.Run.Spec.Criteria {
			statements[c.ID] = cmp.Or(oneLine(c.Statement), c.ID)
		}
	}
	return statements
}

func (s Sources) intent() string {
	const fallback = "The change does what the intent brief asks."
	brief := s.Run.Brief
	if brief == nil {
		return fallback
	}
	intent := cmp.Or(oneLine(brief.Body("Problem")), brief.Title, fallback)
	if constraints := oneLine(brief.Body("Constraints")); !artifact.SaysNothing(constraints) {
		intent += " Constraints: " + constraints
	}
	return intent
}

// claims returns the run's own criteria in order: those of the spec, those that
// only acceptance.yaml has, and in a patch run the intent.
func (s Sources) claims() []claim {
	stated, entries := s.stated(), map[string]Entry{}
	for _, e := range s.File.entries() {
		entries[e.ID] = e
	}
	var claims []claim
	seen := map[string]bool{}
	add := func(id, requirement string) {
		if seen[id] {
			return
		}
		seen[id] = true
		e := entries[id]
		e.ID, e.Kind, e.Statement = id, cmp.Or(e.Kind, aac.Judgment), cmp.Or(e.Statement, stated[id])
		if e.Statement == "" && s.Patch && e.Run != "" {
			e.Statement = oneLine("The command `" + e.Run + "` exits 0.")
		}
		if e.Statement != "" {
			claims = append(claims, claim{e, requirement})
		}
	}
	if !s.Patch && s.Run.Spec != nil {
		for _, c := range s.Run.Spec.Criteria {
			add(c.ID, c.Requirement)
		}
	}
	for _, e := range s.File.entries() {
		if e.ID != Intent {
			add(e.ID, "")
		}
	}
	if s.Patch {
		add(Intent, "")
	}
	return claims
}

// Basis returns a digest of what a task is built against: its work item, its
// requirements, and what its own criteria claim and run. Files, cases and the
// standing criteria are left out, since a change to those is no reason to build
// a finished task again.
func (s Sources) Basis(task string) string {
	// Stored tasks have a basis that counts any run of spaces as one, in a code span too.
	unspaced := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var b bytes.Buffer
	if item := s.Run.Item(task); item != nil {
		b.Write(item.Canonical())
		for _, id := range item.Requirements {
			if s.Run.Spec == nil {
				break
			}
			if r := s.Run.Spec.Requirement(id); r != nil {
				fmt.Fprintf(&b, "%q %q %q\n", r.ID, r.Name, unspaced(r.Body))
			}
		}
	}
	for _, c := range s.claimsOf(task) {
		fmt.Fprintf(&b, "%q %q %q %q\n", c.ID, unspaced(c.Statement), c.Kind, c.Run)
	}
	return agc.Fingerprint(b.Bytes())
}
