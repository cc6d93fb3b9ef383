package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
)

// past is a role's sweeps so far, oldest first.
type past struct {
	role   state.Role
	sweeps []Sweep
	// taken holds every slug that a new sweep could clash with.
	taken map[string]bool
}

func readPast(ctx context.Context, store *record.Store, role state.Role) (past, error) {
	places, err := store.List(ctx)
	p := past{role: role, taken: map[string]bool{}}
	for _, place := range places {
		if !strings.HasPrefix(place.Slug, string(role)+"-") {
			continue
		}
		p.taken[place.Slug] = true
		switch s, err := store.Sweep(place); {
		case err == nil:
			// The place, not the file, says which sweep this is.
			s.Slug, s.Role = place.Slug, role
			p.sweeps = append(p.sweeps, Sweep{s, place})
		case errors.Is(err, fs.ErrNotExist) || place.Landed:
			// A run may have such a name, and what has been merged is over.
		default:
			return p, fmt.Errorf("%s: %w; mend the file, or delete the branch", place.Branch, err)
		}
	}
	slices.SortStableFunc(p.sweeps, func(a, b Sweep) int { return cmp.Compare(a.At, b.At) })
	return p, err
}

// current returns the sweep that stands in the way of a new one.
// A sweep counts as merged once the default branch has its
// folder, so a squash or a rebase does as well as a merge.
func (p past) current() (Sweep, bool) {
	for _, s := range p.sweeps {
		if s.awaitsMerge() || s.Result == "" && !s.Place.Landed {
			return s, true
		}
	}
	return Sweep{}, false
}

// lastMerged returns the newest finished sweep that a person has approved.
func (p past) lastMerged() (Sweep, bool) {
	for _, s := range slices.Backward(p.sweeps) {
		if s.Place.Landed && s.Result == state.SweepReady {
			return s, true
		}
	}
	return Sweep{}, false
}

func (p past) meanCosts() map[state.Role]float64 {
	var ledger []state.Entry
	for _, s := range p.sweeps {
		ledger = append(ledger, s.Ledger...)
	}
	return next.MeanCosts(ledger)
}

// begin returns a new sweep of the default branch, of which nothing is written yet.
func (p past) begin(store *record.Store, every string) (Sweep, error) {
	if store.Default.Commit == "" {
		return Sweep{}, fault.Usagef("the %s has nothing to read: %s has no commit yet", p.role, store.Default.Name)
	}
	now := time.Now()
	name := string(p.role) + "-" + next.Day(now)
	slug := name
	for n := 2; p.taken[slug]; n++ {
		slug = fmt.Sprintf("%s-%d", name, n)
	}
	s := &state.Sweep{Slug: slug, Role: p.role, Every: every, At: state.Timestamp(now), Commit: store.Default.Commit}
	limit := store.Manifest.BudgetUSD
	if p.role == state.Historian {
		limit = cmp.Or(store.Manifest.Schedules[manifest.ScheduleHistorian].CostLimitUSD, limit)
		if last, ok := p.lastMerged(); ok {
			s.CoveringSince, s.Since = last.At, last.sweptCommit(store)
		}
	}
	if limit > 0 {
		s.LimitUSD = &limit
	}
	return Sweep{s, store.At(slug, store.Default.Commit)}, nil
}

// sweptCommit returns the commit that the sweep read, or "" if this clone lacks it.
func (s Sweep) sweptCommit(store *record.Store) string {
	if !record.IsObjectID(s.Commit) {
		return ""
	}
	id, _ := store.Repo.Lookup(s.Commit + "^{commit}") // without it, the next sweep reads everything
	return id
}

// nothingNew reports whether all that has changed since the last merged sweep
// began is what that sweep edited.
func (p past) nothingNew(store *record.Store) bool {
	last, ok := p.lastMerged()
	if !ok || last.sweptCommit(store) == "" {
		return false
	}
	changes, err := store.CodeChanges(last.Commit, store.Default.Commit)
	return err == nil && !slices.ContainsFunc(changes, func(c git.Entry) bool { return !slices.Contains(last.Changed, c.Path) })
}
