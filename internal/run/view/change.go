package view

import (
	"cmp"
	"context"
	"slices"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
)

// Change is the heart of G2's packet.
type Change struct {
	// Criteria has the failed ones first, then the unproven.
	Criteria []Proof `json:"criteria"`
	// Probes are the commands that judges wrote, as they last ran.
	Probes  []acceptance.Result `json:"probes"`
	Reviews []Review            `json:"reviews"`
	// Verdict is the verifier's, if the run has one.
	Verdict artifact.Verdict `json:"verdict,omitempty"`
	Files   []FileChange     `json:"files"`
}

// Standing is how well a criterion is proven.
type Standing string

// The standings, worst first.
const (
	Failed   Standing = "failed"
	Unproven Standing = "unproven"
	Excused  Standing = "excused" // its check fails, and did so on the base
	Judged   Standing = "judged"  // no command decides it, and a judge found it met
	Passed   Standing = "passed"
)

// Proof is a criterion and all that speaks for or against it.
type Proof struct {
	ID        string   `json:"id"`
	Statement string   `json:"statement"`
	Kind      aac.Kind `json:"kind"`
	Standing  Standing `json:"standing"`
	// Results are those of its checks, run by the engine on the code as it is.
	Results []acceptance.Result `json:"results"`
	// PassedBefore says that its checks passed before any work, and so may prove nothing.
	PassedBefore bool `json:"passed_before,omitempty"`
	// Flaky says that a check of it has, at some point, both failed and passed on one tree.
	Flaky bool `json:"flaky,omitempty"`
	// Verified is the verifier's word, and Evidence its Markdown.
	Verified artifact.Result `json:"verified,omitempty"`
	Evidence string          `json:"evidence,omitempty"`
}

// Review is a task's review, round by round.
type Review struct {
	Task   string  `json:"task"`
	File   string  `json:"file"`
	Rounds []Round `json:"rounds"`
}

// Round is one verdict, and the findings first raised with it.
type Round struct {
	Verdict  artifact.Verdict `json:"verdict"`
	Findings []Finding        `json:"findings"`
}

// Finding is a finding of a review.
type Finding struct {
	ID        string            `json:"id"`
	Severity  artifact.Severity `json:"severity"`
	Title     string            `json:"title"`
	Where     string            `json:"where,omitempty"`
	Scenario  string            `json:"scenario,omitempty"`
	Criterion string            `json:"criterion,omitempty"`
	Open      bool              `json:"open"` // no later round has called it resolved
}

func (v *Viewer) change(ctx context.Context, s *snapshot.Snapshot) (*Change, error) {
	c := &Change{Criteria: []Proof{}, Probes: []acceptance.Result{}, Reviews: Reviews(s)}
	for _, criterion := range criteria(s) {
		c.Criteria = append(c.Criteria, prove(s, criterion))
	}
	order := []Standing{Failed, Unproven, Excused, Judged, Passed}
	slices.SortStableFunc(c.Criteria, func(a, b Proof) int { return slices.Index(order, a.Standing) - slices.Index(order, b.Standing) })
	for _, id := range s.TaskIDs() {
		var latest []acceptance.Result
		for _, report := range s.Units[id].Chain.Done {
			for _, result := range report.Results {
				if result.Probe {
					latest = append(slices.DeleteFunc(latest, func(r acceptance.Result) bool { return r.Run == result.Run }), result)
				}
			}
		}
		c.Probes = append(c.Probes, latest...)
	}
	if s.Docs.Verification != nil {
		c.Verdict = s.Docs.Verification.Verdict
	}
	var err error
	c.Files, err = v.fileChanges(ctx, s)
	return c, err
}

func prove(s *snapshot.Snapshot, criterion aac.Criterion) Proof {
	p := Proof{ID: criterion.ID, Statement: criterion.Statement, Kind: criterion.Kind}
	of := func(report *acceptance.Report) []acceptance.Result {
		if report == nil {
			return []acceptance.Result{}
		}
		return slices.DeleteFunc(append([]acceptance.Result{}, report.Results...), func(r acceptance.Result) bool { return r.Criterion != p.ID || r.Probe })
	}
	red := func(r acceptance.Result) bool { return r.Status != acceptance.Passed }
	whole := s.Units[acceptance.RunUnit]
	report := whole.Report()
	if s.Landed() {
		report = whole.Chain.LastDone()
	}
	p.Results = of(report)
	before := of(whole.Chain.Base)
	p.PassedBefore = len(before) > 0 && !slices.ContainsFunc(before, red) && p.ID != acceptance.Regression
	reviewed := len(s.State.Tasks) > 0 && !slices.ContainsFunc(s.State.Tasks, func(t state.Task) bool { return !t.Status.Complete() })
	heldByTask := false
	for name, unit := range s.Units {
		heldByTask = heldByTask || name != acceptance.RunUnit && unit.Chain.Latest() != nil && unit.Chain.Latest().ByClass(criterion.Class) != nil
		for i := range unit.Chain.Done {
			p.Flaky = p.Flaky || slices.ContainsFunc(of(&unit.Chain.Done[i]), func(r acceptance.Result) bool { return r.Flaky })
		}
	}
	if report := s.Docs.Verification; report != nil {
		if row := report.Row(p.ID); row != nil {
			p.Verified, p.Evidence = row.Result, row.Evidence
		}
		for _, block := range report.Evidence {
			if slices.Contains(block.Criteria, p.ID) {
				p.Evidence = block.Body
			}
		}
	}
	switch {
	case slices.ContainsFunc(p.Results, acceptance.Result.Blocks) || p.Verified == artifact.Failed:
		p.Standing = Failed
	case slices.ContainsFunc(p.Results, red):
		p.Standing = Excused
	case len(p.Results) > 0:
		p.Standing = Passed
	case criterion.Kind == aac.Judgment && (p.Verified == artifact.Verified || p.Verified == "" && reviewed && (heldByTask || p.ID == acceptance.Defect)):
		p.Standing = Judged
	}
	p.Standing = cmp.Or(p.Standing, Unproven)
	return p
}

// Reviews returns the review of each task that has one.
func Reviews(s *snapshot.Snapshot) []Review {
	reviews := []Review{}
	for _, report := range s.Docs.Reviews {
		open := report.Open()
		review := Review{Task: report.Task, File: report.Path, Rounds: []Round{}}
		for _, r := range report.Rounds {
			round := Round{Verdict: r.Verdict, Findings: []Finding{}}
			for _, f := range r.Findings {
				round.Findings = append(round.Findings, Finding{
					f.ID, f.Severity, f.Title, f.Where, f.Scenario, f.Criterion,
					slices.ContainsFunc(open, func(o artifact.Finding) bool { return o.ID == f.ID }),
				})
			}
			review.Rounds = append(review.Rounds, round)
		}
		reviews = append(reviews, review)
	}
	return reviews
}
