package verify

// This file ties code that travels without its run's folder to the run's G2.

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// claim is the part of a pull request that is said to be one run's code.
type claim struct{ from, to string }

// readClaims shares out the diff from the fork to HEAD among the runs that its
// commits name, in order, so that no line of it is left to none of them. A run
// that the trusted ref has already, such as a parent that was squashed, gets none.
func (v *verifier) readClaims(ctx context.Context) error {
	if v.Trust == "" || v.fork == "" {
		return nil
	}
	commits, err := v.store.Repo.Log(ctx, "--reverse", "--topo-order", v.head, "^"+v.trusted, "--")
	if err != nil {
		return err
	}
	v.claims = map[string]*claim{}
	var order []string
	for _, c := range commits {
		for _, slug := range record.Trailers(c.Body, record.RunTrailer) {
			if state.ValidSlug(slug) == nil && !slices.Contains(v.brought, slug) {
				order = append(slices.DeleteFunc(order, func(other string) bool { return other == slug }), slug)
				v.claims[slug] = &claim{to: c.ID}
			}
		}
	}
	from := v.fork
	for i, slug := range order {
		claim := v.claims[slug]
		if i == len(order)-1 {
			claim.to = v.head
		} else if landed, err := v.landedOn(ctx, slug, v.trusted); err != nil {
			return err
		} else if landed {
			delete(v.claims, slug)
			continue
		}
		claim.from, from = from, claim.to
	}
	return nil
}

// claimOf returns the claim that a pull request makes for a run, or nil. One
// that is named with a kept record, and not by any commit, claims the whole diff.
func (v *verifier) claimOf(slug string, place record.Run) *claim {
	switch {
	case !v.proposal:
		return nil
	case v.claims[slug] == nil && place.Kept != "" && !place.Landed && v.RequireDone && v.fork != "" && !slices.Contains(v.brought, slug):
		return &claim{v.fork, v.head}
	}
	return v.claims[slug]
}

// codeInHead reports whether the checkout has a run whose record is kept off the base.
func (v *verifier) codeInHead(ctx context.Context, place record.Run) (bool, error) {
	if place.Kept == "" {
		return false, nil
	}
	return v.landedOn(ctx, place.Slug, v.head)
}

// landedOn reports whether a commit's history has a run's code.
func (v *verifier) landedOn(ctx context.Context, slug, commit string) (bool, error) {
	place, _, err := v.store.Locate(ctx, slug)
	raw, _ := v.store.Repo.ReadFile(place.Commit, place.Path(record.StateFile))
	st, malformed := state.Parse(raw)
	if err != nil || place.Commit == "" || malformed != nil {
		return false, err
	}
	arrival, err := v.store.Arrival(ctx, place, st.Base.Commit, commit)
	return arrival.To != "", err
}

// checkCode holds the diff that a pull request proposes, or that the base got,
// to the one that G2 approved.
func (a *audit) checkCode(ctx context.Context) error {
	if err := a.checkCopy(ctx); err != nil {
		return err
	}
	span, where := a.claim, "the pull request's diff"
	if span == nil {
		if a.place.Kept == "" || a.place.Landed {
			return nil
		}
		arrival, err := snapshot.NewLoader(a.store).Arrival(ctx, a.s)
		if err != nil || arrival.To == "" {
			return err
		}
		span, where = &claim{arrival.From, arrival.To}, "the diff of commit "+arrival.To[:12]
	}
	bound, _ := a.s.Bound(state.G2)
	if !a.s.State.Gates[state.G2].Approved || bound.Diff() == "" {
		if a.claim == nil {
			a.report(lint.SkippedGate, record.StateFile, string(state.G2), "%s has landed although G2 is not approved", where)
		}
		return nil
	}
	diff, err := a.store.DiffDigest(ctx, span.from, span.to)
	if err != nil {
		return err
	}
	// A history that was rebuilt on a newer base cannot show the approved diff by itself.
	if onlyCodeDiffers(a.s) && a.place.Commit == a.place.Kept {
		held, _ := a.store.Repo.IsAncestor(ctx, a.s.State.Base.Commit, a.place.Commit)
		a.codeUnknown = !held
	}
	if diff == bound.Diff() {
		return nil
	}
	if a.claim == nil {
		if excused, err := a.explainedByBase(ctx, span); err != nil || excused {
			return err
		}
	}
	a.report(lint.StaleGate, record.StateFile, string(state.G2), "%s is not the one that G2 approved", where).next("show " + a.Slug + " --diff")
	return nil
}

// explainedByBase reports whether a landed diff may differ from the approved one
// because the base had changed the same files meanwhile.
func (a *audit) explainedByBase(ctx context.Context, span *claim) (bool, error) {
	if alone, err := a.arrivedAlone(ctx, span.from, span.to); err != nil || alone {
		return false, err
	}
	from, to, err := snapshot.NewLoader(a.store).Span(ctx, a.s)
	if err != nil {
		return false, err
	}
	same, err := a.store.SameLines(ctx, from, to, span.from, span.to)
	if !same || a.codeUnknown {
		a.skip(mixedArrival)
	}
	return true, err
}

// checkCopy checks that the folder which people browse on the record branch is
// the one that the branch's list of tips leads to.
func (a *audit) checkCopy(ctx context.Context) error {
	if a.place.Kept == "" {
		return nil
	}
	heads, err := a.store.KeptHeads(ctx)
	if err != nil {
		return err
	}
	names := []string{a.place.Kept + ":" + a.place.Dir}
	for _, head := range heads {
		names = append(names, head+":"+a.place.Dir)
	}
	folders, err := a.store.Repo.Stat(names)
	if err == nil && !slices.ContainsFunc(folders[1:], func(copied git.Object) bool { return copied.ID == folders[0].ID }) {
		a.report(lint.RewrittenRecord, record.StateFile, "", "the run's folder on %s is not that of its history, which ends in commit %.12s", record.RecordBranch, a.place.Kept)
	}
	return err
}
