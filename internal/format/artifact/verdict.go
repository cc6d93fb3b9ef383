package artifact

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/words"
)

// Verdict is a report's conclusion. Zero means that it gives none that can be read.
type Verdict string

// The verdicts of a review and of a verification.
const (
	Approve        Verdict = "approve"
	RequestChanges Verdict = "request-changes"
	Pass           Verdict = "pass"
	Fail           Verdict = "fail"
	Escalate       Verdict = "escalate"
)

// ReviewVerdicts and VerificationVerdicts are the choices as the templates write them.
const (
	ReviewVerdicts       = "approve | request-changes | escalate"
	VerificationVerdicts = "pass | fail | escalate"
)

// isVerdictLine tells a report's verdict from the word in a finding or a
// sentence. Only in a preamble may the line lack its bold or carry a bullet.
func (d *Document) isVerdictLine(p *Passage) bool {
	if p.Label.Key != "verdict" {
		return false
	}
	if p.Section < 0 || p.Item == nil && p.Label.Bold {
		return true
	}
	verdict, _, rest := cutVerdict(p.Label.Value(d))
	return p.Item == nil && p.Start == p.Block.Start && verdict != "" && rest == ""
}

// cutVerdict reads the verdict that a value starts with, however it is spelled.
func cutVerdict(value string) (verdict Verdict, written, rest string) {
	for _, known := range [...]struct {
		spelling string
		verdict  Verdict
	}{
		{"approve", Approve}, {"approved", Approve},
		{"request-changes", RequestChanges}, {"request changes", RequestChanges}, {"request_changes", RequestChanges},
		{"request–changes", RequestChanges}, {"request‑changes", RequestChanges}, {"changes requested", RequestChanges},
		{"pass", Pass}, {"passed", Pass}, {"fail", Fail}, {"failed", Fail}, {"escalate", Escalate},
	} {
		n := len(known.spelling)
		if len(value) >= n && strings.EqualFold(value[:n], known.spelling) && (len(value) == n || !isWordByte(value[n]) && value[n] != '-') {
			return known.verdict, value[:n], strings.TrimSpace(value[n:])
		}
	}
	return "", "", value
}

// hedges reports whether what follows a verdict or disposition takes it back:
// the template's other choices, a condition or a question.
func hedges(rest string) bool {
	rest = strings.TrimLeft(rest, "*_`, ")
	if rest == "" {
		return false
	}
	if strings.ContainsRune("|/?\\", rune(rest[0])) {
		return true
	}
	word, _, _ := strings.Cut(Key(rest[:min(len(rest), maxLabel)]), " ")
	return isLetter(rest[0]) && slices.Contains([]string{
		"or", "if", "once", "unless", "pending", "provided", "when", "after", "only", "except",
		"partially", "partly", "request", "escalate",
	}, word)
}

// readVerdict reads a verdict line and records its slips. A review may add a
// remark after the word; a verification may not.
func (d *Document) readVerdict(p *Passage, choices string) Verdict {
	value := p.Label.Value(d)
	verdict, written, rest := cutVerdict(value)
	slip := Slip{Grammar: VerdictGrammar, At: p.Start, Anchor: "Verdict", Want: "**Verdict:** " + choices}
	bare := choices == VerificationVerdicts
	if !slices.Contains(strings.Split(choices, " | "), string(verdict)) || hedges(rest) || bare && rest != "" && rest != "." {
		slip.What = "verdict " + strconv.Quote(Shorten(value)) + " is not exactly one of " + strings.ReplaceAll(choices, " |", ",")
		d.Slips = append(d.Slips, slip)
		return ""
	}
	if strings.EqualFold(written, string(verdict)) && (!bare || rest == "") {
		d.requireLabelForm(p, "Verdict", VerdictGrammar)
		return verdict
	}
	if bare {
		written += rest
	}
	slip.What = "verdict " + strconv.Quote(written) + " is spelled " + string(verdict)
	if at := strings.Index(d.Markdown.Text(p.Label.Rest), written); at >= 0 {
		slip.Edit = &Edit{Text: string(verdict)}
		slip.Edit.Start = p.Label.Rest.Start + at
		slip.Edit.End = slip.Edit.Start + len(written)
	}
	d.Slips = append(d.Slips, slip)
	return verdict
}

// requireAgreement records a slip if two verdict lines of one round give different verdicts.
func (d *Document) requireAgreement(first, second *Passage) {
	was, _, _ := cutVerdict(first.Label.Value(d))
	if now, _, _ := cutVerdict(second.Label.Value(d)); was != "" && now != "" && was != now {
		d.Slips = append(d.Slips, Slip{
			Grammar: VerdictGrammar, At: second.Start, Anchor: "Verdict", Want: "one verdict line in each round",
			What: fmt.Sprintf("the verdict is %s here, but %s on line %d", now, was, d.Markdown.LineNumber(first.Start)),
		})
	}
}

// Shorten cuts a quotation for a message.
func Shorten(text string) string { return words.Clip(text, 49) }
