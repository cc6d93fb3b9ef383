package lint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/sentence"
)

// The functions of this file mend a breach of style by punctuation and layout
// alone, so that no word is lost. Each returns nil where that takes judgment.

// joined returns one edit that makes several, which are in order and apart.
func (s *subject) joined(edits []artifact.Edit) *artifact.Edit {
	if len(edits) == 0 {
		return nil
	}
	var text strings.Builder
	end := edits[0].Start
	for _, e := range edits {
		text.WriteString(s.doc.Markdown.InputText(markdown.Span{Start: end, End: e.Start}) + e.Text)
		end = e.End
	}
	return new(replace(edits[0].Start, end, text.String()))
}

func replace(start, end int, text string) artifact.Edit {
	return artifact.Edit{Span: markdown.Span{Start: start, End: end}, Text: text}
}

// semicolonAt returns the span of the semicolon at an offset, which may be a fullwidth one.
func (s *subject) semicolonAt(offset int) markdown.Span {
	_, size := utf8.DecodeRuneInString(s.doc.Markdown.Source[offset:])
	return markdown.Span{Start: offset, End: offset + size}
}

// fullStops makes a sentence of each clause. A chain that a colon announces, or
// that ends with "and" or "or", is a list, whose items would be no sentences.
func (s *subject) fullStops(text sentence.Sentence) *artifact.Edit {
	md, chain := s.doc.Markdown, len(text.Semicolons) > 1
	if chain && slices.ContainsFunc(text.Words, func(w sentence.Word) bool { return w.After == ':' && w.At < text.Semicolons[0] }) {
		return nil
	}
	var edits []artifact.Edit
	for _, at := range text.Semicolons {
		i, _ := slices.BinarySearchFunc(text.Words, at, func(w sentence.Word, at int) int { return w.At - at })
		// A number and a full stop at the start of a line would open a list.
		if i == len(text.Words) || strings.HasSuffix(strings.TrimRight(md.Source[:at], "0123456789-* \t"), "\n") {
			return nil
		}
		next, stop := text.Words[i], artifact.Edit{Span: s.semicolonAt(at), Text: "."}
		switch {
		case chain && (next.Text == "and" || next.Text == "or"):
			return nil
		case md.Source[at] != ';':
			stop.Text = "。"
		case md.Source[at-1] == '.':
			stop.Text = ""
		}
		if len(edits) > 0 && edits[len(edits)-1].End > at {
			return nil
		}
		edits = append(edits, stop)
		// A name such as getValue or go.mod keeps its case.
		ordinary := !strings.ContainsFunc(next.Text, func(r rune) bool {
			return !unicode.IsLower(r) && !unicode.IsMark(r) && !strings.ContainsRune("'’-", r)
		})
		if first, size := utf8.DecodeRuneInString(next.Text); ordinary && !next.Code && !next.Quoted && strings.HasPrefix(md.Source[next.At:], next.Text) {
			edits = append(edits, replace(next.At, next.At+size, string(unicode.ToTitle(first))))
		}
	}
	return s.joined(edits)
}

// gapBefore returns the white space before a word and the markup that opens it.
// It is empty after a full stop that needs no space.
func (s *subject) gapBefore(w sentence.Word) markdown.Span {
	before := s.doc.Markdown.Source[:w.At]
	end := len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune("。！？", r) }))
	return markdown.Span{Start: len(strings.TrimRightFunc(before[:end], unicode.IsSpace)), End: end}
}

// cut returns the pieces of a span between gaps, which are in order. It returns
// nil if a piece would be empty, or a gap lies within markup such as a link.
func (s *subject) cut(whole markdown.Span, gaps []markdown.Span) []string {
	var pieces []string
	from := whole.Start
	for _, gap := range append(gaps, markdown.Span{Start: whole.End, End: whole.End}) {
		if gap.Start <= from {
			return nil
		}
		pieces = append(pieces, strings.TrimSpace(s.doc.Markdown.InputText(markdown.Span{Start: from, End: gap.Start})))
		from = gap.End
	}
	if slices.Contains(pieces, "") || shown(pieces...) != shown(s.doc.Markdown.Text(whole)) {
		return nil
	}
	return pieces
}

