package acceptance

import (
	"cmp"
	"fmt"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
)

// Why a round needs a person. All but the first are also the class of the
// finding that says so.
const (
	RuleExtension  = "extension"  // a finding goes beyond the contract
	RuleRoundCap   = "round-cap"  // the attempt budget is spent
	RuleRecurrence = "recurrence" // a criterion keeps failing at new cases
	RuleReviewer   = "reviewer"   // the judge's own verdict is escalate
)

// Ask is one question that a round has for a person.
type Ask struct {
	Finding   agc.Finding // its remedy lists the choices
	Rule      string
	Owner     string
	Criterion string // "" if it is about none
}

// Asks returns what the last round needs people for.
func (c *Chain) Asks() []Ask {
	round := c.LastRound()
	if round == nil {
		return nil
	}
	var asks []Ask
	for _, f := range round.Findings {
		if f.Remedy.Kind != agc.RemedyDecide {
			continue
		}
		ask := Ask{Finding: f, Rule: f.Class, Owner: f.Remedy.Ask}
		switch {
		case isExtension(f) && f.Class == Undeclared:
			ask.Rule = RuleExtension
		case isExtension(f):
			ask.Rule, ask.Criterion = RuleExtension, f.Class
		case f.Class == RuleRecurrence:
			ask.Criterion = f.Location
		}
		asks = append(asks, ask)
	}
	return asks
}

// owner returns who decides about a criterion, which may be nil.
func (j *Judgment) owner(c *aac.Criterion) string {
	if c != nil && c.Owner != "" {
		return c.Owner
	}
	return cmp.Or(j.in.Owner, "owner")
}

// answers returns the remedy of an extension to a criterion, which may be nil.
func (j *Judgment) answers(c *aac.Criterion) agc.Remedy {
	options := []string{
		"grow: add this finding to the contract as a new criterion, for the builder to meet",
		"close: amend the criteria so that they decide this whole kind of case",
		"narrow: add your note to Out of scope, and drop this finding",
	}
	if c != nil && c.ID != Regression {
		options[0] = "grow: add this case to " + c.ID + ", for the builder to meet"
		options[1] = "close: amend " + c.ID + " into a closed list and an invariant that decide this whole kind of case"
		options[2] = "narrow: restate " + c.ID + " as your note, and drop this finding"
	}
	return agc.Remedy{Kind: agc.RemedyDecide, Ask: j.owner(c), Options: options}
}

// ask returns the finding behind an escalation that is no extension. It is
// advisory because AAC takes any blocking finding outside the contract for one.
func (j *Judgment) ask(rule string, c *aac.Criterion, what, why string) agc.Finding {
	f := agc.Finding{
		ID:       fmt.Sprintf("%s/%s/round-%d", j.gate, rule, j.attempt.N),
		Class:    rule,
		Location: j.in.ReviewPath,
		What:     what,
		Why:      why,
		Severity: agc.Advisory,
		Remedy: agc.Remedy{Kind: agc.RemedyDecide, Ask: j.owner(c), Options: []string{
			string(state.ReturnToImplement) + ": give the builder another round",
			string(state.ReReview) + ": have the judge look again, with your note",
			string(state.RePlan) + ": have the plan or its criteria amended",
		}},
		Check: agc.Check{Kind: agc.CheckCondition, Condition: "A person has resolved the escalation."},
	}
	if c != nil {
		f.ID, f.Location = f.ID+"/"+c.ID, c.ID
	}
	return f
}

// recurrences asks about each criterion, judgments aside, that blocks at a new
// case in this round and did so in the last.
func (j *Judgment) recurrences(findings []agc.Finding) []agc.Finding {
	previous := j.in.Chain.LastRound()
	if previous == nil {
		return nil
	}
	before, now := newlyBlocked(previous.Findings), newlyBlocked(findings)
	var asks []agc.Finding
	for i, c := range j.in.Contract.Criteria {
		if c.Kind != aac.Judgment && before[c.Class] && now[c.Class] {
			asks = append(asks, j.ask(RuleRecurrence, &j.in.Contract.Criteria[i],
				c.ID+" has failed at a new case in two rounds running.",
				"Mending one case at a time is not converging, so the approach or the criterion may be wrong."))
		}
	}
	return asks
}

// newlyBlocked returns the classes that have a new, declared, blocking finding.
func newlyBlocked(findings []agc.Finding) map[string]bool {
	classes := map[string]bool{}
	for _, f := range findings {
		if f.Blocks() && !isExtension(f) && f.Status == agc.StatusNew {
			classes[f.Class] = true
		}
	}
	return classes
}
