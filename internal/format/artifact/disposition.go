package artifact

import (
	"strconv"
	"strings"
)

// Disposition is a round's word on an earlier finding or on a request.
type Disposition struct {
	ID       string
	Resolved bool // else it stands, or the line cannot be read
	Reason   string
	At       int
}

// disposition reads what follows the id in "- **F1 — resolved** — reason". It
// returns the word too, in lower case, or "" if what follows takes it back.
func (r *Review) disposition(p *Passage, h head) (d Disposition, word string) {
	text := strings.TrimLeft(h.rest, "*_`")
	end := 0
	for end < len(text) && isLetter(text[end]) {
		end++
	}
	if !hedges(text[end:]) {
		word = strings.ToLower(text[:end])
	}
	reason := oneLine(text[end:] + r.Markdown.Source[p.Lines[0].End:p.End()])
	return Disposition{ID: h.id, Resolved: word == "resolved", Reason: strings.TrimLeft(reason, "*_.,:—–- "), At: p.Start}, word
}

// liftWord reads "**F1 (major, resolved)** — reason" as the grammar has it:
// "**F1 (major) — resolved** — reason". It returns any other head as it is.
func liftWord(h head) (_ head, lifted bool) {
	var word, severity string
	for part := range strings.SplitSeq(strings.ToLower(strings.Trim(h.qualifier, "()")), ",") {
		switch part = strings.TrimSpace(part); {
		case word == "" && isDispositionWord(part):
			word = part
		case severity == "" && severityOf(part) != "":
			severity = "(" + part + ")"
		default:
			return h, false
		}
	}
	if next, _, _ := strings.Cut(Key(h.rest), " "); word == "" || isDispositionWord(next) || hedges(h.rest) && h.separator == "" {
		return h, false
	}
	rest := strings.TrimSuffix(word+"** — "+strings.TrimLeft(h.text(), " "), " — ")
	return head{id: h.id, written: h.written, mark: "**", unclosed: true, qualifier: severity, separator: dash, spaced: " — ", rest: rest}, true
}

func isDispositionWord(word string) bool {
	return word == "resolved" || word == "stands" || word == "open"
}

// readRequest reads a line such as "- **N1 — resolved** — reason". Any other
// line about a request is no slip: the request then shows as unproven.
func (r *Review) readRequest(p *Passage) bool {
	h, ok := r.lexHead(p, "N")
	if !ok || h.malformed || p.isHeading() {
		return false
	}
	h, _ = liftWord(h)
	d, word := r.disposition(p, h)
	if !isDispositionWord(word) {
		return false
	}
	r.round().Requests = append(r.round().Requests, d)
	return true
}

// readDisposition reads a line such as "- **F1 — resolved** — reason".
func (r *Review) readDisposition(p *Passage) bool {
	h, ok := r.lexHead(p, "F")
	if !ok || h.malformed || p.isHeading() {
		return false
	}
	h, lifted := liftWord(h)
	d, word := r.disposition(p, h)
	known := word == "resolved" || word == "stands"
	section := r.sectionKey(p)
	expected := section == "verify round" || len(r.Rounds) > 1 && h.mark != "" && !strings.Contains(section, "coverage") && !strings.Contains(section, "boundary")
	if _, _, isFinding := splitSeverity(h); !known && (isFinding && section != "verify round" || !expected || !p.Opens) ||
		known && h.separator == "" && !expected {
		return false
	}

	r.round().Dispositions = append(r.round().Dispositions, d)
	form := shape{"disposition", "F", " — ", "- **F<n> — resolved** — <reason>, or the same with stands"}
	first := len(r.Slips)
	if known {
		r.mendDisposition(p, form, h, lifted)
	} else {
		written, _, _ := strings.Cut(strings.TrimLeft(h.rest, "*_`"), "**")
		r.slip(p, form, h.id, "of "+h.id+" is "+strconv.Quote(Shorten(written))+", but the only words are resolved and stands", nil)
	}
	if len(r.Slips) > first {
		r.Slips[first].Grammar = DispositionGrammar
	}
	return true
}

func (r *Review) mendDisposition(p *Passage, form shape, h head, lifted bool) {
	var faults []string
	if lifted {
		faults = append(faults, "has its word in parentheses")
	}
	bullet := r.Markdown.Source[p.Start:p.Lines[0].Start]
	if !p.Opens {
		faults, bullet = append(faults, "is not a list item"), "- "
	}
	// The grammar has the bold here, wherever it ends.
	bare := h
	bare.mark, bare.unclosed = "", false
	if h.mark != "" && !h.unclosed && h.separator == dash {
		bare.spaced = form.spaced
	}
	faults = append(faults, bare.faults(form.spaced)...)
	line := bullet + h.mark + h.id
	if h.qualifier != "" {
		line += " " + h.qualifier
	}
	if !h.unclosed {
		line += h.mark
	}
	r.mend(p, form, bare, faults, line+form.spaced+h.rest)
}
