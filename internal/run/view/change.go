package view

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
)

// Change is the heart of the packet that binds the code.
type Change struct {
	// Criteria has the failed ones first, then the unproven.
	Criteria []Proof `json:"criteria"`
	// Weak and Sound divide Criteria, but for the requests, into those that need
	// a look and those that can be folded.
	Weak  []Proof `json:"-"`
	Sound []Proof `json:"-"`
	// Probes are the commands that judges wrote, as they last ran.
	Probes  []acceptance.Result `json:"probes"`
	Reviews []Review            `json:"reviews"`
	// Verdict is the verifier's, if the run has one. Outdated says that it, and
	// the verifier's word on each criterion, are about older code.
	Verdict  artifact.Verdict `json:"verdict,omitempty"`
	Outdated bool             `json:"outdated,omitempty"`
	// Base is the branch that the change is taken against, and will land on.
	Base  string       `json:"base,omitempty"`
	Files []FileChange `json:"files"`
	// Tested says in a clause which tests tell the change from the base. If none does,
	// that is among the packet's doubts.
	Tested string `json:"tested,omitempty"`
	// Patch is the whole diff, if that is small enough to read in place.
	Patch string `json:"-"`
}

// Standing is how well a criterion is proven.
type Standing string

// The standings, worst first.
const (
	Failed   Standing = "failed"
	Unproven Standing = "unproven"
	Altered  Standing = "altered" // its check passes, but with tests that are not the base's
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
	// Unseen lists the files that have changed since its last verdict.
	Unseen []string `json:"unseen,omitempty"`
	// Sections are those that it keeps for the record, such as Coverage.
	Sections []Section `json:"sections,omitempty"`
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

func (v *Viewer) change(ctx context.Context, s *snapshot.Snapshot, requests []snapshot.Standing) (*Change, error) {
	unseen, err := v.unreviewed(ctx, s)
	if err != nil {
		return nil, err
	}
	c := &Change{Criteria: []Proof{}, Probes: []acceptance.Result{}, Reviews: reviews(s, unseen), Base: s.State.Base.Ref}
	if s.Docs.Verification != nil {
		c.Verdict, c.Outdated = s.Docs.Verification.Verdict, len(unseen) > 0 || workedOnSinceVerified(s.State.Budget.Ledger)
	}
	if report := checked(s); report != nil && report.Tested != nil && report.Tested.Noticed() {
		c.Tested = report.Tested.Summary()
	}
	words := map[string]snapshot.Word{}
	for _, request := range requests {
		words[request.ID] = request.Word
	}
	for _, criterion := range criteria(s) {
		proof := prove(s, criterion, c.Outdated, unseen)
		switch words[proof.ID] {
		case snapshot.Open:
			proof.Standing = Failed
		case snapshot.Unproven:
			proof.Standing = Unproven
		}
		c.Criteria = append(c.Criteria, proof)
	}
	order := []Standing{Failed, Unproven, Altered, Excused, Judged, Passed}
	slices.SortStableFunc(c.Criteria, func(a, b Proof) int { return slices.Index(order, a.Standing) - slices.Index(order, b.Standing) })
	for _, proof := range c.Criteria {
		switch {
		case words[proof.ID] != "":
		case proof.sound():
			c.Sound = append(c.Sound, proof)
		default:
			c.Weak = append(c.Weak, proof)
		}
	}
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
	if c.Files, err = v.fileChanges(ctx, s); err != nil || !small(c.Files) {
		return c, err
	}
	var patch strings.Builder
	err = v.Diff(ctx, s, &patch)
	c.Patch = patch.String()
	return c, err
}

// checked returns the engine's report on the whole change as it is, or nil.
func checked(s *snapshot.Snapshot) *acceptance.Report {
	whole := s.Units[acceptance.RunUnit]
	if s.Landed() {
		return whole.Chain.LastDone()
	}
	return whole.Report()
}

// small reports whether a change can be read where it stands, in a screen or two.
func small(files []FileChange) bool {
	const mostLines, mostFiles = 40, 4
	lines := 0
	for _, f := range files {
		if lines += f.Added + f.Deleted; f.Bytes >= LargeFile {
			return false
		}
	}
	return lines <= mostLines && len(files) <= mostFiles
}

// sound reports whether the criterion's checks passed, and nothing casts doubt on
// that. The project's own tests passing by exit code alone does.
func (p Proof) sound() bool {
	if p.Standing != Passed || p.ID == acceptance.Regression && p.Results[0].Tests == nil {
		return false
	}
	return !p.Flaky && !p.PassedBefore && p.Verified != artifact.Unverifiable
}

// prove gathers what speaks for a criterion. A judge's word proves nothing about
// code that has changed since: outdated says that of the verifier's, and unseen
// of each task's reviewer's.
func prove(s *snapshot.Snapshot, criterion aac.Criterion, outdated bool, unseen map[string][]string) Proof {
	p := Proof{ID: criterion.ID, Statement: statement(s, criterion), Kind: criterion.Kind}
	of := func(report *acceptance.Report) []acceptance.Result {
		if report == nil {
			return []acceptance.Result{}
		}
		return slices.DeleteFunc(append([]acceptance.Result{}, report.Results...), func(r acceptance.Result) bool { return r.Criterion != p.ID || r.Probe })
	}
	p.Results = of(checked(s))
	before := of(s.Units[acceptance.RunUnit].Chain.Base)
	// A filter for a test that is yet to be written exits 0, and has passed nothing.
	unmet := func(r acceptance.Result) bool { return r.Fails() || r.Tests != nil && r.Tests.Ran() == 0 }
	p.PassedBefore = len(before) > 0 && !slices.ContainsFunc(before, unmet) && p.ID != acceptance.Regression
	reviewed := len(s.State.Tasks) > 0 && !slices.ContainsFunc(s.State.Tasks, func(t state.Task) bool { return !t.Status.Complete() })
	heldByTask := false
	for name, unit := range s.Units {
		if latest := unit.Chain.Latest(); name != acceptance.RunUnit && latest != nil && latest.ByClass(criterion.Class) != nil {
			heldByTask, reviewed = true, reviewed && len(unseen[name]) == 0
		}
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
	case slices.ContainsFunc(p.Results, acceptance.Result.Blocks) || p.Verified == artifact.Failed && !outdated:
		p.Standing = Failed
	case slices.ContainsFunc(p.Results, acceptance.Result.Altered):
		p.Standing = Altered
	case slices.ContainsFunc(p.Results, acceptance.Result.Fails):
		p.Standing = Excused
	case len(p.Results) > 0:
		p.Standing = Passed
	case criterion.Kind == aac.Judgment && (p.Verified == artifact.Verified && !outdated || p.Verified == "" && reviewed && (heldByTask || p.ID == acceptance.Defect)):
		p.Standing = Judged
	}
	p.Standing = cmp.Or(p.Standing, Unproven)
	return p
}

// reviews returns the review of each task that has one.
func reviews(s *snapshot.Snapshot, unseen map[string][]string) []Review {
	reviews := []Review{}
	for _, report := range s.Docs.Reviews {
		open := report.Open()
		review := Review{Task: report.Task, File: report.Path, Rounds: []Round{}, Unseen: unseen[report.Task]}
		review.Sections = slices.DeleteFunc(document(s, report.Document).Sections, func(s Section) bool { return !s.Audit })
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
