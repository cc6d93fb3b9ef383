package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/terse"
)

// documentRules presents the rules of AGC responses and AAC contracts as the others are.
func documentRules(standard string, rules []agc.Rule) []Rule {
	all := make([]Rule, len(rules))
	for i, r := range rules {
		all[i] = Rule{Class: r.Class(), Advisory: r.Warning, Demand: r.Text, Why: fmt.Sprintf("This is rule %s of %s (%s).", r.ID, standard, r.Section)}
	}
	return all
}

// Catalogue returns the rule behind every class that "stile check", "stile verify" or "stile terse" can report.
func Catalogue() []Rule {
	return slices.Concat(Rules(), RecordRules(), documentRules("AGC", agc.Rules()), documentRules("AAC", aac.Rules()), terseRules())
}

func terseRules() []Rule {
	var all []Rule
	for _, r := range terse.Rules() {
		all = append(all, Rule{Class: r.Class(), Demand: "Terse text: " + r.Explain().What + ".", Why: r.Explain().Why})
	}
	return all
}

// Lookup returns the rule of a class.
func Lookup(class string) (Rule, bool) {
	for _, r := range Catalogue() {
		if strings.EqualFold(r.Class, class) {
			return r, true
		}
	}
	return Rule{}, false
}

// Markdown explains the rule, in a form that reads as plain text too.
func (r Rule) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s\n", r.Demand, r.Why)
	if r.Detail != "" {
		fmt.Fprintf(&b, "\n%s\n", r.Detail)
	}
	for _, example := range [...][2]string{{"Wrong", r.Wrong}, {"Right", r.Right}} {
		if example[1] == "" {
			continue
		}
		fmt.Fprintf(&b, "\n%s:\n\n", example[0])
		for line := range strings.SplitSeq(example[1], "\n") {
			b.WriteString(strings.TrimRight("    "+line, " ") + "\n")
		}
	}
	return b.String()
}
