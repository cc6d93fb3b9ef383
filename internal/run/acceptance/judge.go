package acceptance

import (
	"cmp"
	"path"
	"slices"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
)

// JudgeInput is a judge's report and all that it is read against.
type JudgeInput struct {
	Sources  Sources
	Chain    *Chain
	Contract *aac.Contract // the revision that the judge was given

	Review      *artifact.Review
	ReviewPath  string
	PriorRounds int // how many of Review.Rounds were there before this job

	Commit  string   // the commit judged
	Subject string   // the fingerprint of what was judged
	Scope   []string // nil is the contract's
	// Changed reports whether a line has changed since the last round. Line 0
	// is any line of the file. Nil means that all have.
	Changed func(path string, line int) bool

	Answers map[string]state.Answer // by finding id
	Owner   string                  // of criteria that name none
}

// Judgment is a review on its way to being a round: its probes are yet to be run.
type Judgment struct {
	in      JudgeInput
	gate    string
	attempt agc.Attempt
	report  report
	items   []item
	ids     map[string]bool
	bounce  []agc.Finding
}

// report is what one job added to a review.
type report struct {
	verdict  artifact.Verdict
	summary  string
	at       int
	fresh    []artifact.Finding
	resolved map[string]bool // has a key for each finding with a disposition
	earlier  []artifact.Finding
}

// Judge reads what a job has added to a review report.
func Judge(in JudgeInput) Judgment {
	j := Judgment{
		in: in, gate: "review/" + path.Base(in.Contract.ID), attempt: in.Chain.nextAttempt(),
		report: readReport(in.Review, in.PriorRounds), ids: map[string]bool{},
	}
	if !slices.Contains([]artifact.Verdict{artifact.Approve, artifact.RequestChanges, artifact.Escalate}, j.report.verdict) {
		j.reject("verdict", j.report.at, "Verdict", "Each review appends one round to the report, under a verdict of its own.",
			"the report has no verdict for round %d", in.PriorRounds+1)
		return j
	}
	j.takeEarlier()
	for _, f := range j.report.fresh {
		if !j.report.resolved[f.ID] || j.report.wasEarlier(f.ID) {
			j.take(f)
		}
	}
	if j.report.verdict == artifact.RequestChanges && len(j.report.fresh)+len(j.items)+len(j.bounce) == 0 && !j.report.upholdsAny() {
		j.reject("verdict", j.report.at, "Verdict", "Only a finding tells the builder what to change.",
			"the verdict is request-changes, but no finding is open")
	}
	return j
}

// readReport merges the rounds after the prior ones. There are several when a
// judge has mended a bounced report by appending to it.
func readReport(review *artifact.Review, prior int) report {
	r := report{resolved: map[string]bool{}}
	if review == nil {
		return r
	}
	places := map[string]int{}
	for i, round := range review.Rounds {
		if i < prior {
			r.earlier = append(r.earlier, round.Findings...)
			continue
		}
		r.verdict, r.summary, r.at = round.Verdict, round.Summary, round.At
		for _, f := range round.Findings {
			if place, again := places[f.ID]; again {
				r.fresh[place] = f
				continue
			}
			places[f.ID] = len(r.fresh)
			r.fresh = append(r.fresh, f)
		}
		for _, d := range round.Dispositions {
			r.resolved[d.ID] = d.Resolved
		}
	}
	return r
}

func (r report) wasEarlier(number string) bool {
	return slices.ContainsFunc(r.earlier, func(f artifact.Finding) bool { return f.ID == number })
}

// upholdsAny reports whether the judge says that some finding stands.
func (r report) upholdsAny() bool {
	for _, resolved := range r.resolved {
		if !resolved {
			return true
		}
	}
	return false
}

// blocks reports whether a severity stops the work under this verdict.
func (r report) blocks(severity artifact.Severity) bool {
	return severity == artifact.Blocking || severity == artifact.Major && r.verdict == artifact.RequestChanges
}

// add takes a finding into the round, under an id of its own.
func (j *Judgment) add(it item) {
	for j.ids[it.ID] {
		it.ID += "/" + it.number
	}
	j.ids[it.ID] = true
	j.items = append(j.items, it)
}

// reject records a reason to hand the report back to its judge.
func (j *Judgment) reject(class string, offset int, anchor, why, format string, args ...any) {
	at := agc.Location{Path: j.in.ReviewPath, Anchor: anchor}
	if offset > 0 {
		at.Line, at.Col = j.in.Review.Markdown.Position(offset)
	}
	j.bounce = append(j.bounce, slip(class, at, state.Reviewer, why, format, args...))
}

