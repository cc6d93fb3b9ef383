package lint

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/yamldoc"
)

func placeholderRules() []Rule {
	return []Rule{{
		Class:  "placeholder",
		Demand: "Nothing of the template is left to fill in.",
		Why:    "A placeholder looks like an answer to a program and is none.",
		Detail: "A placeholder is a phrase in angle brackets that comes from the template or stands for a whole value, " +
			"or a value that is only TODO or TBD. Code, comments, quotations and HTML tags hold none.",
		Wrong: "### R1 — <short name>", Right: "### R1 — Accents are dropped",
		apply: placeholders,
	}}
}

func placeholders(s *subject) {
	if s.item != nil {
		itemPlaceholders(s)
	}
	if s.doc != nil {
		s.blockPlaceholders(s.doc.Markdown.Blocks)
	}
}

func (s *subject) blockPlaceholders(blocks []*markdown.Block) {
	md := s.doc.Markdown
	for _, b := range blocks {
		if b.Kind == markdown.Quote || b.Kind == markdown.CodeBlock {
			continue
		}
		s.blockPlaceholders(b.Children)
		if len(b.Lines) == 0 {
			continue
		}
		span := markdown.Span{Start: b.Lines[0].Start, End: b.End}
		text := md.Text(span)
		if word := unwritten(text); word != "" {
			at := span.Start + strings.LastIndex(text, word)
			s.report(at, s.anchorAt(at), "%s stands where the content belongs", word)
		}
		if strings.IndexByte(text, '<') < 0 || b.Kind == markdown.HTMLBlock && strings.HasPrefix(strings.TrimSpace(text), "<!--") {
			continue
		}
		hidden := s.codeAndComments(b.Lines)
		for start, phrase := range bracketed(text) {
			if at := span.Start + start; s.isPlaceholder(phrase, text[:start], text[start+len(phrase):]) && !hidden(at) {
				s.report(at, s.anchorAt(at), "placeholder %s is not filled in", artifact.Shorten(strings.Join(strings.Fields(phrase), " ")))
			}
		}
	}
}

// unwritten returns TODO or TBD if text, after any label or id, is nothing else.
func unwritten(text string) string {
	text = strings.TrimRight(text, ".*_ \n")
	for _, word := range [...]string{"TODO", "TBD"} {
		if before, ok := strings.CutSuffix(text, word); ok && opensValue(before) {
			return word
		}
	}
	return ""
}

func opensValue(before string) bool {
	before = strings.TrimRight(before, "*_ ")
	return before == "" || strings.HasSuffix(before, ":") || strings.HasSuffix(before, "—")
}

const maxPlaceholder = 400

// bracketed yields each phrase in angle brackets that starts with a letter, and its offset.
func bracketed(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; ; {
			n := strings.IndexByte(text[at:], '<')
			if n < 0 {
				return
			}
			at += n + 1
			n = strings.IndexAny(text[at:min(len(text), at+maxPlaceholder)], "<>")
			if n > 0 && text[at+n] == '>' && text[at] >= 'A' && !yield(at-1, text[at-1:at+n+1]) {
				return
			}
		}
	}
}

// isPlaceholder tells a placeholder from prose about a "<title>" tag or a "<path>" argument.
func (s *subject) isPlaceholder(phrase, before, after string) bool {
	whole := opensValue(before) && (after == "" || after[0] == '\n' ||
		strings.HasPrefix(after, " of ") || strings.HasPrefix(after, " —") || strings.HasPrefix(after, " →"))
	words := strings.ContainsAny(phrase, " \n")
	if strings.Contains(s.contract.Text, phrase) {
		return whole || words
	}
	return whole && words && !strings.Contains(phrase, "=") && !strings.HasSuffix(phrase, "/>") && !strings.HasPrefix(phrase, "<details ")
}

func itemPlaceholders(s *subject) {
	for key, value := range yamldoc.Pairs(s.item.Root) {
		for _, entry := range artifact.Entries(value) {
			text := strings.TrimSpace(entry.Value)
			whole := strings.HasPrefix(text, "<") && strings.IndexByte(text, '>') == len(text)-1
			if key.Value != "notes" && entry.Kind == yaml.ScalarNode && (whole || text == "TODO" || text == "TBD") {
				s.reportNode(entry, key.Value, "placeholder %s is not filled in", artifact.Shorten(text))
			}
		}
	}
}
