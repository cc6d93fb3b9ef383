package acceptance

import (
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/text/words"
)

// Request is something that a person has asked for since the plan.
type Request struct {
	ID, Words, By string
	Tasks         []string // that are to meet it; none means all
}

// requestAuthority opens the authority of a request's criterion.
const requestAuthority = "request"

// criterion states a request in the person's own words. Every unit holds it, so
// that no task undoes what another was asked to do.
func (r Request) criterion() aac.Criterion {
	authority, condition := requestAuthority, "A judge finds the owner's request met. It outranks the intent, the spec and earlier requests."
	if len(r.Tasks) > 0 {
		authority += " for " + strings.Join(r.Tasks, ", ")
		condition += " It is for " + words.List(r.Tasks) + " to meet, and for any other task not to undo."
	}
	return aac.Criterion{
		ID: r.ID, Class: r.ID, Kind: aac.Judgment, Statement: r.Words, Owner: r.By, Authority: authority,
		Checks: []agc.Check{{Kind: agc.CheckCondition, Condition: condition}},
	}
}

// Approves reports whether the last round, if there is one, approved the work
// under a contract. A request that came later counts against that only if it is
// for this unit alone: a builder that found nothing to do for one that others
// share costs no second review.
func (c *Chain) Approves(contract *aac.Contract) bool {
	round := c.LastRound()
	if round == nil {
		return true
	}
	at := slices.IndexFunc(c.Contracts, func(old *aac.Contract) bool { return old.Fingerprint == round.Gate.Version })
	if round.Verdict != agc.Allow || contract == nil || at < 0 {
		return false
	}
	own := func(contract *aac.Contract) string {
		return aac.Fingerprint(slices.DeleteFunc(slices.Clone(reaffirm(contract, "").Criteria), func(criterion aac.Criterion) bool {
			return strings.HasPrefix(criterion.Authority, requestAuthority) && criterion.Authority != requestAuthority+" for "+c.Unit
		}))
	}
	return own(c.Contracts[at]) == own(contract)
}
