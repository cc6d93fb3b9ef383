package agentctx

import (
	"slices"

	"github.com/stile/stile/agc"
)

// Rule is a class of finding, and the reason for it.
type Rule struct{ Class, Why string }

const (
	classDrift          = "context-drift"
	classHandWritten    = "context-hand-written"
	classSource         = "context-source"
	classBudget         = "context-budget"
	classLabel          = "register-label"
	classConstraint     = "adr-constraint"
	classForbiddenPath  = "forbidden-path"
	classUniversalScope = "universal-scope"
)

func contextRules() []Rule {
	return []Rule{
		{classDrift, "Generated text follows from AGENTS.md and the manifest: edit those, then compile."},
		{classHandWritten, "Move what the file says into AGENTS.md, then replace it with: stile compile-context --force"},
		{classSource, "AGENTS.md has text, and at most one register block between one pair of markers."},
		{classBudget, "A context file stays within 300 lines, since agents read it on every turn."},
		{classLabel, "A task row applies only under a label that routing declares."},
	}
}

// Rules lists the classes of finding that this package adds to those of the lint.
func Rules() []Rule {
	return append(contextRules(),
		Rule{classConstraint, "A constraint has an id, a kind, 1 to 32 patterns under forbids, and a rationale."},
		Rule{classForbiddenPath, "No tracked path matches a pattern that a decision record forbids."},
		Rule{classUniversalScope, "No ignore file exempts what a decision record says that every tool covers."},
	)
}

// report adds a finding for the file's author to mend. The result is valid
// until the next one is added.
func (p *project) report(class string, at agc.Location, what string) *agc.Finding {
	rules := Rules()
	p.findings = append(p.findings, agc.Finding{
		Class:    class,
		Location: at.String(),
		What:     what,
		Why:      rules[slices.IndexFunc(rules, func(r Rule) bool { return r.Class == class })].Why,
		Severity: agc.Blocking,
		Remedy:   agc.Remedy{Kind: agc.RemedyDelegate, Role: "author"},
	})
	return &p.findings[len(p.findings)-1]
}
