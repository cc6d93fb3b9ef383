package artifact_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stile/stile/internal/format/artifact"
)

func TestRequestsInAReview(t *testing.T) {
	t.Parallel()
	r := artifact.ParseReview([]byte(`# Review Report: 01-a

**Verdict:** request-changes

## Findings

### F1 — blocking — File() was changed

- **Criterion:** N1 (leave File alone)

- **N1 — open** — It is back.
- **N2 — resolved if tests pass**

# Round 2

**Verdict:** approve

## Verify round

- **F1 — resolved** — Gone.
- n1: Resolved. Untouched.
`))
	var got []string
	for i, round := range r.Rounds {
		for _, d := range round.Requests {
			got = append(got, fmt.Sprintf("%d %s %v %s", i+1, d.ID, d.Resolved, d.Reason))
		}
	}
	if want := []string{"1 N1 false It is back.", "2 N1 true Untouched."}; !slices.Equal(got, want) {
		t.Errorf("requests %q, want %q", got, want)
	}
	if id := r.Rounds[0].Findings[0].Criterion; id != "N1" || len(r.Slips) > 0 || len(r.Rounds[1].Dispositions) != 1 {
		t.Errorf("criterion %q, slips %v, dispositions %v", id, r.Slips, r.Rounds[1].Dispositions)
	}
}

func TestRequestsInAVerification(t *testing.T) {
	t.Parallel()
	v := artifact.ParseVerification([]byte("## Results\n\n| Criterion | Verdict | Evidence |\n|-|-|-|\n| N2 | failed | see E1 |\n\n### E1 — N2\n"))
	if row := v.Row("N2"); row == nil || row.Result != artifact.Failed || !slices.Equal(v.Evidence[0].Criteria, []string{"N2"}) || len(v.Slips) > 0 {
		t.Errorf("rows %v, evidence %v, slips %v", v.Rows, v.Evidence, v.Slips)
	}
}
