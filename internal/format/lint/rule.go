package lint

import (
	"slices"
	"sync"

	"github.com/stile/stile/agc"
)

// Rule is a class of finding, with all that "stile explain" and the rules page say of it.
type Rule struct {
	Class string
	// Advisory rules need judgment, and block only a strict checker.
	Advisory     bool
	Demand       string // what must hold, as one sentence
	Why          string // as one sentence
	Detail       string
	Wrong, Right string // an example

	// A rule has one of these. applyCommit says what is wrong, or returns "".
	apply       func(*subject)
	applyCommit func(Commit) string
}

// Severity returns the weight of the rule's findings.
func (r Rule) Severity(strict bool) agc.Severity {
	if r.Advisory && !strict {
		return agc.Advisory
	}
	return agc.Blocking
}

var allRules = sync.OnceValue(func() []Rule {
	return slices.Concat(
		sectionRules(), placeholderRules(), grammarRules(), schemaRules(), linkRules(), taskRules(),
		readabilityRules(), coverageRules(), judgmentRules(), commitRules(),
	)
})

// Rules returns the rules of artifacts and of commits.
func Rules() []Rule { return slices.Clone(allRules()) }
