package view

import (
	"context"
	"slices"
	"sync"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// row is what is kept of one place that may hold a run.
type row struct {
	Commit string
	// Folder is set for a finished run on the default branch, and then stands in
	// for Commit, which moves with every change to that branch.
	Folder    string `json:",omitempty"`
	OnDefault bool   `json:",omitempty"`
	Kept      string `json:",omitempty"`
	// LandedAt is the base's tip when the run was last seen to be on it.
	LandedAt string `json:",omitempty"`
	Base     state.Base
	// Contracts is the id of the base's contracts. Tips is set if the answer also
	// rests on where the base and the default branch are.
	Contracts string `json:",omitempty"`
	Tips      string `json:",omitempty"`

	Run   *Run   `json:",omitempty"` // nil if the place holds no run
	Items []Item `json:",omitempty"`
	// Today is the use on the last day of the run's ledger, and NextUSD the
	// estimate of the job that it would start.
	Today   next.DayUse `json:",omitzero"`
	NextUSD *float64    `json:",omitempty"`
	// Forks are the commits at which the run left its base, and LagAt is the
	// base's tip when Run.Behind was counted.
	Forks []string `json:",omitempty"`
	LagAt string   `json:",omitempty"`
}

func (r *row) holds(ctx context.Context, place record.Run, bases *bases) bool {
	if r == nil || r.OnDefault != place.Landed || r.Kept != place.Kept || r.Commit != place.Commit && (r.Folder == "" || r.Folder != place.Folder) {
		return false
	}
	base := bases.of(ctx, r.Base)
	if r.LandedAt != "" && r.LandedAt != base.tip {
		if !bases.noRevert(ctx, r.LandedAt, base.tip) {
			return false
		}
		r.LandedAt = base.tip
	}
	return r.Run == nil || r.Contracts == base.contracts && (r.Tips == "" || r.Tips == base.tip+bases.store.Default.Commit)
}

// fill makes a row of a snapshot, and notes what else the answer rests on.
func (v *Viewer) fill(ctx context.Context, r *row, s *snapshot.Snapshot, bases *bases) {
	policy := v.policy(ctx)
	step := next.Derive(s, policy)
	r.Run = summarize(s, step, policy)
	r.Run.Title = v.title(s)
	r.Items = v.items(s, step, r.Run.Updated)
	if len(step.Jobs) > 0 {
		r.NextUSD = &step.Jobs[0].EstimateUSD
	}
	if s.State != nil {
		r.Base, r.Today = s.State.Base, next.LastDay(s.State.Budget.Ledger)
	}
	base := bases.of(ctx, r.Base)
	r.Contracts = base.contracts
	if s.State == nil {
		return
	}
	if s.Run.Landed && s.Terminal() {
		r.Folder = s.Run.Folder
	}
	if s.Landed() {
		r.LandedAt = base.tip
	} else {
		r.Run.Parent, _ = v.store.Parent(ctx, r.Base) // one that cannot be read holds nothing back
	}
	stacked := v.store.Layout.SlugOf(r.Base.Ref) != ""
	if stacked && r.Run.Parent == "" {
		if onward, err := v.store.BaseBranch(ctx, r.Base); err == nil {
			r.Run.Base = onward.Name
		}
	}
	// A stacked run waits for its parent, and a reverted one for someone to take it up again.
	if r.Run.Parent != "" || s.Revert != nil && !takenUp(s) {
		r.Items = slices.DeleteFunc(r.Items, func(item Item) bool { return item.Kind == next.KindReady })
	}
	if restsOnTips(s, stacked) {
		r.Tips = base.tip + bases.store.Default.Commit
	}
}

// restsOnTips reports whether a run's summary can change when only its base or
// the default branch moves: approvers come from the one, and the other decides
// the diff and whether the run, or its parent, has landed.
func restsOnTips(s *snapshot.Snapshot, stacked bool) bool {
	if s.Revert != nil || slices.ContainsFunc(s.Decisions, func(d snapshot.Decision) bool { return d.Doubt != "" }) {
		return true
	}
	bound, _ := s.Bound(state.G2)
	return !s.Landed() && (stacked || s.Run.Kept != "" || s.State.Phase == state.PhaseDone || bound != nil && bound.Code() != s.Code)
}

// takenUp reports whether a reverted run has had a decision since its revert,
// so that it is meant to land again.
func takenUp(s *snapshot.Snapshot) bool {
	last := s.Last(func(snapshot.Decision) bool { return true })
	return last != nil && last.Action != trust.Land && last.At > state.Timestamp(s.Revert.Time)
}

// bases looks up each base once.
type bases struct {
	store *record.Store
	mu    sync.Mutex
	known map[string]base
	// calm says, of two tips of a base, whether nothing was reverted between them.
	calm map[[2]string]bool
}

func (b *bases) noRevert(ctx context.Context, then, now string) bool {
	calm, ok := b.calm[[2]string{then, now}]
	if !ok {
		if b.calm == nil {
			b.calm = map[[2]string]bool{}
		}
		calm = b.store.ArrivalsHold(ctx, then, now)
		b.calm[[2]string{then, now}] = calm
	}
	return calm
}

type base struct{ tip, contracts string }

// of returns a run's base. One that cannot be read comes back empty, which no
// row was made with.
func (b *bases) of(ctx context.Context, of state.Base) base {
	b.mu.Lock()
	defer b.mu.Unlock()
	found, ok := b.known[of.Ref]
	if !ok {
		found.tip, _ = b.store.BaseTip(ctx, of)
		found.contracts, _ = b.store.Repo.Lookup(found.tip + ":" + b.store.Layout.ContractsDir)
		if b.known == nil {
			b.known = map[string]base{}
		}
		b.known[of.Ref] = found
	}
	return found
}
