package proof

import (
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
)

// The classes that are only ever advisory.
const (
	ClassExcused  = "test-excused"
	ClassUntested = "untested"
)

// Findings returns all that a report says, for a gate outside the engine to name:
// what blocks, then what has a reason, is excused or is untested.
func Findings(report acceptance.Report, bounds evidence.Bounds) []agc.Finding {
	report.Results = slices.Clone(report.Results)
	if report.Setup != nil {
		report.Setup = new(*report.Setup)
	}
	for result := range report.Each() {
		result.Output = bounds.Excerpt(result.Output)
	}
	findings := report.Findings()
	if report.NoVerdict != "" {
		findings[len(findings)-1].Why += "\nNothing can be excused, as the base gives no verdict: " + report.NoVerdict + "."
	}
	advise := func(class, at, what, why string) {
		findings = append(findings, agc.Finding{
			Class: class, Location: at, What: what, Why: why, Severity: agc.Advisory,
			Remedy: agc.Remedy{Kind: agc.RemedyDelegate, Role: string(state.Implementer)},
		})
	}
	for _, f := range report.TestFindings() {
		if !f.Blocks() {
			findings = append(findings, acceptance.Result{ID: acceptance.Regression}.Finding(f, f.Hunk))
		}
	}
	for _, result := range report.Results {
		if excuse := result.Excuse(); excuse != "" {
			advise(ClassExcused, result.ID, sentence(excuse), "That is not this change's fault.")
		}
	}
	if tested := report.Tested; tested != nil && !tested.Noticed() {
		advise(ClassUntested, acceptance.Regression, sentence(tested.Summary()), "The tests pass on the base's code too. That is right for a refactoring; a fix needs a test that fails without it.")
	}
	for i := range findings {
		findings[i].ID = ""
	}
	return findings
}

func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }
