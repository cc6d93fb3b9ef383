package lint

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/sentence"
)

func judgmentRules() []Rule {
	return []Rule{{
		Class: "readability-list", Advisory: true,
		Demand: "Three or more parallel items are a bulleted list.",
		Why:    "Parallel items are easier to weigh as a list under a lead-in sentence.",
		Detail: "It looks for a chain of semicolons, items numbered within a sentence, and an English series such as \"a, b, and c\". " +
			"It is advisory because only a reader can tell whether items are parallel.",
		Wrong: "It does three things: trims, lowers, and joins.", Right: "It does three things:\n\n- trims\n- lowers\n- joins",
		apply: inlineLists,
	}, {
		Class: "readability-naming", Advisory: true,
		Demand: "An id or file is named before it is cited, and a full path is given once.",
		Why:    "The approver does not know ids and files by heart, so say what each is, and shorten its path after that.",
		Detail: "It looks for an id or file whose first use starts a sentence or follows an English preposition, with no explanation after it. " +
			"It is advisory because only a reader can tell a noun phrase.",
		Wrong: "This is required by R2.", Right: "This is required by the rule on accents (R2).",
		apply: naming,
	}}
}

func inlineLists(s *subject) {
	s.eachSentence(func(r *reading, sentence sentence.Sentence) {
		if len(sentence.Semicolons) > 1 || isNumbered(sentence.Words) || isSeries(sentence.Words) {
			s.report(sentence.Words[0].At, r.name, "a sentence in %s seems to list three or more items", r.name)
		}
	})
}

// isNumbered recognises "(a) … (b) … (c)" and "1) … 2) … 3)".
func isNumbered(words []sentence.Word) bool {
	n := 0
	for i := range words {
		if w := &words[i]; w.After == ')' && len(w.Text) == 1 && (w.Text[0] == "abc"[n] || w.Text[0] == "123"[n]) {
			if n++; n == 3 {
				return true
			}
		}
	}
	return false
}

// maxItem is the most words that an item of a series has. A longer stretch between commas is a clause.
const maxItem = 6

// isSeries recognises "a, b, and c", and "a, b and c" after a colon or a further item.
func isSeries(words []sentence.Word) bool {
	items, length, announced := 0, 0, false // items ended by a comma so far; words since
	for i := range words {
		w := &words[i]
		if w.Aside || w.Quoted {
			if w.After != ',' || i+1 == len(words) || words[i+1].Aside || words[i+1].Quoted {
				continue
			}
		}
		if w.Text == "and" || w.Text == "or" {
			if items >= 2 || items == 1 && length > 0 && announced {
				return true
			}
		} else if length == 0 && startsClause(w.Text) {
			items = 0
		}
		if length++; length > maxItem {
			items = 0
		}
		switch w.After {
		case ',':
			if i > 0 { // not "However,"
				items++
			}
			length = 0
		case ':':
			items, length, announced = 0, 0, true
		}
	}
	return false
}

func startsClause(word string) bool {
	switch word {
	case "which", "who", "where", "when", "while", "so", "but", "because", "since", "if", "as", "then", "not", "it", "we", "they", "this":
		return true
	}
	return false
}

func naming(s *subject) {
	seen := map[string]bool{}
	for _, r := range s.humanFacing() {
		for i, p := range r.paragraphs {
			if r.coverage && i > 0 {
				break
			}
			for _, sentence := range p.Paragraph {
				s.nameBeforeCite(r.name, sentence.Words, seen)
			}
		}
	}
}

func (s *subject) nameBeforeCite(anchor string, words []sentence.Word, seen map[string]bool) {
	for i := range words {
		w := &words[i]
		isPath := w.IsPath()
		if w.Quoted || !isPath && !isID(w.Text) {
			continue
		}
		name, _, _ := strings.Cut(w.Text, ":")
		name = strings.TrimSuffix(name, "'s")
		short := name[strings.LastIndexByte(name, '/')+1:]
		explained := w.Aside || w.After == ':' || w.After == '—' ||
			i+1 < len(words) && (words[i+1].Before == '(' || w.After == ',' && slices.Contains([]string{"the", "a", "an", "which"}, words[i+1].Text))
		switch {
		case seen[name] && short != name && strings.Contains(short, "."):
			s.report(w.At, anchor, "the full path %s is given again, where %s would do", artifact.Shorten(name), artifact.Shorten(short))
		case !seen[name] && !explained && (i == 0 || isPreposition(words[i-1].Text)):
			s.report(w.At, anchor, "%s is cited before the text says what it is", artifact.Shorten(name))
		}
		seen[name], seen[short] = true, true
	}
}

func isPreposition(word string) bool {
	switch strings.ToLower(word) {
	case "in", "by", "of", "per", "see", "to", "for", "with", "from", "under", "on", "against":
		return true
	}
	return false
}