// Probes returns the commands to run on the judged commit: each must fail there.
// There are none when the report is bounced whatever they do.
func (j Judgment) Probes() []Command {
	if len(j.bounce) > 0 {
		return nil
	}
	var probes []Command
	for _, it := range j.items {
		if it.Blocks() && it.Check.Kind == agc.CheckCommand {
			probes = append(probes, Command{ID: it.number, Criterion: it.Class, Run: it.Check.Run, Probe: true})
		}
	}
	return probes
}

// Round returns the round that the review amounts to, given the results of its
// probes. If bounce is not empty there is no round: the report goes back to its
// judge with those findings.
func (j Judgment) Round(results []Result) (round agc.Response, bounce []agc.Finding) {
	if bounce = slices.Concat(j.bounce, j.unproven(results)); len(bounce) > 0 {
		return agc.Response{}, bounce
	}
	var history agc.History
	for _, earlier := range j.in.Chain.orEmpty().Rounds {
		history.Add(earlier)
	}
	var findings []agc.Finding
	var links []agc.Link
	if j.in.Commit != "" {
		links = append(links, agc.Link{Rel: relJudged, Type: "commit", ID: j.in.Commit})
	}
	for _, it := range j.items {
		it.Status = history.Status(it.ID)
		findings = append(findings, it.Finding)
		links = append(links, agc.Link{Rel: relReported, Type: "finding", ID: it.ID, Href: j.in.ReviewPath + "#" + it.number})
	}
	asks := j.asks(findings)
	scope := j.in.Scope
	if len(scope) == 0 {
		scope = j.in.Contract.Subject.Scope
	}
	round = agc.NewResponse(
		agc.Gate{ID: j.gate, Kind: agc.Judgment, Version: j.in.Contract.Fingerprint},
		agc.Subject{Kind: agc.SubjectDiff, Fingerprint: cmp.Or(j.in.Subject, agc.Fingerprint([]byte(j.in.Commit))), Scope: scope},
		agc.Coverage{Complete: true, Classes: j.in.Contract.Classes()},
		append(findings, asks...))
	round.AGC, round.Related, round.Attempt, round.Carried = agc.Version02, links, j.attempt, j.carried()
	if len(asks) > 0 {
		round.Verdict = agc.Escalate
	}
	return round, nil
}

// unproven returns a bounce for each probe that shows no failure.
func (j *Judgment) unproven(results []Result) []agc.Finding {
	byID := map[string]Result{}
	for _, result := range results {
		byID[result.ID] = result
	}
	var bounce []agc.Finding
	for _, probe := range j.Probes() {
		outcome := "was not run"
		switch result, ran := byID[probe.ID]; {
		case !ran:
		case result.Status == Passed:
			outcome = "already passes on the judged commit"
		case result.Status == CannotStart:
			outcome = result.Summary()
		default:
			continue
		}
		bounce = append(bounce, slip("aac-12", agc.Location{Path: j.in.ReviewPath, Anchor: probe.ID}, state.Reviewer,
			"A finding's check must run, and fail until the defect is fixed. Mend the check of a new finding, or withdraw it. Call an earlier one resolved, and raise what remains anew.",
			"the check of %s, `%s`, %s", probe.ID, oneLine(probe.Run), outcome))
	}
	return bounce
}

// asks returns the findings that take a round to a person, extensions aside.
func (j *Judgment) asks(findings []agc.Finding) []agc.Finding {
	asks := j.recurrences(findings)
	if j.report.verdict == artifact.Escalate {
		reason := cmp.Or(oneLine(j.in.Review.Body("Escalation")), j.report.summary, "The report gives no reason.")
		asks = append(asks, j.ask(RuleReviewer, nil, "The reviewer asks for a person's decision.", reason))
	}
	if len(asks) == 0 && agc.Decide(findings) == agc.Block && j.attempt.N >= j.attempt.Budget {
		asks = append(asks, j.ask(RuleRoundCap, nil, "Findings are still open after the last round of the budget.",
			"More rounds cost money, and nothing shows that they would end."))
	}
	return asks
}

// carried returns the last round's findings that this one does not raise.
func (j *Judgment) carried() []string {
	previous := j.in.Chain.LastRound()
	if previous == nil {
		return nil
	}
	var ids []string
	for _, f := range previous.Findings {
		if !j.ids[f.ID] {
			ids = append(ids, f.ID)
		}
	}
	return ids
}
