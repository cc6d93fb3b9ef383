package acceptance

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/jsondoc"
)

const outOfScope = "Out of scope"

// Compile returns a unit's contract as revision 1; [Chain.Revise] gives it its
// place in the chain. It fails for an unknown task or a missing domain or list.
func (s Sources) Compile(unit string) (*aac.Contract, error) {
	if unit != RunUnit && s.Run.Item(unit) == nil {
		return nil, fmt.Errorf("compile contract: task %q has no work item", unit)
	}
	authority, _ := s.authority()
	contract := &aac.Contract{
		AAC:       aac.Version,
		Identity:  aac.Identity{ID: s.Slug + "/" + unit, Revision: 1},
		Subject:   aac.Subject{Kind: agc.SubjectDiff, Scope: s.scope(unit)},
		Authority: aac.Authority{Kind: aac.AuthoritySpec, Ref: "spec:" + authority},
		Budget:    aac.Budget{Extensions: 1},
	}
	for _, c := range append(s.claimsOf(unit), s.standing()...) {
		criterion, err := s.criterion(c)
		if err != nil {
			return nil, fmt.Errorf("compile %s: %w", c.ID, err)
		}
		contract.Criteria = append(contract.Criteria, criterion)
	}
	for _, request := range s.Requests {
		contract.Criteria = append(contract.Criteria, request.criterion())
	}
	contract.Fingerprint = aac.Fingerprint(contract.Criteria)
	if size := len(store(unit, "", contract).Data); size > jsondoc.MaxSize {
		return nil, fmt.Errorf("compile contract: that of %s is over the limit of %d MiB", unit, jsondoc.MaxSize>>20)
	}
	return contract, nil
}

// authority returns the document that says what is wanted and what is not, and
// its path in the repository. The document is nil if the run lacks it.
func (s Sources) authority() (string, *artifact.Document) {
	if s.Patch {
		name := path.Join(s.Run.Dir, string(artifact.KindBrief))
		if s.Run.Brief == nil {
			return name, nil
		}
		return name, s.Run.Brief.Document
	}
	name := path.Join(s.Run.Dir, string(artifact.KindSpec))
	if s.Run.Spec == nil {
		return name, nil
	}
	return name, s.Run.Spec.Document
}

func (s Sources) scope(unit string) []string {
	var scope []string
	for _, item := range s.Run.Items {
		if unit == RunUnit || item.ID == unit {
			scope = append(scope, item.Surface...)
		}
	}
	scope = slices.DeleteFunc(scope, func(entry string) bool { return entry == "" })
	if len(scope) == 0 {
		return []string{"."}
	}
	slices.Sort(scope)
	return slices.Compact(scope)
}

// standing returns the criteria that join every contract.
func (s Sources) standing() []claim {
	var claims []claim
	if s.Test != "" {
		claims = append(claims, claim{Entry: Entry{
			ID: Regression, Kind: aac.Enumerable, Cases: []string{commandCase}, Run: s.Test,
			Statement: "The project's own tests pass.",
		}})
	}
	statement := "The changed code has no defect with a concrete failure scenario."
	if _, doc := s.authority(); doc != nil {
		if excluded := runOn(doc.Body(outOfScope)); !artifact.SaysNothing(excluded) {
			statement += " Out of scope, and so no defect: “" + excluded + "”"
		}
	}
	return append(claims, claim{Entry: Entry{ID: Defect, Kind: aac.Judgment, Statement: statement}})
}

// runOn puts a section on one line, with a semicolon where only a bullet parted two items.
func runOn(body string) string {
	var text strings.Builder
	last := ""
	for line := range strings.Lines(body) {
		words := strings.Fields(line)
		if len(words) > 1 && slices.Contains([]string{"-", "*", "+"}, words[0]) {
			if words = words[1:]; last != "" && !strings.ContainsAny(last[len(last)-1:], ".:;,!?") {
				text.WriteByte(';')
			}
		}
		for _, last = range words {
			text.WriteString(" " + last)
		}
	}
	return strings.TrimPrefix(text.String(), " ")
}

func (s Sources) criterion(c claim) (aac.Criterion, error) {
	criterion := aac.Criterion{
		ID: c.ID, Class: c.ID, Kind: c.Kind, Statement: c.Statement, Owner: c.Owner,
		Authority: cmp.Or(c.From, c.requirement),
	}
	if c.Kind == aac.Judgment {
		criterion.Checks = []agc.Check{{Kind: agc.CheckCondition, Condition: "A judge who reads the change finds that the statement holds."}}
		return criterion, nil
	}
	for _, run := range append([]string{c.Run}, c.Probes...) {
		criterion.Checks = append(criterion.Checks, agc.Check{Kind: agc.CheckCommand, Run: run})
	}
	if c.Preview != "" {
		criterion.Checks = append(criterion.Checks, agc.Check{Kind: agc.CheckPreview, Run: c.Preview})
	}
	switch c.Kind {
	case aac.Enumerable:
		criterion.Cases = &aac.Cases{IDs: c.Cases}
	case aac.Bounded:
		criterion.Domain = &aac.Domain{File: aac.File{Artifact: c.Domain}, Row: c.Row}
	case aac.Structural:
		criterion.Construction = &aac.Construction{List: aac.File{Artifact: c.List}, Invariant: c.Invariant}
		criterion.Checks = append(criterion.Checks, agc.Check{Kind: agc.CheckCondition, Condition: c.Invariant})
	}
	if file := criterion.File(); file != nil {
		content, ok := s.Read(file.Artifact)
		if !ok {
			return criterion, fmt.Errorf("%s is not a file on the run's branch", file.Artifact)
		}
		file.Fingerprint = agc.Fingerprint(content)
	}
	return criterion, nil
}

// declaredCase returns the name by which a criterion knows the case that a judge
// cites, and whether it declares that case at all.
func (s Sources) declaredCase(c *aac.Criterion, cited string) (string, bool) {
	tail := cited[strings.LastIndexByte(cited, '#')+1:]
	switch c.Kind {
	case aac.Enumerable:
		for _, id := range c.Cases.IDs {
			if cited == id || strings.HasSuffix(cited, "#"+id) {
				return id, true
			}
		}
	case aac.Bounded:
		content, _ := s.Read(c.Domain.Artifact)
		inDomain := strings.HasPrefix(cited, c.Domain.Artifact+"@") || strings.HasPrefix(cited, c.Domain.Artifact+"#")
		rows := aac.Rows(content)
		// An id comes first, since one row's text may be another's number.
		at := slices.IndexFunc(rows, func(row aac.Row) bool { return row.ID == cited || inDomain && row.ID == tail })
		if at < 0 {
			at = slices.IndexFunc(rows, func(row aac.Row) bool { return row.Text == cited })
		}
		if at >= 0 {
			return rows[at].ID, true
		}
	default:
		return cited, true
	}
	return cited, false
}
