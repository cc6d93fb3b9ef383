package acceptance

import (
	"slices"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
)

// named returns the finding for a brief, under the name that it has in the
// review, in the builder's notes and among the checks: F2, for one.
func (it item) named() agc.Finding {
	it.Location = it.number + " at " + it.Location
	return it.Finding
}

// ForJudge returns the findings that the next round is to rule on: those of the
// last that the contract declares, and its advisory ones.
func (c *Chain) ForJudge(contract *aac.Contract) []agc.Finding {
	var findings []agc.Finding
	for _, it := range slices.Concat(declared(c.LastRound(), contract), slices.DeleteFunc(items(c.LastRound()), item.Blocks)) {
		findings = append(findings, it.named())
	}
	return findings
}

// ToMend returns [Chain.ForBuilder] by name, and what failed in done, which may
// be nil. A finding whose probe failed is listed once, with the probe's output.
// A command that the unit no longer has is left out.
func (c *Chain) ToMend(contract *aac.Contract, done *Report) []agc.Finding {
	var failed Report
	if done != nil {
		commands := c.Commands(contract)
		failed = *done
		failed.Results = slices.DeleteFunc(slices.Clone(done.Results), func(r Result) bool {
			return !slices.ContainsFunc(commands, func(command Command) bool { return command.Run == r.Run })
		})
	}
	var findings []agc.Finding
	for _, it := range declared(c.LastRound(), contract) {
		at := slices.IndexFunc(failed.Results, func(r Result) bool { return r.Probe && r.Run == it.Check.Run && r.Blocks() })
		if at >= 0 {
			it.Why += "\nIts check still fails: " + failed.Results[at].Blocking()[0].Why
			failed.Results = slices.Delete(failed.Results, at, at+1)
		}
		findings = append(findings, it.named())
	}
	return append(findings, failed.Findings()...)
}
