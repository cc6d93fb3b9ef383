package acceptance

import (
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
)

// CheckVerification returns a finding for each row that calls a criterion
// verified although one of its checks failed in the engine's own report.
func CheckVerification(v *artifact.Verification, path string, report Report) []agc.Finding {
	if v == nil {
		return nil
	}
	failed := map[string]Result{}
	for _, result := range report.Results {
		if result.Blocks() {
			failed[result.Criterion] = result
		}
	}
	var findings []agc.Finding
	for _, row := range v.Rows {
		result, ok := failed[row.Criterion]
		if !ok || row.Result != artifact.Verified {
			continue
		}
		at := agc.Location{Path: path, Anchor: row.Criterion}
		at.Line, at.Col = v.Markdown.Position(row.At)
		findings = append(findings, slip("unverified-criterion", at, state.Verifier,
			"A criterion is verified only if its checks pass on the merged tree.",
			"%s is marked verified, but `%s` %s", row.Criterion, oneLine(result.Run), result.Summary()))
	}
	return findings
}
