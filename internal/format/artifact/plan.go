package artifact

import (
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// Plan is a plan.md.
type Plan struct {
	*Document
	ADRs []ADR // an amendment repeats an id; the last is in force
	// Unnumbered are the decisions whose headings have no id.
	Unnumbered []ADR
	Mapping    []Mapping
}

// ADR is a heading "ADR-<n>: <title>" and its text.
type ADR struct {
	ID, Title                      string
	Qualifier                      string // such as "amended 2026-07-13"
	Choice, Rejected, Consequences string
	Body                           string // source text
	Passages                       []Passage
	At                             int
}

// Mapping is a row of the table that gives requirements to tasks.
type Mapping struct {
	Requirements, Tasks []string
	At                  int
	Cell                markdown.Span // that names the tasks
}

// ParsePlan reads a technical plan.
func ParsePlan(raw []byte) *Plan {
	plan := &Plan{Document: ParseDocument(raw)}
	mappingLevel := 0 // of the mapping's heading, while below it
	for i := range plan.Passages {
		p := &plan.Passages[i]
		inPlace := strings.HasPrefix(plan.sectionKey(p), "decisions")
		if h, ok := plan.decisionHead(p); ok && (h.separator != "" || p.isHeading() && inPlace) {
			plan.addADR(i, h)
		} else if inPlace && p.Level == 3 {
			plan.addUnnumbered(i)
		}
		switch {
		case p.Level > 0 && isMappingHeading(Key(p.Name)):
			mappingLevel = p.Level
		case p.isHeading() && p.Level <= mappingLevel:
			mappingLevel = 0
		case p.Block.Kind == markdown.Table && mappingLevel > 0:
			plan.addMapping(p.Block)
		}
	}
	return plan
}

func isMappingHeading(key string) bool {
	return strings.Contains(key, "requirement") && strings.Contains(key, "task") && strings.Contains(key, "mapping")
}

func decisionShape() shape { return shape{"decision heading", "ADR-", ": ", "### ADR-<n>: <decision>"} }

// decisionHead reads a heading's id. Among the decisions, "Decision 1" and "D1" can only mean ADR-1.
func (plan *Plan) decisionHead(p *Passage) (head, bool) {
	for _, family := range [...]string{"ADR-", "DECISION", "D"} {
		if h, ok := plan.lexHead(p, family); ok && p.Level > 0 && (family == "ADR-" || strings.HasPrefix(plan.sectionKey(p), "decisions")) {
			h.id = "ADR-" + strings.TrimPrefix(h.id, family)
			return h, true
		}
	}
	return head{}, false
}

func (plan *Plan) addADR(i int, h head) {
	if title, ok := plan.defineHeading(&plan.Passages[i], decisionShape(), h); ok {
		adr := plan.readDecision(i)
		adr.ID, adr.Title, adr.Qualifier = h.id, title, strings.Trim(h.qualifier, "()")
		plan.ADRs = append(plan.ADRs, adr)
	}
}

// addUnnumbered tells a decision from any other heading by its words and by its labelled lines.
func (plan *Plan) addUnnumbered(i int) {
	p, adr := &plan.Passages[i], plan.readDecision(i)
	if adr.Choice+adr.Rejected+adr.Consequences != "" || strings.HasPrefix(Key(p.Name)+" ", "decision ") {
		plan.slip(p, decisionShape(), "Decisions", "does not start with its id", nil)
		plan.Unnumbered = append(plan.Unnumbered, adr)
	}
}

// readDecision reads what stands below the heading at index i.
func (plan *Plan) readDecision(i int) ADR {
	p := &plan.Passages[i]
	passages, end := plan.below(i, func(next *Passage) bool {
		_, isADR := plan.decisionHead(next)
		return next.isHeading() || isADR
	})
	adr := ADR{Body: plan.between(p, end), Passages: passages, At: p.Start}
	for j := range passages {
		switch field := &passages[j]; field.Label.Key {
		case "choice":
			adr.Choice = plan.Markdown.Joined(field.Text())
		case "rejected":
			adr.Rejected = plan.Markdown.Joined(field.Text())
		case "consequences":
			adr.Consequences = plan.Markdown.Joined(field.Text())
		}
	}
	return adr
}

func (plan *Plan) addMapping(table *markdown.Block) {
	for _, row := range table.Children[1:] {
		if len(row.Children) < 2 {
			return
		}
		if requirements := requirementsIn(plan.Markdown.Plain(row.Children[0].Lines)); len(requirements) > 0 {
			plan.Mapping = append(plan.Mapping, Mapping{requirements, tasksIn(plan.Markdown.Plain(row.Children[1].Lines)), row.Start, row.Children[1].Span})
		}
	}
}

// maxRange bounds what a range such as R1–R4 may stand for.
const maxRange = 100

func requirementsIn(cell string) []string {
	var ids []string
	previous, previousEnd := 0, 0
	for at, id := range Citations(cell) {
		if id[0] != 'R' {
			continue
		}
		n, _ := strconv.Atoi(id[1:])
		switch strings.TrimSpace(cell[previousEnd:at]) {
		case "-", "–", "..", "…", "to":
			for k := previous + 1; previousEnd > 0 && k < n && n-previous <= maxRange; k++ {
				ids = append(ids, "R"+strconv.Itoa(k))
			}
		}
		ids = append(ids, id)
		previous, previousEnd = n, at+len(id)
	}
	return ids
}

// tasksIn splits a cell into task ids, leaving out remarks in parentheses.
func tasksIn(cell string) []string {
	var tasks []string
	depth := 0
	for _, word := range strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(",;+& \t", r) }) {
		outside := depth == 0 && word[0] != '('
		depth = max(depth+strings.Count(word, "(")-strings.Count(word, ")"), 0)
		word, _, _ = strings.Cut(word, "(")
		word = strings.TrimSuffix(strings.TrimPrefix(strings.TrimRight(word, ".:"), "tasks/"), ".yaml")
		switch strings.ToLower(word) {
		case "", "and", "-", "–", dash, "none", "n/a", "→":
		default:
			if outside {
				tasks = append(tasks, word)
			}
		}
	}
	return tasks
}
