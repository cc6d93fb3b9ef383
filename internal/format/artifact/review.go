package artifact

import (
	"strconv"
	"strings"
)

// Review is a review report, with every round that has been appended to it.
type Review struct {
	*Document
	Task   string  // as the title names it
	Rounds []Round // the last is in force
}

// Round is a verdict and what was written with it.
type Round struct {
	Verdict      Verdict
	HasVerdict   bool // it has a verdict line, readable or not
	Number       int  // as its Round line says, or 0
	Diff         string
	Summary      string
	Findings     []Finding
	Dispositions []Disposition
	Requests     []Disposition // on the owner's requests; one that is not Resolved is open
	At           int
}

// Disposition is a round's word on an earlier finding or on a request.
type Disposition struct {
	ID       string
	Resolved bool // else it stands, or the line cannot be read
	Reason   string
	At       int
}

// ParseReview reads a review report.
func ParseReview(raw []byte) *Review {
	r := &Review{Document: ParseDocument(raw)}
	if words := strings.Fields(strings.ReplaceAll(r.Title, dash, " ")); len(words) > 0 {
		if len(words) > 1 && strings.EqualFold(words[0], "task") {
			words = words[1:]
		}
		r.Task = strings.TrimRight(words[0], ",:")
	}
	inFinding := false
	for i := range r.Passages {
		p := &r.Passages[i]
		switch {
		case r.isVerdictLine(p):
			if r.round().HasVerdict {
				r.Rounds = append(r.Rounds, Round{At: p.Start})
			}
			r.round().Verdict, r.round().HasVerdict = r.readVerdict(p, ReviewVerdicts), true
		case r.opensRound(p):
			r.Rounds = append(r.Rounds, Round{At: p.Start})
		case r.readDisposition(p), r.readRequest(p):
		case r.readFinding(i):
			inFinding = true
		case p.Level == 3 && strings.HasPrefix(r.sectionKey(p), "findings") && mentionsFindingID(p.Name):
			r.slip(p, findingShape(), "Findings", "does not start with its id", nil)
			inFinding = true
		case p.isHeading():
			inFinding = inFinding && p.Level > 3
		case p.Label.Key == "failure scenario" && !inFinding && strings.HasPrefix(r.sectionKey(p), "findings"):
			r.slip(p, findingShape(), "Findings", "is missing above this failure scenario", nil)
		case p.Item == nil && p.Label.Key != "":
			r.readPreamble(p)
		}
	}
	return r
}

// round returns the round being read.
func (r *Review) round() *Round {
	if len(r.Rounds) == 0 {
		r.Rounds = []Round{{}}
	}
	return &r.Rounds[len(r.Rounds)-1]
}

// Verdict returns the verdict in force.
func (r *Review) Verdict() Verdict {
	if len(r.Rounds) == 0 {
		return ""
	}
	return r.Rounds[len(r.Rounds)-1].Verdict
}

// Open returns the findings whose latest disposition, if any, is not "resolved".
func (r *Review) Open() []Finding {
	resolved := map[string]bool{}
	for _, round := range r.Rounds {
		for _, d := range round.Dispositions {
			resolved[d.ID] = d.Resolved
		}
	}
	var open []Finding
	for _, round := range r.Rounds {
		for _, f := range round.Findings {
			if !resolved[f.ID] {
				open = append(open, f)
			}
		}
	}
	return open
}

// opensRound recognises a heading such as "# Round 2", so that a round which
// forgets its verdict does not inherit the one before.
func (r *Review) opensRound(p *Passage) bool {
	if p.Level != 1 && p.Level != 2 || len(r.Rounds) == 0 || !r.round().HasVerdict {
		return false
	}
	before, after, found := strings.Cut(Key(p.Name), "round ")
	n, err := strconv.Atoi(after)
	return found && err == nil && (before == "" || p.Level == 1) && n > max(len(r.Rounds), r.round().Number)
}

func (r *Review) readPreamble(p *Passage) {
	switch p.Label.Key {
	case "round":
		if value := p.Label.Value(r.Document); r.round().Number == 0 {
			r.round().Number, _ = strconv.Atoi(value[:digits(value)])
		}
	case "diff reviewed":
		r.round().Diff = r.value(p)
	case "summary":
		r.round().Summary = r.value(p)
	}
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
	reason := oneLine(r.Markdown.Source[p.Lines[0].End-len(text)+end : p.End()])
	return Disposition{ID: h.id, Resolved: word == "resolved", Reason: strings.TrimLeft(reason, "*_.,:—–- "), At: p.Start}, word
}

// readRequest reads a line such as "- **N1 — resolved** — reason". Any other
// line about a request is no slip: the request then shows as unproven.
func (r *Review) readRequest(p *Passage) bool {
	h, ok := r.lexHead(p, "N")
	if !ok || h.malformed || p.isHeading() {
		return false
	}
	d, word := r.disposition(p, h)
	if word != "resolved" && word != "open" && word != "stands" {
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
		r.mendDisposition(p, form, h)
	} else {
		written, _, _ := strings.Cut(strings.TrimLeft(h.rest, "*_`"), "**")
		r.slip(p, form, h.id, "of "+h.id+" is "+strconv.Quote(Shorten(written))+", but the only words are resolved and stands", nil)
	}
	if len(r.Slips) > first {
		r.Slips[first].Grammar = DispositionGrammar
	}
	return true
}

func (r *Review) mendDisposition(p *Passage, form shape, h head) {
	var faults []string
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
