package artifact

import (
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// Release is a release-plan.md.
type Release struct {
	*Document
	Change, Environment                Field
	RollbackTrigger, RollbackExercised Field
	Steps                              []Step
}

// Field is a labelled line. Of two with one label the first is in force.
type Field struct {
	Label   string
	Value   string // without markup
	Present bool
	At      int
}

// Step is a numbered item under Release steps.
type Step struct {
	Text         string // source text, on one line
	Irreversible bool
}

// ParseRelease reads a release plan.
func ParseRelease(raw []byte) *Release {
	r := &Release{Document: ParseDocument(raw)}
	r.Change, r.Environment = r.field("Change released"), r.field("Environment")
	r.RollbackTrigger, r.RollbackExercised = r.field("Rollback trigger"), r.field("Rollback exercised")
	if s := r.Section("Release steps"); s != nil {
		end := 0
		for _, p := range s.Passages {
			if p.Opens && p.Ordered && p.Start >= end {
				end = p.Item.End
				text := oneLine(r.Markdown.Text(markdown.Span{Start: p.Lines[0].Start, End: end}))
				r.Steps = append(r.Steps, Step{text, strings.Contains(strings.ToLower(text), "irreversible")})
			}
		}
	}
	return r
}

// Fields returns the four labelled lines that the grammar asks for.
func (r *Release) Fields() []Field {
	return []Field{r.Change, r.Environment, r.RollbackTrigger, r.RollbackExercised}
}

func (r *Release) field(label string) Field {
	key := Key(label)
	for i := range r.Passages {
		p := &r.Passages[i]
		if p.Label.Key != key {
			continue
		}
		r.requireLabelForm(p, label, LabelGrammar)
		value := r.value(p)
		if next := i + 1; value == "" && next < len(r.Passages) && r.Passages[next].Opens && r.Passages[next].Label.Key == "" {
			value = r.value(&r.Passages[next]) // the value is the list below
		}
		return Field{label, value, true, p.Start}
	}
	return Field{Label: label}
}
