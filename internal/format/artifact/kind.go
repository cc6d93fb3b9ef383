// Package artifact parses the files that roles hand to each other. A parser
// never fails on content: it reads what the author evidently meant and records
// each departure from the grammar as a Slip, so that nothing is dropped silently.
package artifact

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
)

// Kind is a sort of artifact, named as its contract is. Zero is no artifact.
type Kind string

// The ten contracts.
const (
	KindBrief        Kind = "intent-brief.md"
	KindSpec         Kind = "spec.md"
	KindPlan         Kind = "plan.md"
	KindWorkItem     Kind = "work-item.yaml"
	KindReview       Kind = "review-report.md"
	KindVerification Kind = "verification-report.md"
	KindRelease      Kind = "release-plan.md"
	KindState        Kind = "state.yaml"
	KindDocsDelta    Kind = "docs-delta.md"
	KindIntegration  Kind = "integration-profile.md"
)

// Kinds lists the contracts.
func Kinds() []Kind {
	kinds := []Kind{KindBrief}
	for _, name := range state.Documents() {
		kinds = append(kinds, Kind(name))
	}
	return append(kinds, KindWorkItem, KindReview, KindState)
}

// KindOf returns the kind of the file at a path relative to a run's folder.
func KindOf(pathInRun string) Kind {
	if kind := Kind(pathInRun); kind == KindBrief || kind == KindState || slices.Contains(state.Documents(), pathInRun) {
		return kind
	}
	if strings.HasPrefix(pathInRun, "tasks/") && strings.HasSuffix(pathInRun, ".yaml") {
		return KindWorkItem
	}
	if rest, ok := strings.CutPrefix(pathInRun, "review-"); ok &&
		digits(rest) > 0 && strings.HasSuffix(rest, ".md") && !strings.Contains(rest, "/") {
		return KindReview
	}
	return ""
}

// KindOfTitle returns the kind that a title line such as "Specification: Slugs" announces.
func KindOfTitle(heading string) Kind {
	name, _, _ := strings.Cut(heading, ":")
	switch Key(name) {
	case "intent brief":
		return KindBrief
	case "specification":
		return KindSpec
	case "technical plan":
		return KindPlan
	case "review report":
		return KindReview
	case "verification report":
		return KindVerification
	case "release plan":
		return KindRelease
	case "docs delta":
		return KindDocsDelta
	case "integration profile":
		return KindIntegration
	}
	return ""
}
