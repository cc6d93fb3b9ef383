package artifact

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// Spec is a spec.md.
type Spec struct {
	*Document
	Requirements []Requirement
	Criteria     []Criterion
}

// Requirement is a heading "R<n> — <name>" and its text.
type Requirement struct {
	ID, Name string
	Body     string // source text, up to its criteria
	At       int
}

// Criterion is a list item "AC<n>.<m> — <statement>".
type Criterion struct {
	ID          string
	Requirement string // R<n>: a criterion belongs by number, not position
	Statement   string // source text, on one line
	// Span is the statement's place in the text that textfile.Decode returns.
	Span markdown.Span
	At   int
}

// ParseSpec reads a specification.
func ParseSpec(raw []byte) *Spec {
	s := &Spec{Document: ParseDocument(raw)}
	var doubtful []int // passages that may cite a criterion rather than define it
	inRequirement := false
	for i := range s.Passages {
		p := &s.Passages[i]
		inPlace := s.sectionKey(p) == "requirements"
		if h, ok := s.lexHead(p, "R"); ok && p.Level > 0 && (inPlace && p.isHeading() || h.separator != "" && (inPlace || p.isHeading())) {
			s.addRequirement(i, h)
			inRequirement = true
		} else if h, ok := s.criterionHead(p); ok {
			if (inPlace || inRequirement) && h.separator != "" {
				s.addCriterion(i, h)
			} else if h.separator != "" || p.Opens && (inPlace || inRequirement) {
				doubtful = append(doubtful, i)
			}
		} else if p.Level == 1 || p.Level == 2 {
			inRequirement = false
		}
	}
	if len(doubtful) > 0 {
		defined := Definitions(s, nil)
		for _, i := range doubtful {
			h, _ := s.criterionHead(&s.Passages[i])
			if _, ok := defined[h.id]; !ok {
				s.addCriterion(i, h)
				defined[h.id] = ""
			}
		}
		slices.SortFunc(s.Criteria, func(a, b Criterion) int { return a.At - b.At })
	}
	s.findLostRequirements()
	return s
}

// findLostRequirements reports each heading that defines nothing, although the
// criteria below it belong to a requirement that is defined nowhere else.
func (s *Spec) findLostRequirements() {
	defined := map[string]bool{}
	for _, r := range s.Requirements {
		defined[r.ID] = true
	}
	var heading *Passage
	next := 0
	for _, c := range s.Criteria {
		for ; next < len(s.Passages) && s.Passages[next].Start < c.At; next++ {
			if p := &s.Passages[next]; p.isHeading() {
				heading = p
			}
		}
		if defined[c.Requirement] || heading == nil || heading.Level < 3 {
			continue
		}
		if _, ok := s.lexHead(heading, "R"); !ok {
			defined[c.Requirement] = true
			s.slip(heading, requirementShape(), c.Requirement, "does not start with its id, "+c.Requirement, nil)
		}
	}
}

func requirementShape() shape {
	return shape{"requirement heading", "R", " — ", "### R<n> — <short name>"}
}

// Requirement returns the requirement in force under an id, or nil.
func (s *Spec) Requirement(id string) *Requirement {
	for i := range slices.Backward(s.Requirements) {
		if s.Requirements[i].ID == id {
			return &s.Requirements[i]
		}
	}
	return nil
}

// Criterion returns the criterion in force under an id, or nil.
func (s *Spec) Criterion(id string) *Criterion {
	for i := range slices.Backward(s.Criteria) {
		if s.Criteria[i].ID == id {
			return &s.Criteria[i]
		}
	}
	return nil
}

func (s *Spec) addRequirement(i int, h head) {
	p := &s.Passages[i]
	name, ok := s.defineHeading(p, requirementShape(), h)
	if !ok {
		return
	}
	_, end := s.below(i, func(next *Passage) bool {
		_, isCriterion := s.criterionHead(next)
		_, isRequirement := s.lexHead(next, "R")
		return isCriterion || next.Level > 0 && (isRequirement || next.Level <= 3 || Key(next.Name) == "acceptance criteria") ||
			next.Label.Key == "acceptance criteria"
	})
	s.Requirements = append(s.Requirements, Requirement{ID: h.id, Name: name, Body: s.between(p, end), At: p.Start})
}

