package agc

import "strings"

// Rule is one rule of AGC or of AAC.
type Rule struct {
	ID      string // such as "G7" or "A12"
	Section string // of the specification, or "schema"
	Text    string // what must hold
	Warning bool   // a breach leaves the document valid
}

// Class returns the class of a finding against the rule, such as "agc-7".
func (r Rule) Class() string { return classOf(r.ID) }

func classOf(rule string) string {
	if n, ok := strings.CutPrefix(rule, "A"); ok {
		return "aac-" + n
	}
	return "agc-" + strings.TrimPrefix(rule, "G")
}

// Rules returns the rules of a response (G1 to G18) and of a chain (G19 to G25).
func Rules() []Rule {
	rule := func(id, section, text string) Rule { return Rule{ID: id, Section: section, Text: text} }
	return []Rule{
		rule("G1", "schema", "A response is a JSON object with the keys, types and values that AGC defines, and no others."),
		rule("G2", "schema", "Any verdict but allow comes with at least one finding."),
		rule("G3", "schema", "Only a response of version 0.2 has an id, related links or a finding's criterion."),
		rule("G4", "schema", "A link has rel, type and id, may have href, and has nothing else."),
		rule("G5", "schema", "A remedy carries the payload of its kind."),
		rule("G6", "schema", "A command check has run, and a condition check has condition."),
		rule("G7", "§6", "A response that allows has no blocking finding."),
		rule("G8", "§6", "A response that blocks has a blocking finding."),
		rule("G9", "§6", "A gate that can fix every blocking finding itself does so, and answers repaired."),
		rule("G10", "§6", "A response that blocks leaves no rewrite or generate remedy to the agent."),
		rule("G11", "§6", "A repaired response shows the blocking finding that was repaired."),
		rule("G12", "§6", "In a repaired response, each blocking finding has an applied rewrite or generate remedy."),
		rule("G13", "§6", "A response that escalates has a decide remedy, which says whom to ask."),
		rule("G14", "§7", "Each finding of a response has its own id."),
		rule("G15", "§7.2", "A deterministic gate gives checks that can be run, never a condition."),
		rule("G16", "§8", "Complete coverage lists the class of every finding."),
		rule("G17", "§10", "A round's number is within the attempt budget."),
		rule("G18", "§10", "The last round of the budget does not block: it allows, repairs or escalates."),
		rule("G19", "§9", "The rounds of a chain are numbered from 1, without gaps."),
		rule("G20", "§3.1", "Each response of a chain has its own id."),
		rule("G21", "§9", "A still-open finding was raised in an earlier round."),
		rule("G22", "§9", "A regressed finding was carried as closed in an earlier round."),
		rule("G23", "§9", "A new finding was not raised in an earlier round."),
		rule("G24", "§9", "A carried id was raised in an earlier round."),
		rule("G25", "§9", "A round does not both carry a finding as closed and raise it."),
	}
}
