package terse

// StyleRule is one of the eight rules by which terse text is written. A machine
// decides only some of them, and a report says which, so that a pass claims no
// more than was checked.
type StyleRule struct {
	Number int
	Text   string // itself terse, fit to hand to an agent
}

// Style lists the eight rules.
func Style() []StyleRule {
	return []StyleRule{
		{1, "Drop articles, pronouns, copulas, auxiliaries, hedges, courtesy, framing."},
		{2, "Write fragments, one fact per line."},
		{3, "Use symbols for connectives: `->` leads to, `=` equals, `xN` times, `!` risk, `?` open."},
		{4, "Keep code, paths, errors, ids, numbers exact. Invent no abbreviations."},
		{5, "Put answer first. No recap, no sign-off."},
		{6, "Use tables only above 3 rows and 2 fields."},
		{7, "Return five fields, one per line: verdict, changed, ran, evidence, open."},
		{8, "Send long evidence to file; cite pointer."},
	}
}

// Style sorts the eight rules into those that [Check] decides for this kind and the rest.
func (k Kind) Style() (mechanical, advisory []StyleRule) {
	for _, rule := range Style() {
		switch n := rule.Number; {
		case n == 1 && k.dropsGrammar(), n == 5 && k.Fields() != nil, n == 7 && k == Return:
			mechanical = append(mechanical, rule)
		default:
			advisory = append(advisory, rule)
		}
	}
	return mechanical, advisory
}

func (k Kind) dropsGrammar() bool { return k == Message || k == Brief || k == Return }
