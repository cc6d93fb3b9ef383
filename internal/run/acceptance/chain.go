package acceptance

import (
	"fmt"
	"path"
	"slices"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
)

// Chain is all that has been agreed, checked and judged for one unit. A nil
// chain is an empty one. No method changes it: those that add to it return the
// file to store.
type Chain struct {
	Unit      string
	Contracts []*aac.Contract // by revision
	Rounds    []agc.Response
	Done      []Report
	Base      *Report // the checks before any work; nil until they have run
}

func (c *Chain) orEmpty() *Chain {
	if c == nil {
		return &Chain{}
	}
	return c
}

func last[T any](items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return &items[len(items)-1]
}

// Latest returns the newest revision of the contract, or nil.
func (c *Chain) Latest() *aac.Contract {
	if latest := last(c.orEmpty().Contracts); latest != nil {
		return *latest
	}
	return nil
}

// LastRound returns the newest round, or nil.
func (c *Chain) LastRound() *agc.Response { return last(c.orEmpty().Rounds) }

// LastDone returns the newest done report, or nil.
func (c *Chain) LastDone() *Report { return last(c.orEmpty().Done) }

// LastJudged returns the commit that the newest round judged, or "".
func (c *Chain) LastJudged() string {
	if round := c.LastRound(); round != nil {
		for _, link := range round.Related {
			if link.Rel == relJudged {
				return link.ID
			}
		}
	}
	return ""
}

// Revise returns the contract to dispatch with, given the one just compiled, and
// the file to store if that is a new revision.
//
// A revision may have one round with an extension, and no two may share a
// fingerprint. So where an owner's answer leaves the criteria as they are, or
// they return to an earlier form, the new revision says that it reaffirms them.
func (c *Chain) Revise(compiled *aac.Contract) (*aac.Contract, *Stored) {
	c = c.orEmpty()
	if latest := c.Latest(); latest != nil && reaffirm(latest, "").Fingerprint == compiled.Fingerprint && !c.extended(latest) {
		return latest, nil
	}
	revision, note := len(c.Contracts)+1, ""
	if slices.ContainsFunc(c.Contracts, func(old *aac.Contract) bool { return old.Fingerprint == compiled.Fingerprint }) {
		note = fmt.Sprintf("reaffirmed in revision %d", revision)
	}
	next := reaffirm(compiled, note)
	next.Revision = revision
	if latest := c.Latest(); latest != nil {
		next.ID = latest.ID // even if the run has been renamed
	}
	file := store(path.Base(compiled.ID), fmt.Sprintf(contractName, revision), next)
	return next, &file
}

// reaffirm returns a copy of a contract with note as the authority of its
// defect criterion, which otherwise has none.
func reaffirm(c *aac.Contract, note string) *aac.Contract {
	next := *c
	next.Criteria = slices.Clone(c.Criteria)
	if defect := next.ByClass(Defect); defect != nil && defect.Authority != note {
		defect.Authority = note
		next.Fingerprint = aac.Fingerprint(next.Criteria)
	}
	return &next
}

// extended reports whether a revision has spent its extension budget.
func (c *Chain) extended(contract *aac.Contract) bool {
	return slices.ContainsFunc(c.Rounds, func(r agc.Response) bool {
		return r.Gate.Version == contract.Fingerprint && slices.ContainsFunc(r.Findings, isExtension)
	})
}

// nextAttempt numbers the next round. A round that did not block was followed
// by a person's decision, which buys at least two more.
func (c *Chain) nextAttempt() agc.Attempt {
	round := c.LastRound()
	if round == nil {
		return agc.Attempt{N: 1, Budget: agc.DefaultBudget}
	}
	next := agc.Attempt{N: round.Attempt.N + 1, Budget: round.Attempt.Budget}
	if round.Verdict != agc.Block {
		next.Budget = max(next.Budget, round.Attempt.N+2)
	}
	return next
}