func cutCheckbox(text string) (box, rest string) {
	for _, box := range [...]string{"[ ]", "[x]", "[X]", "[]"} {
		if rest, ok := strings.CutPrefix(text, box); ok {
			rest = strings.TrimLeft(rest, " \t")
			return text[:len(text)-len(rest)], rest
		}
	}
	return "", text
}

func (s *Spec) criterionHead(p *Passage) (head, bool) {
	if len(p.Lines) == 0 {
		return head{}, false
	}
	_, text := cutCheckbox(s.Markdown.Text(p.Lines[0]))
	return lexHead(text, "AC")
}

func (s *Spec) addCriterion(i int, h head) {
	p := &s.Passages[i]
	form := shape{"criterion", "AC", " — ", "- [ ] AC<n>.<m> — <statement>"}
	if h.malformed {
		s.slip(p, form, h.written, "has the id "+h.written+", which the grammar does not know", nil)
		return
	}
	first := p.Lines[0]
	span := markdown.Span{Start: first.End - len(h.rest), End: s.statementEnd(i)}
	statement := oneLine(s.Markdown.Text(span))
	if h.unclosed {
		statement = strings.Replace(statement, h.mark, "", 1)
	}
	number, _, _ := strings.Cut(strings.TrimPrefix(h.id, "AC"), ".")
	s.Criteria = append(s.Criteria, Criterion{
		ID: h.id, Requirement: "R" + number, Statement: statement, Span: s.Markdown.Input(span), At: p.Start,
	})
	if statement == "" {
		s.slip(p, form, h.id, "has nothing after its id", nil)
		return
	}

	faults, text := h.faults(form.spaced), h.text()
	bullet := s.Markdown.Source[p.Start:first.Start]
	if !p.Opens {
		faults, bullet = append(faults, "is not a list item"), "- "
	} else if p.Ordered {
		// The bullet keeps the number's width, so that what is indented below it stays in the item.
		faults, bullet = append(faults, "is numbered where the grammar has a bullet"), "-"+strings.Repeat(" ", min(len(bullet)-1, 4))
	}
	if h.qualifier != "" {
		faults, text = append(faults, "has a parenthesis before its dash"), h.qualifier+" "+text
	}
	if len(faults) > 0 {
		box, _ := cutCheckbox(s.Markdown.Text(first))
		s.mend(p, form, h, faults, bullet+box+h.id+form.spaced+text)
	}
}

// statementEnd takes in all of a criterion's list item, up to any criterion or heading nested there.
func (s *Spec) statementEnd(i int) int {
	p := &s.Passages[i]
	end := p.End()
	if !p.Opens {
		return end
	}
	for j := i + 1; j < len(s.Passages) && s.Passages[j].Start < p.Item.End; j++ {
		next := &s.Passages[j]
		if h, ok := s.criterionHead(next); ok && h.separator != "" || next.Level > 0 || next.Item == nil {
			return max(end, len(strings.TrimRight(s.Markdown.Source[:s.Markdown.Line(next.Start).Start], " \t\n")))
		}
		end = next.End()
	}
	last := s.lastLine(p.Item)
	return max(end, last.Start+len(strings.TrimRight(s.Markdown.Text(last), " \t")))
}

// lastLine returns a list item's last line. If that closes a fence, it lies past the item's span.
func (s *Spec) lastLine(item *markdown.Block) markdown.Span {
	md, leaf := s.Markdown, item
	for len(leaf.Children) > 0 {
		leaf = leaf.Children[len(leaf.Children)-1]
	}
	last := md.Line(item.End)
	if !leaf.Fenced || last.End == len(md.Source) {
		return last
	}
	// A fence that is indented no deeper than the bullet opens a block after the item.
	next := md.Line(last.End + 1)
	fence := strings.TrimLeft(md.Text(next), "> \t")
	indent := strings.ReplaceAll(strings.TrimSuffix(md.Text(next), fence), "\t", "    ")
	if len(indent) > item.Start-md.Line(item.Start).Start && (strings.HasPrefix(fence, "```") || strings.HasPrefix(fence, "~~~")) {
		return next
	}
	return last
}

// oneLine joins wrapped lines with a space, and leaves the spaces within a line alone.
func oneLine(text string) string {
	if !strings.Contains(text, "\n") {
		return strings.TrimSpace(text)
	}
	var parts []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			parts = append(parts, line)
		}
	}
	return strings.Join(parts, " ")
}