// shown returns what a reader sees of some texts, without the spaces and marks at which they may be cut.
func shown(texts ...string) string {
	var b strings.Builder
	for _, text := range texts {
		md := markdown.Parse(strings.Join(strings.Fields(text), " "))
		b.WriteString(md.Plain([]markdown.Span{{End: len(md.Source)}}))
	}
	return strings.Join(strings.FieldsFunc(b.String(), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;；", r) }), "")
}

// paragraphBreaks splits a paragraph between sentences, into parts of about one size.
func (s *subject) paragraphBreaks(p paragraph) *artifact.Edit {
	if p.Label.Key != "" && s.plan == nil {
		return nil // the label's value would lose its end
	}
	n := len(p.Paragraph)
	parts := (n + maxSentences - 1) / maxSentences
	size := (n + parts - 1) / parts
	var gaps []markdown.Span
	for i, from := 0, 0; i < n; i++ {
		if p.Paragraph[i:i+1].Words() > maxWords {
			return nil
		}
		if i-from == size || p.Paragraph[from:i+1].Words() > maxWords {
			gaps, from = append(gaps, s.gapBefore(p.Paragraph[i].Words[0])), i
		}
	}
	pieces := s.cut(markdown.Span{Start: p.Lines[0].Start, End: p.End()}, gaps)
	if pieces == nil || slices.ContainsFunc(pieces[1:], func(piece string) bool { return !isPlainParagraph(piece) }) {
		return nil
	}
	indent := ""
	if p.Item != nil {
		start := p.Item.Children[0].Start
		indent = strings.Map(func(r rune) rune {
			if r == '\t' {
				return r
			}
			return ' '
		}, s.doc.Markdown.Source[s.doc.Markdown.Line(start).Start:start])
	}
	edits := make([]artifact.Edit, len(gaps))
	for i, gap := range gaps {
		edits[i] = artifact.Edit{Span: gap, Text: "\n\n" + indent}
	}
	return s.joined(edits)
}

// isPlainParagraph reports whether a text, set apart, would be prose and no list, heading, label or criterion.
func isPlainParagraph(text string) bool {
	spec := artifact.ParseSpec([]byte(text))
	if len(spec.Passages) != 1 || len(spec.Criteria) > 0 {
		return false
	}
	p := spec.Passages[0]
	return p.Block.Kind == markdown.Paragraph && p.Level == 0 && p.Item == nil && p.Label.Key == "" && text[0] != '|'
}

// bareNames takes an opening sentence's names out of their backticks, if that
// is all that it needs. Only a capital tells a name from a word without them.
func (s *subject) bareNames(opening sentence.Sentence) *artifact.Edit {
	var edits []artifact.Edit
	for _, w := range opening.Words {
		if technical(w) == "" {
			continue
		}
		start, end := w.At-1, w.At+len(w.Text)+1
		source := s.doc.Markdown.Source
		isName := w.Text != strings.ToLower(w.Text) && !strings.ContainsFunc(w.Text, func(r rune) bool { return !unicode.IsLetter(r) })
		if !isName || start < 1 || !strings.HasPrefix(source[start:], "`"+w.Text+"`") || source[start-1] == '`' || strings.HasPrefix(source[end:], "`") {
			return nil
		}
		edits = append(edits, replace(start, end, w.Text))
	}
	return s.joined(edits)
}

// maxRows bounds the rows that one cell becomes, since each repeats the other cells.
const maxRows = 8

// rowEach repeats a cell's row for each piece of the cell between gaps.
func (s *subject) rowEach(cell *markdown.Block, gaps []markdown.Span) *artifact.Edit {
	if len(gaps) >= maxRows {
		return nil
	}
	md, content := s.doc.Markdown, markdown.Span{Start: cell.Lines[0].Start, End: cell.End}
	slices.SortFunc(gaps, func(a, b markdown.Span) int { return a.Start - b.Start })
	rows, line := s.cut(content, gaps), md.Line(content.Start)
	if rows == nil {
		return nil
	}
	for i, piece := range rows {
		rows[i] = md.InputText(markdown.Span{Start: line.Start, End: content.Start}) + piece + md.InputText(markdown.Span{Start: content.End, End: line.End})
	}
	return &artifact.Edit{Span: line, Text: strings.Join(rows, "\n")}
}

// rowEachClause gives each sentence and clause of a cell its own row.
func (s *subject) rowEachClause(cell *markdown.Block, text sentence.Paragraph) *artifact.Edit {
	var gaps []markdown.Span
	for i, sentence := range text {
		if i > 0 {
			gaps = append(gaps, s.gapBefore(sentence.Words[0]))
		}
		for _, at := range sentence.Semicolons {
			gaps = append(gaps, s.semicolonAt(at))
		}
	}
	return s.rowEach(cell, gaps)
}

// rowEachCite gives each cite of a cell its own row, with the words up to the comma before it.
func (s *subject) rowEachCite(cell *markdown.Block, cites []sentence.Word) *artifact.Edit {
	var gaps []markdown.Span
	for i, cite := range cites[1:] {
		from := cites[i].At + len(cites[i].Text)
		if cite.Aside || cite.At < from {
			return nil // it is in parentheses, or shares a code span
		}
		gap, between := s.gapBefore(cite), s.doc.Markdown.Source[from:cite.At]
		if comma := strings.LastIndexAny(between, ",;"); comma >= 0 && !strings.Contains(between[comma:], ")") {
			gap = markdown.Span{Start: from + comma, End: from + comma + 1}
		} else if and := strings.LastIndex(between, " and "); and >= 0 {
			gap = markdown.Span{Start: from + and, End: from + and + 1}
		}
		gaps = append(gaps, gap)
	}
	return s.rowEach(cell, gaps)
}
