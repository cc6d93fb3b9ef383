package agc

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
)

// The versions of the contract.
const (
	Version01 = "0.1"
	Version02 = "0.2" // adds a response's id and related links, and a finding's criterion
)

// DefaultBudget is how many rounds a gate usually allows on one scope.
const DefaultBudget = 3

// Fingerprint returns "sha256:" and the first 12 hex digits of content's digest.
func Fingerprint(content []byte) string {
	sum := sha256.Sum256(content)
	return shortDigest(sum[:])
}

// FingerprintOf is [Fingerprint] for content of any size.
func FingerprintOf(content io.Reader) (string, error) {
	hash := sha256.New()
	if _, err := io.Copy(hash, content); err != nil {
		return "", err
	}
	return shortDigest(hash.Sum(nil)), nil
}

func shortDigest(sum []byte) string { return "sha256:" + hex.EncodeToString(sum[:6]) }

// Blocks reports whether the finding is of blocking severity.
func (f Finding) Blocks() bool { return f.Severity == Blocking }

// SelfFix reports whether the remedy is one that a gate applies by itself.
func (r Remedy) SelfFix() bool { return r.Kind == RemedyRewrite || r.Kind == RemedyGenerate }

func (f Finding) repaired() bool { return f.Remedy.SelfFix() && f.Remedy.Applied }

// Blocking returns the findings that still stand in the subject's way: the
// blocking ones that the gate has not repaired.
func (r Response) Blocking() []Finding {
	var open []Finding
	for _, f := range r.Findings {
		if f.Blocks() && !f.repaired() {
			open = append(open, f)
		}
	}
	return open
}

// Stops reports whether the verdict keeps the subject from going ahead.
func (v Verdict) Stops() bool { return v == Block || v == Escalate }

// Decide returns the verdict that findings call for.
func Decide(findings []Finding) Verdict {
	verdict := Allow
	for _, f := range findings {
		switch {
		case !f.Blocks():
		case f.Remedy.Kind == RemedyDecide:
			return Escalate
		case !f.repaired():
			verdict = Block
		case verdict == Allow:
			verdict = Repaired
		}
	}
	return verdict
}

// NewResponse returns the first round of a gate and does its bookkeeping. A
// gate with no kind is deterministic. A finding with no id, status or check gets
// the recommended id, "new" and a preview check; a repeated id gains a number.
// Coverage gains the class of each finding. While anything else blocks, a
// repaired finding is advisory. The version is 0.1 unless a finding names its criterion.
//
// The response is valid as long as each finding has its class, location, texts,
// severity and remedy, and each self-fix has been applied.
func NewResponse(gate Gate, subject Subject, coverage Coverage, findings []Finding) Response {
	gate.Kind = cmp.Or(gate.Kind, Deterministic)
	coverage.Classes = append([]string{}, coverage.Classes...)
	r := Response{
		AGC: Version01, Gate: gate, Subject: subject, Verdict: Decide(findings),
		Findings: slices.Clone(findings), Coverage: coverage, Attempt: Attempt{N: 1, Budget: DefaultBudget},
	}
	covered := setOf(coverage.Classes)
	uses := make(map[string]int, len(findings))
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.ID == "" {
			f.ID = FindingID(gate.ID, f.Class, ParseLocation(f.Location))
		}
		for first := f.ID; uses[f.ID] > 0; {
			uses[first]++
			f.ID = first + "~" + strconv.Itoa(uses[first])
		}
		uses[f.ID] = 1
		f.Status = cmp.Or(f.Status, StatusNew)
		f.Check.Kind = cmp.Or(f.Check.Kind, CheckPreview)
		if r.Verdict.Stops() && f.repaired() {
			f.Severity = Advisory
		}
		if f.Criterion != "" {
			r.AGC = Version02
		}
		if !covered[f.Class] {
			covered[f.Class] = true
			r.Coverage.Classes = append(r.Coverage.Classes, f.Class)
		}
	}
	return r
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
