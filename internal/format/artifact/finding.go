package artifact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// Finding is a heading "F<n> — <severity> — <title>" and its fields.
type Finding struct {
	ID        string
	Severity  Severity
	Title     string
	Plausible bool // its author could not prove it

	Where                      string // without markup
	Scenario, Requirement, Fix string // source text, on one line
	Criterion                  string // a criterion's or a request's id, or defect, intent or none
	Case                       string
	Check                      string // a command, exactly as written
	At                         int
}

// Severity is a finding's weight. Zero means that its heading gives none that can be read.
type Severity string

// The severities.
const (
	Blocking Severity = "blocking"
	Major    Severity = "major"
	Minor    Severity = "minor"
)

func findingShape() shape {
	return shape{"finding heading", "F", " — ", "### F<n> — <blocking, major or minor> — <one-line defect>"}
}

// severityCell is the part of a finding's heading between the id and the title.
type severityCell struct {
	text, separator, spaced string
	severity                Severity
}

// splitSeverity reads "<severity> — <title>" after a head, or the severity from its parenthesis.
func splitSeverity(h head) (cell severityCell, title string, ok bool) {
	if severity := severityOf(strings.Trim(h.qualifier, "()")); severity != "" {
		return severityCell{severity: severity}, h.text(), true
	}
	text := h.text()
	for i := 0; i < min(len(text), 4*maxLabel); i++ {
		if isWordByte(text[i]) {
			continue
		}
		if text[i] == '(' {
			i += max(closingParen(text[i:])-1, 0)
			continue
		}
		separator, spaced, rest := cutSeparator(text[i:])
		if separator == "" || separator == "." || separator == ")" {
			continue
		}
		cell = severityCell{text[:i], separator, spaced, severityOf(text[:i])}
		return cell, rest, cell.severity != ""
	}
	return severityCell{severity: severityOf(text)}, "", severityOf(text) != ""
}

// severityOf reads a cell that holds one severity, and at most a remark in
// parentheses or the word "plausible". So "non-blocking" is none.
func severityOf(cell string) Severity {
	cell, _, _ = strings.Cut(cell, "(")
	switch severity := Severity(strings.TrimSpace(strings.Replace(Key(cell), "plausible", "", 1))); severity {
	case Blocking, Major, Minor:
		return severity
	}
	return ""
}

// findingHead recognises a finding. Outside a heading, it takes a severity to make one.
func (r *Review) findingHead(p *Passage) (head, bool) {
	h, ok := r.lexHead(p, "F")
	if !ok {
		return h, false
	}
	inPlace := strings.HasPrefix(r.sectionKey(p), "findings")
	if p.isHeading() && (inPlace || h.separator != "") {
		return h, true
	}
	_, _, hasSeverity := splitSeverity(h)
	return h, hasSeverity && (inPlace || p.Level > 0)
}

// mentionsFindingID recognises a heading such as "Finding F1: …", whose id is among its first words.
func mentionsFindingID(heading string) bool {
	words := strings.SplitN(Key(heading), " ", 3)
	return slices.ContainsFunc(words[:min(len(words), 2)], func(word string) bool {
		return len(word) > 1 && word[0] == 'f' && digits(word[1:]) == len(word)-1
	})
}

func (r *Review) readFinding(i int) bool {
	p := &r.Passages[i]
	h, ok := r.findingHead(p)
	if !ok {
		return false
	}
	form := findingShape()
	cell, title, ok := splitSeverity(h)
	switch {
	case h.malformed:
		r.slip(p, form, h.written, "has the id "+h.written+", which the grammar does not know", nil)
	case !ok && cell.text != "" && len(cell.text) < maxLabel:
		r.slip(p, form, h.id, "has the severity "+strconv.Quote(cell.text)+", which is not blocking, major or minor", nil)
	case !ok:
		title = h.text()
		r.slip(p, form, h.id, "has no severity", nil)
	case title == "":
		r.slip(p, form, h.id, "does not name the defect", nil)
	case p.Level == 0:
		r.slip(p, form, h.id, "is not written as a heading", nil)
	default:
		r.mendFinding(p, h, cell, title)
	}

	f := Finding{
		ID: h.id, Severity: cell.severity, Title: title, At: p.Start,
		Plausible: strings.Contains(strings.ToLower(h.qualifier+h.rest), "plausible"),
	}
	fields, _ := r.below(i, func(next *Passage) bool {
		_, isFinding := r.findingHead(next)
		return isFinding || next.isHeading() && next.Level <= 3 || r.isVerdictLine(next)
	})
	for j := range fields {
		r.readField(&f, &fields[j])
	}
	r.round().Findings = append(r.round().Findings, f)
	return true
}

func (r *Review) mendFinding(p *Passage, h head, cell severityCell, title string) {
	form := findingShape()
	faults := append(headingFaults(p), h.faults(form.spaced)...)
	line := "### " + h.id
	if h.qualifier != "" {
		line += " " + h.qualifier
	}
	if cell.text != "" {
		line += form.spaced + cell.text
		if fault := separatorFault(cell.separator, cell.spaced, form.spaced, false); fault != "" && (len(faults) == 0 || faults[len(faults)-1] != fault) {
			faults = append(faults, fault)
		}
	}
	r.mend(p, form, h, faults, line+form.spaced+title)
}

func (r *Review) readField(f *Finding, p *Passage) {
	set := func(field *string, value func(*Passage) string) {
		if *field == "" {
			*field = value(p)
		}
	}
	source := func(p *Passage) string { return r.Markdown.Joined(p.Text()) }
	switch p.Label.Key {
	case "where":
		set(&f.Where, r.value)
	case "failure scenario":
		set(&f.Scenario, source)
	case "requirement":
		set(&f.Requirement, source)
	case "fix":
		set(&f.Fix, source)
	case "case":
		set(&f.Case, r.value)
	case "criterion":
		set(&f.Criterion, r.criterion)
	case "check":
		set(&f.Check, r.command)
	}
}

// criterion takes the id from a field such as "AC1.1 (accents)". Anything else is kept whole.
func (r *Review) criterion(p *Passage) string {
	value := r.value(p)
	if h, ok := lexCriterion(value); ok && !h.malformed && !hedges(h.rest) {
		return h.id
	}
	for _, word := range [...]string{"defect", "intent", "none"} {
		if key := Key(value); (key == word || strings.HasPrefix(key, word+" ")) && !strings.Contains(value, "|") {
			return word
		}
	}
	return value
}

// command takes a field's leading code span, or the code block below it, or else its source text.
func (r *Review) command(p *Passage) string {
	lines := p.Text()
	if len(lines) > 0 {
		if runs := r.Markdown.Inlines(lines); len(runs) > 0 && runs[0].Kind == markdown.Code {
			return oneLine(r.Markdown.Text(runs[0].Span))
		}
		return r.Markdown.Joined(lines)
	}
	if p.Item == nil || len(p.Item.Children) < 2 || p.Item.Children[1].Kind != markdown.CodeBlock {
		return ""
	}
	var script []string
	for _, line := range p.Item.Children[1].Lines {
		script = append(script, r.Markdown.Text(line))
	}
	return strings.TrimSpace(strings.Join(script, "\n"))
}
