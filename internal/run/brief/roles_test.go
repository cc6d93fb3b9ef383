package brief

import (
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/text/markdown"
)

// examples returns the fenced blocks of a role's instructions. Agents copy them,
// so each must be what Stile's own parsers accept.
func examples(role state.Role) []string {
	doc := markdown.Parse([]byte(Instructions(role)))
	var blocks []string
	for _, block := range doc.Blocks {
		if block.Fenced {
			_, content, _ := strings.Cut(doc.Text(block.Span), "\n")
			blocks = append(blocks, content+"\n")
		}
	}
	return blocks
}

func TestArchitectIsShownEveryKindOfCriterion(t *testing.T) {
	t.Parallel()
	file, findings := acceptance.ParseFile(acceptance.FileName, []byte(examples(state.Architect)[0]))
	var kinds []aac.Kind
	for _, entry := range file.Entries {
		kinds = append(kinds, entry.Kind)
	}
	if len(findings) > 0 || !slices.Equal(kinds, aac.Kinds()) {
		t.Errorf("kinds %v, findings %v", kinds, findings)
	}
}

func TestReviewerIsShownAFindingAndARound(t *testing.T) {
	t.Parallel()
	blocks := examples(state.Reviewer)
	review := artifact.ParseReview([]byte("# Review Report: 01-a\n\n**Verdict:** request-changes\n\n## Findings\n\n" + blocks[0] + "\n" + blocks[len(blocks)-1]))
	if len(review.Slips) > 0 || len(review.Rounds) != 2 {
		t.Fatalf("%d rounds, slips %v", len(review.Rounds), review.Slips)
	}
	f, later := review.Rounds[0].Findings[0], review.Rounds[1].Dispositions
	if f.Severity != artifact.Blocking || f.Where != "slug/slug.go:31" || f.Criterion != "AC1.1" || f.Case != "punctuation" || f.Check != "sh runs/slugify/probes/punctuation.sh" {
		t.Errorf("finding: %+v", f)
	}
	if len(later) != 2 || !later[0].Resolved || later[1].Resolved {
		t.Errorf("dispositions: %+v", later)
	}
}

func TestReturnExampleHasEveryFieldAndDoesNotEscalate(t *testing.T) {
	t.Parallel()
	got := ParseReturn(examples(state.Analyst)[0])
	if got.Escalates() || slices.Contains([]string{got.Verdict, got.Changed, got.Ran, got.Evidence, got.Open}, "") {
		t.Errorf("%q", got)
	}
}
