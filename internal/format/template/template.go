// Package template holds the ten artifact contracts: the form that an agent fills
// in, and what the gate demands of the result. A repository may replace any of
// them with a file of the same name in its contracts folder.
package template

import (
	"embed"
	"slices"
	"sync"

	"github.com/stile/stile/internal/format/state"
)

// The contracts' names.
const (
	IntentBrief        = "intent-brief.md"
	Spec               = "spec.md"
	Plan               = "plan.md"
	WorkItem           = "work-item.yaml"
	ReviewReport       = "review-report.md"
	VerificationReport = "verification-report.md"
	ReleasePlan        = "release-plan.md"
	State              = "state.yaml"
	DocsDelta          = "docs-delta.md"
	IntegrationProfile = "integration-profile.md"
)

// Names lists the contracts.
func Names() []string {
	return slices.Concat([]string{IntentBrief}, state.Documents(), []string{WorkItem, ReviewReport, State})
}

// Contract is a template and the rules read from it. Sections are named as the
// template spells them. A Contract is shared, and must not be changed.
type Contract struct {
	Name string
	Text string // UTF-8 with LF line ends

	// Required are the sections that every artifact needs, in order.
	Required []string
	// RequiredWhen maps a section to the verdict, in lower case, that makes it required.
	RequiredWhen map[string]string
	// Audit are the sections that a packet folds to their heading.
	Audit []string
	// Readability says whether the READABILITY rules apply to HumanFacing.
	Readability bool
	// HumanFacing maps each section that people read as prose to its cap in words; 0 is no cap.
	HumanFacing map[string]int

	// Keys are the top-level keys of a YAML template, in order.
	Keys []string
}

// Set is the contracts in force. The zero value holds the built-in ones. A Set is
// safe for concurrent use, and parses a template only when it is first asked for.
type Set struct {
	own map[string]func() *Contract
}

// With returns the built-in contracts with a repository's own in their place.
// Files are keyed by name, and those that name no contract are ignored.
func With(files map[string][]byte) Set {
	own := map[string]func() *Contract{}
	for name, raw := range files {
		if slices.Contains(Names(), name) {
			own[name] = sync.OnceValue(func() *Contract { return override(Set{}.Get(name), raw) })
		}
	}
	return Set{own}
}

// Get returns the named contract, or nil if no contract has that name.
func (s Set) Get(name string) *Contract {
	if get := s.own[name]; get != nil {
		return get()
	}
	if get := builtIn()[name]; get != nil {
		return get()
	}
	return nil
}

//go:embed contracts
var embedded embed.FS

var builtIn = sync.OnceValue(func() map[string]func() *Contract {
	contracts := map[string]func() *Contract{}
	for _, name := range Names() {
		contracts[name] = sync.OnceValue(func() *Contract {
			text, err := embedded.ReadFile("contracts/" + name)
			if err != nil {
				panic(err) // Names and the embedded folder disagree: the build is broken.
			}
			return parse(name, text)
		})
	}
	return contracts
})
