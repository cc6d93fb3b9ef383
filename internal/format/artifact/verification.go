package artifact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// Verification is a verification-report.md.
type Verification struct {
	*Document
	Verdict    Verdict // of the last verdict line
	HasVerdict bool    // it has a verdict line, readable or not
	VerdictAt  int
	Summary    string
	Rows       []Row // one for each criterion: a re-verification's replaces the first
	Evidence   []Evidence
}

// Row is a criterion's line in the table of results.
type Row struct {
	Criterion string
	Result    Result
	Evidence  string
	At        int
}

// Result is a row's verdict. Zero means that it gives none that can be read.
type Result string

// The results.
const (
	Verified     Result = "verified"
	Failed       Result = "failed"
	Unverifiable Result = "unverifiable"
)

// Evidence is a heading "E<k> — AC<n>.<m>" and its text.
type Evidence struct {
	ID       string
	Criteria []string
	Body     string // source text
	Round    int    // how many verdict lines precede it
	At       int
}

// ParseVerification reads a verification report.
func ParseVerification(raw []byte) *Verification {
	v := &Verification{Document: ParseDocument(raw)}
	var verdicts []*Passage
	var rows []writtenRow
	for i := range v.Passages {
		p := &v.Passages[i]
		h, isEvidence := v.lexHead(p, "E")
		switch {
		case v.isVerdictLine(p):
			verdicts = append(verdicts, p)
		case isEvidence && p.Level > 0 && (h.separator != "" || len(criteriaIn(h.rest)) > 0):
			v.addEvidence(i, h, len(verdicts))
		case p.Block.Kind == markdown.Table:
			rows = append(rows, v.tableRows(p)...)
		case p.Label.Key == "summary":
			v.Summary = v.value(p)
		case p.IsProse() && v.Markdown.Source[p.Start] == '|':
			rows = append(rows, v.looseRow(p.Lines[0])...)
		}
	}
	repeated := v.keepLastRows(rows)
	if len(verdicts) == 0 {
		return v
	}
	last := verdicts[len(verdicts)-1]
	v.Verdict, v.HasVerdict, v.VerdictAt = v.readVerdict(last, VerificationVerdicts), true, last.Start
	// A new verification brings rows of its own, below its verdict or in place of earlier ones.
	verifiedAgain := repeated || len(rows) > 0 && rows[len(rows)-1].at > last.Start
	preamble := v.preambleStart(last)
	for _, earlier := range verdicts[:len(verdicts)-1] {
		if !verifiedAgain || earlier.Start > preamble {
			v.requireAgreement(earlier, last)
		}
	}
	return v
}

// preambleStart returns the offset of the last heading or row before a verdict line, or -1.
func (v *Verification) preambleStart(verdict *Passage) int {
	for _, p := range slices.Backward(v.Passages) {
		if p.Start < verdict.Start && (p.isHeading() || p.Block.Kind == markdown.Table || v.Markdown.Source[p.Start] == '|') {
			return p.Start
		}
	}
	return -1
}

// Row returns the row in force for a criterion, or nil.
func (v *Verification) Row(criterion string) *Row {
	if i := slices.IndexFunc(v.Rows, func(r Row) bool { return r.Criterion == criterion }); i >= 0 {
		return &v.Rows[i]
	}
	return nil
}

// isStanding names the criteria that have no number.
func isStanding(id string) bool { return id == "regression" || id == "defect" || id == "intent" }

func criteriaIn(text string) []string {
	var ids []string
	for _, id := range Citations(text) {
		if strings.HasPrefix(id, "AC") {
			ids = append(ids, id)
		}
	}
	for word := range strings.FieldsSeq(text) {
		if h, ok := lexCriterion(word); ok && !h.malformed && h.id == h.written && h.id[0] != 'A' {
			ids = append(ids, h.id)
		}
	}
	if word, _, _ := strings.Cut(strings.Trim(text, "`"), " "); len(ids) == 0 && isStanding(word) {
		return []string{word}
	}
	return ids
}

func (v *Verification) addEvidence(i int, h head, round int) {
	p := &v.Passages[i]
	form := shape{"evidence heading", "E", " — ", "### E<k> — AC<n>.<m>"}
	criteria := criteriaIn(h.rest)
	if len(criteria) == 0 && h.rest != "" && strings.HasPrefix(v.sectionKey(p), "results") {
		v.slip(p, form, h.id, "names no criterion", nil)
	} else if _, ok := v.defineHeading(p, form, h); !ok {
		return
	}
	_, end := v.below(i, func(next *Passage) bool {
		_, isEvidence := v.lexHead(next, "E")
		return next.isHeading() || next.Level > 0 && isEvidence
	})
	v.Evidence = append(v.Evidence, Evidence{ID: h.id, Criteria: criteria, Body: v.between(p, end), Round: round, At: p.Start})
}

// writtenRow holds the cells of a row that may concern a criterion.
type writtenRow struct {
	at                          int
	criterion, result, evidence []markdown.Span
	needsID                     bool // it is in the table of results, and not in some other that has verdicts
}

