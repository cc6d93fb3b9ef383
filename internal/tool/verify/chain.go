package verify

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/run/snapshot"
)

func chainRules() []agc.Rule {
	return slices.DeleteFunc(slices.Concat(agc.Rules(), aac.Rules()), func(r agc.Rule) bool { return r.Warning })
}

// checkChains holds each unit's contracts and rounds to the rules of AGC and AAC.
func (a *audit) checkChains() error {
	names := a.s.Names(func(name string) bool {
		matches, _ := path.Match(snapshot.ChainsDir+"*/*.json", name)
		return matches
	})
	files, err := snapshot.NewLoader(a.store).Read(a.s, names...)
	if err != nil {
		return err
	}
	// Among the files of one series, the longer name has the higher number.
	slices.SortFunc(names, func(x, y string) int { return cmp.Or(len(x)-len(y), strings.Compare(x, y)) })
	chains := map[string][]agc.Document{}
	for _, name := range names {
		chains[path.Dir(name)] = append(chains[path.Dir(name)], agc.Document{Name: a.place.Path(name), Data: files[name]})
	}
	for _, unit := range slices.Sorted(maps.Keys(chains)) {
		contracts, rounds := aac.Split(chains[unit])
		found := append(agc.ValidateChain(rounds), aac.ValidateChain(contracts, rounds, a.s.Sources.Read)...)
		// Advice on how a contract is worded has no place in an audit.
		found = slices.DeleteFunc(found, func(d agc.Diagnostic) bool { return d.Warning })
		a.Findings = append(a.Findings, found.Findings(chainRules()...)...)
	}
	return nil
}
