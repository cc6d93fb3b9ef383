package decision

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

// Queue returns the named runs in the order in which they can land: as given,
// but each after the run that it is stacked on.
func (d *Desk) Queue(ctx context.Context, slugs []string) ([]string, error) {
	var runs []*snapshot.Snapshot
	for _, slug := range slugs {
		s, err := d.loader.Find(ctx, slug)
		if err != nil {
			return nil, err
		}
		runs = append(runs, s)
	}
	return d.parentsFirst(ctx, runs, false)
}

// Ready is [Desk.Queue] for every run that can land, in the order of their
// approvals. It leaves out a run that was reverted, and one that waits for its parent.
func (d *Desk) Ready(ctx context.Context) ([]string, error) {
	runs, err := d.skimAll(ctx)
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(s *snapshot.Snapshot) bool {
		return s.State.Phase != state.PhaseDone || s.Frontier() != nil || s.Landed() || s.Revert != nil
	})
	slices.SortStableFunc(runs, func(a, b *snapshot.Snapshot) int {
		return strings.Compare(a.State.Gates[state.G2].At, b.State.Gates[state.G2].At)
	})
	return d.parentsFirst(ctx, runs, true)
}

// skimAll returns the runs that have a branch or a kept record, and can be read.
func (d *Desk) skimAll(ctx context.Context) ([]*snapshot.Snapshot, error) {
	places, err := d.store.List(ctx)
	if err != nil {
		return nil, err
	}
	var runs []*snapshot.Snapshot
	for _, place := range places {
		if !place.HasBranch() && place.Kept == "" {
			continue
		}
		s, err := d.loader.Skim(ctx, place)
		if err != nil && !errors.Is(err, snapshot.ErrNoState) {
			return nil, err
		}
		if err == nil && s.Problem == "" && s.Sweep == nil {
			runs = append(runs, s)
		}
	}
	return runs, nil
}

// parentsFirst orders runs for landing, each once. With onlyWhole it drops those
// whose parent is not to land before them.
func (d *Desk) parentsFirst(ctx context.Context, runs []*snapshot.Snapshot, onlyWhole bool) ([]string, error) {
	parents := map[string]string{}
	for _, s := range runs {
		parent := ""
		if s.State != nil {
			var err error
			if parent, err = d.store.Parent(ctx, s.State.Base); err != nil {
				return nil, err
			}
		}
		parents[s.Run.Slug] = parent
	}
	var order []string
	var add func(slug string)
	add = func(slug string) {
		parent, waiting := parents[slug]
		if !waiting {
			return
		}
		delete(parents, slug)
		add(parent)
		if !onlyWhole || parent == "" || slices.Contains(order, parent) {
			order = append(order, slug)
		}
	}
	for _, s := range runs {
		add(s.Run.Slug)
	}
	return order, nil
}
