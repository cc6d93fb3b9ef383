package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
)

const gateID = "stile-hook"

const (
	classDecision   = "person-decides"
	classSealed     = "sealed"
	classNoContract = "brief-without-contract"
	classOld        = "brief-old-contract"
	classBudget     = "attempt-budget"
)

// Rules lists the classes of finding that only a hook reports.
func Rules() []lint.Rule {
	return []lint.Rule{
		{Class: classDecision, Demand: "An agent records no decision: no gate, closure, resolution or budget limit.", Why: "Only people decide; `stile inbox` gives command for person to type."},
		{Class: classSealed, Demand: "An agent changes no stored contract or decision log, nor after G1 acceptance.yaml or a pinned file.", Why: "Work must meet agreed standard, never move standard."},
		{Class: classNoContract, Demand: "The brief of a builder or a judge names an acceptance contract and its fingerprint.", Why: "Builder and judge must hold one standard."},
		{Class: classOld, Demand: "The fingerprint in a brief is that of the contract's latest revision.", Why: "Older revision no longer decides acceptance."},
		{Class: classBudget, Demand: "A hook sends the same work back twice at most, and then asks the person.", Why: "Further rounds cost money without new facts."},
	}
}

// breach returns a blocking finding of one of Rules.
func breach(class, location, what string, remedy agc.Remedy) agc.Finding {
	rules := Rules()
	rule := rules[slices.IndexFunc(rules, func(r lint.Rule) bool { return r.Class == class })]
	return agc.Finding{Class: class, Location: location, What: what, Why: rule.Why, Severity: agc.Blocking, Remedy: remedy}
}

func handTo(role string) agc.Remedy {
	return agc.Remedy{Kind: agc.RemedyDelegate, Role: role}
}

// respond returns the answer to the event, given all that was found.
func (c call) respond(findings []agc.Finding) answer {
	if len(findings) == 0 {
		return answer{}
	}
	subject := agc.Subject{Kind: agc.SubjectToolCall, Fingerprint: agc.Fingerprint(c.RawInput)}
	if c.Tool == "" {
		subject = agc.Subject{Kind: agc.SubjectSession, Fingerprint: agc.Fingerprint([]byte(c.Session))}
	}
	here := filepath.ToSlash(realPath(c.Dir)) + "/"
	for i, f := range findings {
		findings[i].ID, findings[i].Location = "", strings.TrimPrefix(f.Location, here)
	}
	// A program cuts a long reply short, so what blocks must come first.
	stands := func(f agc.Finding) bool { return f.Blocks() && !f.Remedy.Applied }
	others := slices.DeleteFunc(slices.Clone(findings), stands)
	findings = append(slices.DeleteFunc(findings, func(f agc.Finding) bool { return !stands(f) }), others...)
	coverage := agc.Coverage{Complete: len(findings) <= maxFindings}
	if !coverage.Complete {
		findings, coverage.NotChecked = findings[:maxFindings], []string{"more findings exist; `stile check` and `stile accept run` list all"}
	}
	return answer{Response: agc.NewResponse(agc.Gate{ID: gateID}, subject, coverage, findings)}
}

// maxFindings keeps a reply within what the programs pass on to a model.
const maxFindings = 12
