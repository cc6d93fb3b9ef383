package artifact

import (
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// Label is the opening of a line such as "**Verdict:** approve". Zero is none.
type Label struct {
	Key  string        // Key of its name
	Bold bool          // a plain one is a label only if the grammar knows its name
	Rest markdown.Span // what follows it on the line
}

// Value returns what follows the label on its own line, without markup.
func (l Label) Value(d *Document) string {
	if l.Key == "" {
		return ""
	}
	return strings.Trim(d.Markdown.Plain([]markdown.Span{l.Rest}), "* ")
}

const maxLabel = 40

// lexLabel accepts "**Name:** x", "**Name**: x", "**Name: x**" and "Name: x".
func (d *Document) lexLabel(line markdown.Span) Label {
	text := d.Markdown.Text(line)
	mark := ""
	if strings.HasPrefix(text, "**") || strings.HasPrefix(text, "__") {
		mark = text[:2]
	} else if text == "" || text[0] < 'A' || text[0] > 'Z' {
		return Label{}
	}
	body := text[len(mark):]
	colon := strings.IndexByte(body[:min(len(body), maxLabel)], ':')
	if colon <= 0 {
		return Label{}
	}
	name, rest := body[:colon], body[colon+1:]
	closed := false
	if mark != "" {
		if name, closed = strings.CutSuffix(name, mark); !closed {
			rest, closed = strings.CutPrefix(rest, mark)
		}
	}
	if strings.ContainsAny(name, "*`0123456789") || !closed && !knownLabel(name) {
		return Label{}
	}
	rest = strings.TrimLeft(rest, " \t")
	return Label{Key: Key(name), Bold: mark != "", Rest: markdown.Span{Start: line.End - len(rest), End: line.End}}
}

func knownLabel(name string) bool {
	for _, known := range [...]string{
		"Verdict", "Round", "Diff reviewed", "Summary", "Change verified", "Change released", "Environment",
		"Rollback trigger", "Rollback exercised", "Acceptance criteria", "Choice", "Rejected", "Consequences",
		"Where", "Failure scenario", "Requirement", "Criterion", "Case", "Check", "Fix",
	} {
		if len(name) == len(known) && strings.EqualFold(name, known) {
			return true
		}
	}
	return false
}

// value returns all of a labelled passage's text, without markup.
func (d *Document) value(p *Passage) string { return d.Markdown.Plain(p.Text()) }

// requireLabelForm records a slip unless p opens its line with exactly "**name:**".
func (d *Document) requireLabelForm(p *Passage, name string, grammar Grammar) {
	want := "**" + name + ":**"
	line := p.Lines[0]
	written := d.Markdown.Source[p.Start:p.Label.Rest.Start]
	if strings.EqualFold(strings.TrimSpace(written), want) || p.Opens && grammar == LabelGrammar && p.Label.Bold {
		return
	}
	edit := &Edit{markdown.Span{Start: p.Start, End: p.Label.Rest.Start}, want + " "}
	if grammar == LabelGrammar {
		edit.Start = line.Start
	}
	if rest := d.Markdown.Text(p.Label.Rest); strings.Count(written, "**") == 1 {
		edit.End, edit.Text = line.End, edit.Text+strings.Replace(rest, "**", "", 1)
	}
	if strings.Contains(written, "\n") {
		edit = nil
	}
	d.Slips = append(d.Slips, Slip{
		Grammar: grammar, At: p.Start, Anchor: name, Edit: edit,
		What: "the " + name + " label is not written as " + want, Want: want + " …",
	})
}
