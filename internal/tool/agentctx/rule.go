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
	classAdded          = "context-added-text"
	classRewrite        = "context-rewrite"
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
		{classHandWritten, "One source serves every agent. To move a file's text into AGENTS.md, run: stile adopt"},
		{classAdded, "Text for every agent belongs in AGENTS.md, outside the register block. To move it there, run: stile adopt"},
		{classRewrite, "A rewrite changes only the wording of prose."},
		{classSource, "AGENTS.md has text, and at most one register block between one pair of markers."},
		{classBudget, "A context file should stay within 300 lines, since agents read it on every turn."},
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

// finding returns one for the file's author to mend. Those that leave every generated file right only advise.
func finding(class string, at agc.Location, what string) agc.Finding {
	rules, severity := Rules(), agc.Blocking
	if class == classHandWritten || class == classAdded || class == classBudget {
		severity = agc.Advisory
	}
	return agc.Finding{
		Class:    class,
		Location: at.String(),
		What:     what,
		Why:      rules[slices.IndexFunc(rules, func(r Rule) bool { return r.Class == class })].Why,
		Severity: severity,
		Remedy:   agc.Remedy{Kind: agc.RemedyDelegate, Role: "author"},
	}
}

// report adds a finding. The result is valid until the next one is added.
func (p *project) report(class string, at agc.Location, what string) *agc.Finding {
	p.findings = append(p.findings, finding(class, at, what))
	return &p.findings[len(p.findings)-1]
}
