package record

import (
	"context"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
)

// SlugOf returns the slug that a branch's name holds, or "" if it is no run's.
func (l Layout) SlugOf(branch string) string {
	if slug, ok := strings.CutPrefix(branch, l.BranchPrefix); ok && state.ValidSlug(slug) == nil {
		return slug
	}
	return ""
}

// BaseTip returns the newest commit of a run's base. A run that names none, or
// whose base branch is gone, is based on the default branch.
func (s *Store) BaseTip(ctx context.Context, base state.Base) (string, error) {
	if base == (state.Base{}) {
		return s.Default.Commit, nil
	}
	if branch, err := s.BaseBranch(ctx, state.Base{Ref: base.Ref}); err != nil || branch.Commit != "" {
		return branch.Commit, err
	}
	if tip, err := s.Repo.Lookup(base.Ref + "^{commit}"); err != nil || tip != "" {
		return tip, err
	}
	return s.Default.Commit, nil
}

// BaseBranch returns the branch that a run is to be merged into: its base, or the
// default branch once that has taken in a base which is gone or was no branch.
// With neither, the branch has no commit.
//
// For a run that is stacked on another, it is the parent's branch until the
// parent has landed or been closed, and from then on the parent's own base.
func (s *Store) BaseBranch(ctx context.Context, base state.Base) (Branch, error) {
	return s.baseBranch(ctx, base, 0)
}

// Parent returns the slug of the run that a run is stacked on and must land
// after, or "".
func (s *Store) Parent(ctx context.Context, base state.Base) (string, error) {
	if s.Layout.SlugOf(base.Ref) == "" {
		return "", nil
	}
	branch, err := s.BaseBranch(ctx, base)
	if slug := s.Layout.SlugOf(branch.Name); err == nil && slug != "" && s.stateOf(s.At(slug, branch.Commit)) != nil {
		return slug, nil
	}
	return "", err
}

func (s *Store) baseBranch(ctx context.Context, base state.Base, depth int) (Branch, error) {
	const deepest = 100 // only a stack that was edited into a circle gets there
	if base.Ref == "" || base.Ref == s.Default.Name {
		return s.Default, nil
	}
	if slug := s.Layout.SlugOf(base.Ref); slug != "" && depth < deepest {
		parent, found, err := s.Locate(ctx, slug)
		if err != nil || !found {
			return s.Default, err
		}
		if st := s.stateOf(parent); st != nil {
			return s.behindParent(ctx, parent, st, depth)
		}
	}
	if tip, err := s.Tip(ctx, base.Ref); err != nil || tip != "" {
		return Branch{base.Ref, tip}, err
	}
	if IsObjectID(base.Commit) {
		if merged, _ := s.Repo.IsAncestor(ctx, base.Commit, s.Default.Commit); merged {
			return s.Default, nil
		}
	}
	return Branch{Name: base.Ref}, nil
}

// behindParent returns the parent's branch, or where the parent has gone.
func (s *Store) behindParent(ctx context.Context, parent Run, st *state.State, depth int) (Branch, error) {
	own := Branch{parent.Branch, parent.Commit}
	if !st.Phase.Terminal() && !parent.Landed {
		return own, nil
	}
	onward, err := s.baseBranch(ctx, st.Base, depth+1)
	if err != nil || st.Phase == state.PhaseClosed {
		return onward, err
	}
	arrival, err := s.Arrival(ctx, parent, st.Base.Commit, onward.Commit)
	if err != nil || arrival != (Arrival{}) {
		return onward, err
	}
	// A forge's merge, or git's, is known by the folder that it brings.
	if folder, err := s.Repo.Lookup(onward.Commit + ":" + parent.Dir); err != nil || folder != "" && onward.Commit != "" {
		return onward, err
	}
	if parent.Landed {
		return s.Default, nil
	}
	return own, nil
}

// Target is [Store.BaseBranch] for a run that is about to be merged: it refuses
// one whose base is no branch here.
func (s *Store) Target(ctx context.Context, run Run, base state.Base) (Branch, error) {
	branch, err := s.BaseBranch(ctx, base)
	if err == nil && branch.Commit == "" {
		err = fault.Refusedf(`%s was started from %s, which is no branch here; "git merge %s" lands it where you are`, run.Slug, branch.Name, run.Branch)
	}
	return branch, err
}
