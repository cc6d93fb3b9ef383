package lint

import "github.com/stile/stile/agc"

const (
	gateID = "stile-check"
	// gateVersion changes whenever a rule does.
	gateVersion = "2"
)

func gate() agc.Gate { return agc.Gate{ID: gateID, Kind: agc.Deterministic, Version: gateVersion} }

// Response returns the gate's one answer about a subject. Its coverage lists the
// rules of artifacts, unless the subject is commits, and any further classes
// that the caller looked for.
func Response(subject agc.Subject, findings []agc.Finding, further ...string) agc.Response {
	coverage := agc.Coverage{Complete: true, NotChecked: []string{"whether a commit's author is who it says"}}
	if subject.Kind != agc.SubjectCommit {
		coverage.NotChecked = NotChecked()
		coverage.Classes = classes(func(r Rule) bool { return r.apply != nil })
	}
	coverage.Classes = append(coverage.Classes, further...)
	return agc.NewResponse(gate(), subject, coverage, findings)
}

// CommitClasses lists the classes that Commits looks for.
func CommitClasses() []string { return classes(func(r Rule) bool { return r.applyCommit != nil }) }

func classes(where func(Rule) bool) []string {
	var list []string
	for _, rule := range allRules() {
		if where(rule) {
			list = append(list, rule.Class)
		}
	}
	return list
}

// NotChecked lists what the contracts ask of an artifact and no machine decides.
func NotChecked() []string {
	return []string{
		"whether an opening sentence states the takeaway",
		"whether a paragraph holds one idea, and a sentence one claim",
		"whether a criterion can be tested, and whether evidence proves it",
		"the BUDGET and ESCALATE SCOPE lines of the contracts",
	}
}
