package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/accept"
	"github.com/stile/stile/internal/tool/setup"
)

// roleOf returns the builder's or judge's role that a sub-agent plays, or "". A
// bare "reviewer" may be anybody's, so it counts only in a run's checkout.
func (c call) roleOf(agent string) state.Role {
	for _, role := range []state.Role{state.Implementer, state.Reviewer, state.Verifier} {
		if agent == setup.SubAgentName(role) {
			return role
		} else if agent == string(role) {
			if co, ok := checkoutOf(c.Dir); ok && co.mayBeRun() {
				return role
			}
		}
	}
	return ""
}

// dispatch refuses to start a builder or a judge without the latest contract.
func (c call) dispatch(ctx context.Context) (answer, error) {
	role, brief := c.roleOf(c.input.agent()), c.input.brief()
	if role == "" {
		return answer{}, nil
	}
	store, err := record.Open(ctx, c.Dir)
	if err != nil {
		return answer{}, err
	}
	defer store.Close()
	named, err := namedContracts(ctx, store, brief)
	if err != nil {
		return answer{}, err
	}
	refuse := func(class, what, note string) (answer, error) {
		a, err := c.attempt(c.input.agent(), []agc.Finding{breach(class, c.input.agent(), what, handTo("author of brief"))})
		a.note = note
		return a, err
	}
	if len(named) == 0 {
		return refuse(classNoContract, "Brief names no acceptance contract. Add contract id (`SLUG/TASK`) or path, plus fingerprint.", onOffer(ctx, store))
	}
	i := slices.IndexFunc(named, func(s *accept.Standard) bool { return strings.Contains(brief, s.Contract.Fingerprint) })
	if i < 0 {
		class, what := classOld, "Fingerprint in brief differs from latest revision."
		if !strings.Contains(brief, "sha256:") {
			class, what = classNoContract, "Brief names contract without fingerprint."
		}
		return refuse(class, what, "Put this in brief:\n"+named[0].Contract.Text())
	}
	if _, err := c.attempt(c.input.agent(), nil); err != nil || role != state.Implementer {
		return answer{}, err
	}
	return answer{}, c.remember(func(m *memory) { m.Builders[named[i].Contract.Fingerprint] = named[i].Ref })
}

// namedContracts returns the latest revision of each contract that a brief names.
func namedContracts(ctx context.Context, store *record.Store, brief string) ([]*accept.Standard, error) {
	finder, err := accept.NewFinder(ctx, store)
	if err != nil {
		return nil, err
	}
	var named []*accept.Standard
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(brief, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`,;()[]{}<>=@*", r) }) {
		if word = strings.TrimRight(word, ".:"); seen[word] {
			continue
		}
		seen[word] = true
		standard, err := finder.Find(ctx, word)
		if err != nil {
			return nil, err
		} else if standard != nil {
			named = append(named, standard)
		}
	}
	return named, nil
}

// onOffer lists the contracts of the run that is checked out.
func onOffer(ctx context.Context, store *record.Store) string {
	s, err := accept.CheckedOut(ctx, store)
	if err != nil || s == nil {
		return ""
	}
	var list strings.Builder
	for _, name := range append(s.TaskIDs(), acceptance.RunUnit) {
		if unit := s.Units[name]; unit != nil && unit.Contract != nil {
			fmt.Fprintf(&list, "contract: %s, revision %d, %s\n", unit.Contract.ID, unit.Contract.Revision, unit.Contract.Fingerprint)
		}
	}
	return list.String()
}
