package snapshot

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
)

// contracted is the part of a [Unit] that follows from its chain and the run's criteria.
type contracted struct {
	chain    *acceptance.Chain
	basis    string
	contract *aac.Contract
	// fingerprint is that of the criteria alone, whatever their place in the chain.
	fingerprint string
	revision    *acceptance.Stored
	commands    []acceptance.Command
	err         error
}

// contractor returns the function that reads a unit's chain and compiles its contract.
func (l *Loader) contractor(s *Snapshot) func(unit string) (contracted, error) {
	chainFiles := map[string][]string{}
	for _, name := range s.Names(func(name string) bool { return strings.HasPrefix(name, ChainsDir) }) {
		unit, _, _ := strings.Cut(strings.TrimPrefix(name, ChainsDir), "/")
		chainFiles[unit] = append(chainFiles[unit], name)
	}
	criteria, sources := l.identifyCriteria(s), sync.OnceValue(s.Sources.Allotted)
	return func(unit string) (contracted, error) {
		return l.contracts.get(criteria+unit+"\x00"+s.identify(chainFiles[unit]), func() (contracted, error) {
			raw, err := l.Read(s, chainFiles[unit]...)
			if err != nil {
				return contracted{}, err
			}
			chains, err := acceptance.LoadChains(raw)
			if err != nil {
				return contracted{}, fault.Usagef("%s: %w", s.Run.Dir, err)
			}
			c := contracted{chain: cmp.Or(chains[unit], &acceptance.Chain{Unit: unit})}
			if unit != acceptance.RunUnit {
				c.basis = sources().Basis(unit)
			}
			compiled, err := sources().Compile(unit)
			c.err = err
			if err == nil {
				c.contract, c.revision = c.chain.Revise(compiled)
				c.fingerprint, c.commands = compiled.Fingerprint, c.chain.Commands(c.contract)
			}
			return c, nil
		})
	}
}

// identifyCriteria returns a digest of all that contracts are compiled from. A
// builder's notes are no part of that.
func (l *Loader) identifyCriteria(s *Snapshot) string {
	parts := []string{s.Run.Dir, s.identify([]string{BriefFile, SpecFile, AcceptanceFile}), fmt.Sprint(s.Sources.Patch, s.Sources.Test, s.Sources.Requests)}
	plan := Parts{}
	if err := l.addPlanParts(s, plan); err != nil {
		return s.Run.Commit
	}
	return record.Digest(append(parts, plan.Digest())...)
}
