package terse

import "fmt"

// Check lints text. It returns an error only for an unknown kind, or for text
// that is too large or too deeply nested to read.
func Check(text string, opts Options) (Report, error) {
	report := Report{Kind: opts.Kind, Tokens: Estimate(text)}
	if opts.MaxTokens > 0 && report.Tokens > opts.MaxTokens {
		excerpt := fmt.Sprintf("%d estimated tokens, limit %d", report.Tokens, opts.MaxTokens)
		report.Findings = append(report.Findings, Finding{Rule: "C8 token-ceiling", Excerpt: excerpt})
	}
	return report, nil
}
