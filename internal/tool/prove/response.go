package prove

import (
	"fmt"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/proof"
)

// Rules returns the rule behind each class that a comparison with the base reports.
func Rules() []lint.Rule {
	const why = "An exit code is a claim made by code that the change could edit."
	rules := []lint.Rule{
		{Class: acceptance.Regression, Demand: "The repository's own tests pass.", Why: "A failure that names no test cannot be excused."},
		{Class: proof.ClassExcused, Advisory: true, Demand: "A test fails, as it does on the base.", Why: "It is not the change's fault, and proves nothing about it."},
		{Class: proof.ClassUntested, Advisory: true, Demand: "No test tells the changed code from the base's.", Why: "A fix should come with a test that fails without it. A refactoring need not."},
	}
	for _, class := range acceptance.Classes() {
		rules = append(rules, lint.Rule{Class: string(class), Demand: class.Explain(), Why: why})
	}
	return rules
}

// Response returns the proof in AGC, with output cut to the bounds.
func (p Proof) Response(bounds evidence.Bounds) agc.Response {
	var coverage agc.Coverage
	for _, rule := range Rules() {
		coverage.Classes = append(coverage.Classes, rule.Class)
	}
	coverage.NotChecked = p.gaps()
	coverage.Complete = len(coverage.NotChecked) == 0
	subject := agc.Subject{Kind: agc.SubjectDiff, Fingerprint: agc.Fingerprint([]byte(p.Base + ".." + p.Head))}
	return agc.NewResponse(agc.Gate{ID: "stile-prove"}, subject, coverage, proof.Findings(p.After, bounds))
}

// NoVerdict says why the base gives nothing to compare with, or returns "".
func (p Proof) NoVerdict() string {
	if setup := p.Before.Setup; setup != nil {
		return report.Code(setup.Run) + " " + setup.Summary()
	}
	return p.Before.NoVerdict
}

// gaps lists what could not be established.
func (p Proof) gaps() []string {
	var gaps []string
	if p.Base == p.Head {
		gaps = append(gaps, "any change: HEAD is part of the base; name an earlier one with --base, or add --uncommitted")
	}
	if p.BranchChose {
		gaps = append(gaps, "the test command: it comes from the change, as the base has none that works; --test names your own")
	}
	if why := p.NoVerdict(); why != "" {
		gaps = append(gaps, "which tests ran on the base, as it gives no verdict: "+why)
	}
	for _, result := range p.After.Results {
		if result.Tests == nil && !result.Blocks() {
			gaps = append(gaps, "single tests: no test runner was recognised, so the exit code decides; `test_report` can name a JUnit file")
		}
	}
	return gaps
}

// Summary returns the lines that say what ran, and what that shows.
func (p Proof) Summary() []string {
	side := func(name, commit string, r acceptance.Report) string {
		if r.Setup != nil {
			return fmt.Sprintf("%s %.7s: setup %s", name, commit, r.Setup.Summary())
		}
		result := r.Results[0]
		return fmt.Sprintf("%s %.7s: %s %s, %s", name, commit, report.Code(result.Run), result.Summary(), result.Basis())
	}
	lines := []string{side("base  ", p.Base, p.Before), side("change", p.Head, p.After)}
	for _, gap := range p.gaps() {
		lines = append(lines, "not checked: "+gap)
	}
	var verdict []string
	switch {
	case !p.After.Passed():
		verdict = append(verdict, "not proved")
	case p.After.Results[0].Altered():
		verdict = append(verdict, "altered: it passes only with the reasons given")
	case p.After.Results[0].Fails():
		verdict = append(verdict, "excused: "+p.After.Results[0].Excuse())
	default:
		verdict = append(verdict, "passed")
	}
	if tested := p.After.Tested; tested != nil {
		verdict = append(verdict, tested.Summary())
	}
	return append(lines, strings.Join(verdict, "; "))
}
