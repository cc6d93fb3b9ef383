package check

import "github.com/stile/stile/agc"

const (
	gateID = "stile-check"
	// gateVersion changes whenever a rule does.
	gateVersion = "1"
)

func gate() agc.Gate { return agc.Gate{ID: gateID, Kind: agc.Deterministic, Version: gateVersion} }

// Response returns the gate's one answer about a subject. Its coverage lists the
// rules of commits or of artifacts, as the subject's kind says, and the class of
// any other finding.
func Response(subject agc.Subject, findings []agc.Finding) agc.Response {
	commits := subject.Kind == agc.SubjectCommit
	coverage := agc.Coverage{Complete: true, NotChecked: NotChecked()}
	if commits {
		coverage.NotChecked = []string{"whether a commit's author is who it says (see stile verify)"}
	}
	for _, rule := range allRules() {
		if commits == (rule.apply == nil) {
			coverage.Classes = append(coverage.Classes, rule.Class)
		}
	}
	return agc.NewResponse(gate(), subject, coverage, findings)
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
