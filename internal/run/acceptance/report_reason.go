package acceptance

import (
	"iter"
	"slices"
	"strings"
)

// Reason is an author's word for changing a test or a check, in the form
// "NAME — why". The name is that of a test, of its file or of the check.
type Reason string

// ParseReasons returns the reasons in a builder's notes or a commit's message.
// Each is a line that opens with a class, as in "test-changed: TestAdd — why",
// and goes on over any lines indented further. A reason covers its subject in
// every class but test-failed, which takes none.
func ParseReasons(text string) []Reason {
	var reasons []Reason
	open := -1 // the indentation of the reason that may go on
	for line := range strings.Lines(text) {
		indent, line := len(line)-len(strings.TrimLeft(line, " \t")), strings.TrimSpace(line)
		label, rest, _ := strings.Cut(line, ":")
		switch class := Class(strings.ToLower(strings.Trim(label, " -*+`"))); {
		case class != TestFailed && slices.Contains(Classes(), class):
			reasons, open = append(reasons, Reason(strings.TrimSpace(strings.TrimLeft(rest, "*")))), indent
		case open >= 0 && indent > open && line != "":
			reasons[len(reasons)-1] += Reason(" " + line)
		default:
			open = -1
		}
	}
	return reasons
}

// Readings yields each way to part the reason into a subject and a why, the
// longest subject first: a test's name may hold a dash or a colon itself.
func (r Reason) Readings() iter.Seq2[string, string] {
	return func(yield func(subject, why string) bool) {
		text := string(r)
		for at := len(text) - 1; at > 0; at-- {
			for _, separator := range []string{"—", "–", " -- ", " - ", ": "} {
				why, found := strings.CutPrefix(text[at:], separator)
				if why = strings.TrimSpace(why); found && why != "" && !yield(strings.Trim(text[:at], " `'\""), why) {
					return
				}
			}
		}
	}
}
