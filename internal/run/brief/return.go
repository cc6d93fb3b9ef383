package brief

import (
	"strings"
	"unicode"

	"github.com/stile/stile/internal/format/artifact"
)

// Return is an agent's last message, by field. A field that it lacks is empty.
type Return struct {
	Verdict, Changed, Ran, Evidence, Open string
}

// decoration is what agents put around a field's name.
const decoration = " \t-*+_`#>\"'"

// ParseReturn reads a return however it is dressed: in a fence or a list, in bold,
// in any case, or after other text. A value runs on to the next field, blank
// line or answer to a request ("N1: …"). When a field repeats, the last one counts.
func ParseReturn(text string) Return {
	values := map[string][]string{"verdict": nil, "changed": nil, "ran": nil, "evidence": nil, "open": nil}
	current := ""
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		label, value, found := strings.Cut(line, ":")
		name := strings.ToLower(strings.Trim(label, decoration))
		_, isField := values[name]
		switch {
		case found && isField:
			current, values[name] = name, nil
			if value = strings.TrimSpace(strings.TrimLeft(value, "*_")); value != "" {
				values[name] = []string{value}
			}
		case line == "" || strings.HasPrefix(line, "```"):
			if len(values[current]) > 0 {
				current = ""
			}
		case found && len(values[current]) > 0 && artifact.IsRequest(strings.ToUpper(name)):
			current = ""
		case current != "":
			values[current] = append(values[current], line)
		}
	}
	field := func(name string) string { return strings.Join(values[name], "\n") }
	return Return{field("verdict"), field("changed"), field("ran"), field("evidence"), field("open")}
}

// Escalates reports whether the agent asks for a person: its verdict opens with
// the word escalate, and is not a list of choices left unfilled.
func (r Return) Escalates() bool {
	words := strings.FieldsFunc(strings.ToLower(r.Verdict), func(c rune) bool { return !unicode.IsLetter(c) && c != '|' })
	if len(words) == 0 || len(words) > 1 && strings.HasPrefix(words[1], "|") {
		return false
	}
	return words[0] == "escalate" || words[0] == "escalated"
}

// LeftOpen returns what the agent left under open, or "" if it said there is nothing.
func (r Return) LeftOpen() string {
	switch strings.ToLower(strings.Trim(r.Open, decoration+".—")) {
	case "", "none", "nothing", "n/a":
		return ""
	}
	return r.Open
}
