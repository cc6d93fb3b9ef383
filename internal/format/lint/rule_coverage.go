package lint

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/sentence"
)

const coverageHeader = "| Requirement | Where | Mechanism checked | Status |"

func coverageRules() []Rule {
	return []Rule{{
		Class:  "readability-coverage-table",
		Demand: "A review's Coverage is one sentence and then a table.",
		Why:    "The approver scans Coverage by row, with one place and one clause in each.",
		Detail: "The columns are Requirement, Where, Mechanism checked and Status, or those of the repository's own template. " +
			"A Where cell cites one file and line. A Mechanism cell has one sentence and no semicolon. " +
			"--fix gives each cite and each clause its own row.",
		Wrong: "| R1 | `a.go:1`, `b.go:2` | trims; lowers; joins | ✓ |", Right: "| R1 | `a.go:1` | spaces become hyphens | ✓ |",
		apply: coverageTables,
	}}
}

func firstTable(section *artifact.Section) *markdown.Block {
	if section != nil {
		for _, p := range section.Passages {
			if p.Block.Kind == markdown.Table {
				return p.Block
			}
		}
	}
	return nil
}

// coverageOpens reports the breaches of what precedes the table, and whether a sentence does.
func (s *subject) coverageOpens(r reading) bool {
	table := firstTable(r.section)
	if table == nil {
		return true // coverageTables has the more useful thing to say
	}
	var lead []sentence.Sentence
	for _, p := range r.paragraphs {
		if p.Start < table.Start {
			lead = append(lead, p.Paragraph...)
		}
	}
	const want = "one sentence in plain words on how much was checked, then the table"
	if len(lead) == 0 {
		s.report(table.Start, r.name, "%s has no opening sentence", r.name).want = want
	} else if len(lead) > 1 {
		s.report(lead[1].Words[0].At, r.name, "%s has %d sentences before its table", r.name, len(lead)).want = want
	}
	return len(lead) > 0
}

func coverageTables(s *subject) {
	for _, r := range s.humanFacing() {
		if !r.coverage || !s.hasContent(r.section) {
			continue
		}
		table := firstTable(r.section)
		if table == nil {
			s.report(r.section.Heading.Start, r.name, "%s has no table", r.name).want = coverageHeader
			continue
		}
		columns := columnKeys(s.doc, table)
		if !s.hasCoverageColumns(columns) {
			s.report(table.Start, r.name, "the %s table lacks columns of the contract", r.name).want = coverageHeader
		} else if len(table.Children) == 1 {
			s.report(table.Start, r.name, "the %s table has no rows", r.name)
		}
		where, mechanism := slices.Index(columns, "where"), slices.Index(columns, "mechanism checked")
		for _, row := range table.Children[1:] {
			if where >= 0 {
				s.whereCell(r.name, row, row.Children[where])
			}
			if mechanism >= 0 {
				s.mechanismCell(r.name, row.Children[mechanism])
			}
		}
	}
}

func columnKeys(doc *artifact.Document, table *markdown.Block) []string {
	var keys []string
	for _, cell := range table.Children[0].Children {
		keys = append(keys, artifact.Key(doc.Markdown.Plain(cell.Lines)))
	}
	return keys
}

func (s *subject) hasCoverageColumns(columns []string) bool {
	hasAll := func(wanted ...string) bool {
		return !slices.ContainsFunc(wanted, func(key string) bool { return !slices.Contains(columns, key) })
	}
	if hasAll("requirement", "where", "mechanism checked", "status") {
		return true
	}
	own := artifact.ParseDocument([]byte(s.contract.Text))
	table := firstTable(own.Section("Coverage"))
	return table != nil && hasAll(columnKeys(own, table)...)
}

func (s *subject) whereCell(anchor string, row, cell *markdown.Block) {
	if s.doc.Markdown.Plain(cell.Lines) == "" {
		s.report(row.Start, anchor, "a Where cell is empty").want = "the file and line that were checked"
	}
	if strings.Count(s.doc.Markdown.Text(cell.Span), ":") < 2 {
		return
	}
	var cites []sentence.Word
	for _, s := range sentence.Read(s.doc.Markdown, cell.Lines) {
		for _, w := range s.Words {
			for part := range strings.FieldsSeq(w.Text) {
				if (sentence.Word{Text: part}).IsCite() {
					cites = append(cites, w)
				}
			}
		}
	}
	if len(cites) > 1 {
		s.report(cell.Lines[0].Start, anchor, "a Where cell has %d cites, where each needs its own row", len(cites)).edit = s.rowEachCite(cell, cites)
	}
}

func (s *subject) mechanismCell(anchor string, cell *markdown.Block) {
	if text := s.doc.Markdown.Text(cell.Span); !strings.ContainsAny(text, ";.!?；。") {
		return
	}
	switch text := sentence.Read(s.doc.Markdown, cell.Lines); {
	case len(text) > 1:
		s.report(text[1].Words[0].At, anchor, "a Mechanism cell has %d sentences instead of one clause", len(text)).edit = s.rowEachClause(cell, text)
	case len(text) == 1 && len(text[0].Semicolons) > 0:
		s.report(text[0].Semicolons[0], anchor, "a Mechanism cell chains clauses with a semicolon").edit = s.rowEachClause(cell, text)
	}
}
