package acceptance

import (
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
)

// takeEarlier takes into the round those findings of the report's earlier rounds
// that still stand. The rest are carried as closed.
func (j *Judgment) takeEarlier() {
	recorded, open, seen := map[string]item{}, map[string]bool{}, map[string]bool{}
	rounds := j.in.Chain.orEmpty().Rounds
	for i := range rounds {
		for _, it := range items(&rounds[i]) {
			recorded[it.number], open[it.number] = it, i == len(rounds)-1
		}
	}
	for _, f := range j.report.fresh {
		seen[f.ID] = true // written anew, so the new text counts
	}
	for _, f := range j.report.earlier {
		resolved, disposed := j.report.resolved[f.ID]
		if seen[f.ID] || resolved || !disposed && !open[f.ID] {
			continue
		}
		seen[f.ID] = true
		switch it := recorded[f.ID]; {
		case it.Blocks():
			j.uphold(it, f, disposed)
		case disposed:
			j.take(f)
		default:
			j.add(it)
		}
	}
}

// uphold takes in a finding that blocked before and has not been resolved, as
// far as the contract still declares it.
func (j *Judgment) uphold(before item, f artifact.Finding, disposed bool) {
	extension := isExtension(before.Finding)
	it, declared := j.restate(before)
	switch {
	case !declared && extension && j.in.Answers[before.ID] == "":
		j.add(before)
	case !declared:
	case !disposed && extension && j.report.verdict == artifact.Approve:
		// The grown contract is what the judge has approved against.
	case !disposed:
		j.reject("disposition", j.report.at, f.ID, "Each round says of every open finding whether it is resolved or stands.",
			"%s is open, but this round has no line - **%[1]s — resolved** or - **%[1]s — stands**", f.ID)
	default:
		if !extension && !j.report.blocks(f.Severity) {
			it.Severity = agc.Advisory
		}
		j.add(it)
	}
}

// restate is [restate] with the domain at hand, so that a row must be in it.
func (j *Judgment) restate(before item) (item, bool) {
	it, declared := restate(before, j.gate, j.in.Contract)
	c := j.in.Contract.ByClass(it.Class)
	if !declared || c.Domain == nil {
		return it, declared
	}
	row, declared := j.in.Sources.declaredCase(c, CaseOf(it.Finding))
	it.Location = caseLocation(c, row)
	if isExtension(before.Finding) {
		it.ID = declaredID(j.gate, it)
	}
	return it, declared
}
