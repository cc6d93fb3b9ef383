package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stile/stile/terse"
)

// ValidationStatus is the verdict on one text.
type ValidationStatus string

// The verdicts. Only the internal register is linted; text in another is
// NotApplicable.
const (
	Pass          ValidationStatus = "pass"
	Fail          ValidationStatus = "fail"
	NotApplicable ValidationStatus = "not_applicable"
)

// Validation is the proof that a text was checked. It names the text, the
// manifest and the checker's version, so that checking the same text again
// gives an equal value, and any other value is stale or forged.
type Validation struct {
	Status  ValidationStatus `json:"status"`
	Surface Surface          `json:"surface"`
	Kind    terse.Kind       `json:"kind"`
	Resolution
	Findings        int    `json:"findings"`
	ContractVersion int    `json:"contract_version"`
	TextDigest      string `json:"text_sha256"`
	// Reason says why the text failed, on one short line.
	Reason string `json:"reason,omitempty"`
}

// Bounds on a reason, which is read by agents and quotes what they wrote.
const (
	quotedFindings = 3
	excerptBytes   = 160
	messageBytes   = 768
)

// ValidateEmission checks text that Stile is about to send to an agent, or has
// received from one, against the register that was resolved for it.
func ValidateEmission(res Resolution, surface Surface, kind terse.Kind, text string) Validation {
	v := Validation{
		Status: Fail, Surface: surface, Kind: kind, Resolution: res,
		ContractVersion: terse.Version, TextDigest: digest([]byte(text)),
	}
	if v.Reason = v.flaw(text); v.Reason != "" {
		return v
	}
	if res.Register != Internal {
		v.Status = NotApplicable
		return v
	}
	report, err := terse.Check(text, terse.Options{Kind: kind, Runtime: true, MaxTokens: res.MaxTokens})
	switch {
	case err != nil:
		v.Reason = err.Error()
	case report.Passed():
		v.Status = Pass
	default:
		v.Findings, v.Reason = len(report.Findings), quote(report.Findings)
	}
	return v
}

// flaw says what fails a text in any register, so that an empty or
// contradictory resolution is no way to opt out.
func (v Validation) flaw(text string) string {
	label, byTask := strings.CutPrefix(v.Source, "tasks.")
	switch {
	case !slices.Contains(Surfaces(), v.Surface):
		return "unknown surface"
	case !slices.Contains(Registers(), v.Register):
		return "unknown register"
	case v.Kind == terse.Context || !slices.Contains(terse.Kinds(), v.Kind):
		return "kind must be message, brief or return"
	case v.MaxTokens != 0 && (v.MaxTokens < minBudget || v.MaxTokens > maxBudget):
		return fmt.Sprintf("max_tokens must be %d..%d", minBudget, maxBudget)
	case v.Source != "surfaces."+string(v.Surface) && (!byTask || !isName(label) || v.Surface != SurfaceAgent):
		return "source does not decide this surface"
	case !isDigest(v.ManifestDigest):
		return "manifest digest must be 64 hex digits"
	case !utf8.ValidString(text):
		return "text is not UTF-8"
	case strings.TrimSpace(text) == "":
		return "text is blank"
	}
	return ""
}

// Err returns nil unless the text failed. The message is one line of at most
// 768 bytes.
func (v Validation) Err() error {
	if v.Status != Fail {
		return nil
	}
	return errors.New(clip(fmt.Sprintf("runtime text validation failed: surface=%s kind=%s register=%s source=%s: %s",
		v.Surface, v.Kind, v.Register, v.Source, v.Reason), messageBytes))
}

func quote(findings []terse.Finding) string {
	reason := "text breaks its register"
	shown := min(len(findings), quotedFindings)
	for _, f := range findings[:shown] {
		reason += fmt.Sprintf("; line=%d %s: %s", f.Line, f.Rule, clip(f.Excerpt, excerptBytes))
	}
	if more := len(findings) - shown; more > 0 {
		reason += fmt.Sprintf("; additional_findings=%d", more)
	}
	return reason
}

// clip returns at most limit bytes of s, with spaces for what does not print.
func clip(s string, limit int) string {
	s = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
	return strings.ToValidUTF8(s[:min(len(s), limit)], "")
}
