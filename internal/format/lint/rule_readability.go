package lint

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/sentence"
)

// The limits of a paragraph.
const (
	maxSentences = 4
	maxWords     = 120
)

func readabilityRules() []Rule {
	return []Rule{{
		Class:  "readability-length",
		Demand: "A human-facing section keeps within its cap in words.",
		Why:    "The approver reads this section whole, so it has to be short.",
		Detail: "The built-in caps are 250 words for a spec's Context and 350 for a plan's Approach. " +
			"A code span or an address is one word. Markup, comments, code blocks, link targets and lone symbols are none. " +
			"In Chinese, Japanese and Thai, three characters count as a word.",
		apply: sectionLengths,
	}, {
		Class:  "readability-opening",
		Demand: "A human-facing section opens with a sentence in plain words.",
		Why:    "The first sentence gives the takeaway in plain words, with no code span, path or cite.",
		Detail: "A cite is an id, a file or an issue number in parentheses. " +
			"The rule holds for each decision's Rejected and Consequences too. A review's Coverage has exactly one sentence before its table. " +
			"If the only code spans are names with a capital, such as `Ordinal`, --fix takes their backticks away.",
		Wrong: "`Slugify` in slug/slug.go drops letters (R2).", Right: "Titles with accents lose letters in their links.",
		apply: openings,
	}, {
		Class:  "readability-paragraph",
		Demand: "A paragraph has at most 4 sentences and 120 words.",
		Why:    "One idea fits in 4 sentences and 120 words, so split the paragraph.",
		Detail: "Each list item and each labelled line is a paragraph. " +
			"A full stop in an abbreviation, a version, a file name, an address, a code span, a quotation or parentheses ends no sentence. " +
			"--fix splits the paragraph between sentences.",
		apply: paragraphLengths,
	}, {
		Class:  "readability-semicolon",
		Demand: "No semicolon joins clauses.",
		Why:    "A sentence makes one claim, so write two sentences or a list.",
		Detail: "Semicolons in code, entities, addresses, quotations and parentheses are left alone, as is one that ends a list item. " +
			"--fix makes a sentence of each clause, unless they are the items of a list.",
		Wrong: "Links break; nobody notices.", Right: "Links break. Nobody notices.",
		apply: semicolons,
	}, {
		Class:  "readability-cite",
		Demand: "A sentence has at most one file and line in parentheses.",
		Why:    "A sentence with several cites cannot be read aloud, so give each its own.",
		Wrong:  "The parser (parse.go:12) calls the lexer (lex.go:40).",
		Right:  "The parser starts it (parse.go:12). The lexer does the rest (lex.go:40).",
		apply:  cites,
	}}
}

func sectionLengths(s *subject) {
	for _, r := range s.humanFacing() {
		if r.cap == 0 {
			continue
		}
		words := 0
		for _, p := range r.paragraphs {
			words += p.Words() + len(strings.Fields(p.Label.Key))
		}
		for _, b := range s.blocks(r.section) {
			if b.Kind != markdown.Heading && b.Kind != markdown.Table && b.Kind != markdown.Quote {
				continue
			}
			for leaf := range markdown.Walk([]*markdown.Block{b}) {
				if leaf.Kind == markdown.Heading || leaf.Kind == markdown.Cell || leaf.Kind == markdown.Paragraph {
					words += sentence.Read(s.doc.Markdown, leaf.Lines).Words()
				}
			}
		}
		if words > r.cap {
			s.report(r.section.Heading.Start, r.name, "%s has %d words, above its cap of %d", r.name, words, r.cap)
		}
	}
}

func openings(s *subject) {
	for _, r := range s.humanFacing() {
		// A release plan's labelled lines are data, and not where its prose starts.
		first := slices.IndexFunc(r.paragraphs, func(p paragraph) bool { return s.release == nil || !p.Label.Bold })
		if r.coverage && !s.coverageOpens(r) || first < 0 {
			continue
		}
		opening := r.paragraphs[first].Paragraph[0]
		for _, w := range opening.Words {
			if what := technical(w); what != "" {
				s.report(w.At, r.name, "the opening sentence of %s has %s, %s", r.name, what, artifact.Shorten(strings.Join(strings.Fields(w.Text), " "))).
					edit = s.bareNames(opening)
				break
			}
		}
	}
}

// technical says why a word is not plain, or returns "".
func technical(w sentence.Word) string {
	switch {
	case w.Code:
		return "a code span"
	case w.IsPath():
		return "a path"
	case w.Aside && (w.IsCite() || isID(w.Text) || len(w.Text) > 1 && w.Text[0] == '#' && w.Text[1]-'0' <= 9):
		return "a cite in parentheses"
	}
	return ""
}

// isID reports whether a word starts with an id, as "R2's" and "AC1.1/AC1.2" do.
func isID(word string) bool {
	for at := range artifact.Citations(word) {
		return at == 0
	}
	return false
}

func paragraphLengths(s *subject) {
	for _, r := range s.humanFacing() {
		if r.coverage {
			continue
		}
		for _, p := range r.paragraphs {
			if n := len(p.Paragraph); n > maxSentences {
				s.report(p.Start, r.name, "a paragraph of %s has %d sentences, above the limit of %d", r.name, n, maxSentences).edit = s.paragraphBreaks(p)
			} else if n := p.Words(); n > maxWords {
				s.report(p.Start, r.name, "a paragraph of %s has %d words, above the limit of %d", r.name, n, maxWords).edit = s.paragraphBreaks(p)
			}
		}
	}
}

func semicolons(s *subject) {
	s.eachSentence(func(r *reading, sentence sentence.Sentence) {
		if len(sentence.Semicolons) > 0 {
			s.report(sentence.Semicolons[0], r.name, "a semicolon joins parts of a sentence in %s", r.name).edit = s.fullStops(sentence)
		}
	})
}

func cites(s *subject) {
	s.eachSentence(func(r *reading, sentence sentence.Sentence) {
		var first string
		for i := range sentence.Words {
			w := &sentence.Words[i]
			if !w.Aside || w.Quoted || !w.IsCite() {
				continue
			}
			if first != "" {
				s.report(w.At, r.name, "a sentence in %s cites both %s and %s", r.name, artifact.Shorten(first), artifact.Shorten(w.Text))
				return
			}
			first = w.Text
		}
	})
}
