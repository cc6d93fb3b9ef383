package acceptance

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
)

// note is the class of an advisory finding that cites no criterion.
const note = "note"

// take sorts a finding that does not yet block in the chain: it is advisory, is
// against a criterion, or is an extension.
func (j *Judgment) take(f artifact.Finding) {
	title := cmp.Or(f.Title, f.ID)
	it := item{number: f.ID, Finding: agc.Finding{
		Class:    note,
		Location: cmp.Or(f.Where, j.in.ReviewPath+"#"+f.ID),
		What:     title,
		Why:      cmp.Or(f.Scenario, title),
		Severity: agc.Advisory,
		Remedy:   delegate(state.Implementer),
		Check:    agc.Check{Kind: agc.CheckCondition, Condition: "The judge finds " + f.ID + " resolved."},
	}}
	criterion := j.cited(f)
	if criterion != nil {
		it.Class, it.Criterion = criterion.Class, criterion.ID
	}
	if !j.report.blocks(f.Severity) || j.excused(f.Check) {
		it.ID = declaredID(j.gate, it)
		j.add(it)
		return
	}
	if !j.wellFormed(f, criterion) {
		return
	}
	it.Severity = agc.Blocking
	if f.Check != "" {
		it.Check = agc.Check{Kind: agc.CheckCommand, Run: f.Check}
	}
	switch {
	case criterion == nil, j.late(f, criterion):
		it.Class, it.Criterion = Undeclared, ""
		j.extend(it, f, nil)
	case criterion.Kind == aac.Judgment:
		it.ID = declaredID(j.gate, it)
		j.add(it)
	default:
		name, ok := j.in.Sources.declaredCase(criterion, f.Case)
		if !ok {
			j.extend(it, f, criterion)
			return
		}
		it = atCase(it, f, caseLocation(criterion, name))
		it.ID = declaredID(j.gate, it)
		j.add(it)
	}
}

// excused reports whether a probe is only the regression that was red on the base.
func (j *Judgment) excused(probe string) bool {
	done := j.in.Chain.LastDone()
	return done != nil && slices.ContainsFunc(done.Results, func(r Result) bool {
		return r.Advisory && r.Status != Passed && r.Run == probe
	})
}

// atCase moves a finding's location to its case, and keeps its place in the code.
func atCase(it item, f artifact.Finding, location string) item {
	it.Location = location
	if f.Where != "" {
		it.What += " (" + f.Where + ")"
	}
	return it
}

// extend takes in an extension to a criterion, which is nil for an undeclared one.
func (j *Judgment) extend(it item, f artifact.Finding, criterion *aac.Criterion) {
	if given(f.Case) {
		it = atCase(it, f, it.Class+"#"+f.Case)
	}
	it.ID = fmt.Sprintf("%s/%s/round-%d/%s", j.gate, RuleExtension, j.attempt.N, it.number)
	it.Remedy = j.answers(criterion)
	j.add(it)
}

// given reports whether a field says anything.
func given(field string) bool { return strings.Trim(field, "-—– ") != "" }

// cited returns the contract's criterion that a finding names, or nil.
func (j *Judgment) cited(f artifact.Finding) *aac.Criterion {
	word, _, _ := strings.Cut(f.Criterion, " ")
	word = strings.TrimRight(word, ".,;:")
	for i, c := range j.in.Contract.Criteria {
		if strings.EqualFold(c.ID, word) {
			return &j.in.Contract.Criteria[i]
		}
	}
	return nil
}

// wellFormed reports whether a blocking finding has the lines that decide where
// it goes, and bounces the report if not.
func (j *Judgment) wellFormed(f artifact.Finding, criterion *aac.Criterion) bool {
	before := len(j.bounce)
	need := func(label, value, why string) {
		if value == "" {
			j.reject("missing-label", f.At, f.ID+"."+label, why, "%s blocks, but has no line - **%s:**", f.ID, label)
		}
	}
	need("Criterion", f.Criterion, "Only a declared criterion can send work back. Name one of "+strings.Join(j.in.Contract.Classes(), ", ")+", or none.")
	switch {
	case criterion == nil:
	case criterion.Kind != aac.Judgment:
		need("Case", f.Case, "A finding against "+criterion.ID+" names the case or row that fails.")
		need("Check", f.Check, "A finding against "+criterion.ID+" gives a command that fails now and exits 0 once the defect is fixed.")
	case criterion.ID == Defect && j.attempt.N > 1:
		need("Where", f.Where, "After round 1, a defect's path and line decide whether it goes to the builder or to the owner.")
	}
	return len(j.bounce) == before
}

// late reports whether a finding is a new defect in code that an earlier round
// saw and let pass.
func (j *Judgment) late(f artifact.Finding, criterion *aac.Criterion) bool {
	if criterion.ID != Defect || j.attempt.N == 1 || j.in.Changed == nil || j.report.wasEarlier(f.ID) {
		return false
	}
	// The whole text comes first, for a path with spaces in it.
	words := strings.FieldsFunc(f.Where, func(r rune) bool { return strings.ContainsRune(" ,;`", r) })
	for _, word := range append([]string{f.Where}, words...) {
		if j.changed(word) || j.changed(strings.Trim(word, `()"'.`)) {
			return false
		}
	}
	return true
}

// changed reports whether a place such as a.go, a.go:12, a.go:12-20 or a.go#L12
// has changed since the last round.
func (j *Judgment) changed(place string) bool {
	const longestRange = 2000
	file, lines := place, ""
	if at := strings.IndexAny(place, ":#"); at >= 0 {
		file, lines = place[:at], place[at+1:]
	}
	file = strings.TrimPrefix(file, "./")
	lines, _, _ = strings.Cut(strings.NewReplacer("L", "", "–", "-").Replace(lines), ":")
	lines, _, _ = strings.Cut(lines, " ")
	from, to, _ := strings.Cut(strings.TrimRight(lines, ","), "-")
	first, _ := strconv.Atoi(from)
	final, _ := strconv.Atoi(to)
	if first <= 0 || final-first > longestRange {
		return j.in.Changed(file, 0)
	}
	for n := range max(final-first, 0) + 1 {
		if j.in.Changed(file, first+n) {
			return true
		}
	}
	return false
}