// tableRows reads a table of results: one with a Verdict column, or one under Results that cannot be told from it.
func (v *Verification) tableRows(p *Passage) []writtenRow {
	header := p.Block.Children[0].Children
	column := func(names ...string) int {
		return slices.IndexFunc(header, func(cell *markdown.Block) bool {
			return slices.Contains(names, Key(v.Markdown.Plain(cell.Lines)))
		})
	}
	result, evidence := column("verdict"), column("evidence")
	if result < 0 {
		if len(header) < 2 || !v.isResultColumn(p.Block, 1) {
			return nil
		}
		result = 1
	}
	if evidence < 0 {
		evidence = result + 1
	}
	needsID := column("criterion") == 0 || slices.ContainsFunc(p.Block.Children[1:], func(row *markdown.Block) bool {
		_, ok := lexCriterion(v.Markdown.Plain(row.Children[0].Lines))
		return ok && strings.HasPrefix(v.sectionKey(p), "results")
	})
	rows := make([]writtenRow, 0, len(p.Block.Children))
	for _, row := range p.Block.Children[1:] {
		written := writtenRow{at: row.Start, criterion: row.Children[0].Lines, result: row.Children[result].Lines, needsID: needsID}
		if evidence < len(row.Children) {
			written.evidence = row.Children[evidence].Lines
		}
		rows = append(rows, written)
	}
	return rows
}

func (v *Verification) isResultColumn(table *markdown.Block, column int) bool {
	return slices.ContainsFunc(table.Children[1:], func(row *markdown.Block) bool {
		return resultOf(v.Markdown.Plain(row.Children[column].Lines)) != ""
	})
}

// looseRow reads a row that was appended without a header, so that Markdown sees no table.
func (v *Verification) looseRow(line markdown.Span) []writtenRow {
	var cells [][]markdown.Span
	at := line.Start + 1
	for _, cell := range strings.SplitN(v.Markdown.Source[at:line.End]+"||", "|", 4)[:3] {
		start := min(at+len(cell)-len(strings.TrimLeft(cell, " ")), line.End)
		cells = append(cells, []markdown.Span{{Start: start, End: start + len(strings.Trim(cell, " "))}})
		at += len(cell) + 1
	}
	return []writtenRow{{line.Start, cells[0], cells[1], cells[2], resultOf(v.Markdown.Plain(cells[1])) != ""}}
}

func resultOf(cell string) Result {
	if cell == string(Verified) {
		return Verified
	}
	word, _, _ := strings.Cut(Key(cell), " ")
	switch result := Result(word); result {
	case Verified, Failed, Unverifiable:
		if _, rest, _ := strings.Cut(strings.ToLower(cell), word); !hedges(rest) {
			return result
		}
	}
	return ""
}

// keepLastRows keeps the last row of each criterion. Only that one's result is
// judged. It reports whether any criterion has more than one.
func (v *Verification) keepLastRows(rows []writtenRow) (repeated bool) {
	index := make(map[string]int, len(rows))
	results := make([]string, 0, len(rows))
	v.Rows = make([]Row, 0, len(rows))
	for _, written := range rows {
		result := v.Markdown.Plain(written.result)
		for _, id := range v.rowCriteria(written) {
			i, seen := index[id]
			repeated = repeated || seen
			if !seen {
				i, index[id] = len(v.Rows), len(v.Rows)
				v.Rows, results = append(v.Rows, Row{}), append(results, "")
			}
			v.Rows[i], results[i] = Row{id, resultOf(result), v.Markdown.Plain(written.evidence), written.at}, result
		}
	}
	for i, row := range v.Rows {
		if row.Result == "" {
			v.Slips = append(v.Slips, Slip{
				Grammar: VerdictGrammar, At: row.At, Anchor: row.Criterion, Want: "| " + row.Criterion + " | verified | see E<k> |",
				What: "the verdict of " + row.Criterion + " is " + strconv.Quote(Shorten(results[i])) + ", not one of verified, failed, unverifiable",
			})
		}
	}
	return repeated
}

func (v *Verification) rowCriteria(row writtenRow) []string {
	cell := v.Markdown.Joined(row.criterion)
	h, ok := lexCriterion(cell)
	if !ok {
		if word := strings.ToLower(strings.Trim(cell, "*`")); isStanding(word) {
			return []string{word}
		}
		if row.needsID && cell+v.Markdown.Joined(row.result) != "" {
			v.Slips = append(v.Slips, Slip{
				Grammar: IDGrammar, At: row.at, Anchor: "Results", Want: "| AC<n>.<m> | verified | see E<k> |",
				What: "the Criterion cell " + strconv.Quote(Shorten(cell)) + " does not start with a criterion's id",
			})
		}
		return nil
	}
	if cell == h.id && !h.malformed {
		return []string{h.id}
	}
	slip := Slip{Grammar: IDGrammar, At: row.criterion[0].Start, Anchor: h.id, Want: "AC<n>.<m>, one to a row"}
	slip.What = "the Criterion cell " + strconv.Quote(Shorten(cell)) + " is not a bare id"
	ids := criteriaIn(cell)
	if !h.malformed && h.qualifier+h.rest == "" {
		ids, slip.Edit = []string{h.id}, &Edit{row.criterion[0], h.id}
	}
	v.Slips = append(v.Slips, slip)
	return ids
}
