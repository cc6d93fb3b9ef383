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

	headed      bool // a heading such as "# Round 2" opens it
	verdictLine *Passage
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
			r.round().verdictLine = p
		case r.opensRound(p):
			r.Rounds = append(r.Rounds, Round{At: p.Start, headed: true})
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
	for i := len(r.Rounds) - 1; i > 0 && r.continuesRound(i); i-- {
		r.requireAgreement(r.Rounds[i-1].verdictLine, r.Rounds[i].verdictLine)
	}
	return r
}

// continuesRound reports whether Rounds[i] is no more than a second verdict
// line: it claims no new number, and stands in the same preamble or adds nothing.
func (r *Review) continuesRound(i int) bool {
	before, round := r.Rounds[i-1], r.Rounds[i]
	if round.headed || round.Number > max(before.Number, i) {
		return false
	}
	isEmpty := func(round Round) bool { return len(round.Findings)+len(round.Dispositions)+len(round.Requests) == 0 }
	return isEmpty(before) && before.verdictLine.Section == round.verdictLine.Section || isEmpty(round) && (round.Diff == "" || round.Diff == before.Diff)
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
