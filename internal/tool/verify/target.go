package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
)

// verifier is what all the audits of one request share.
type verifier struct {
	Request
	store   *record.Store // with the trusted approvers
	trusted string        // a commit; "" if there is no default branch

	head    string
	brought []string // the runs whose folders HEAD has changed since it left trusted
	// claims are the runs whose code HEAD brings without their folders, by slug.
	claims map[string]*claim
	// proposal is set when HEAD is a pull request, to be merged into trusted.
	proposal bool
	fork     string // the common ancestor of HEAD and trusted; "" if this clone has none
}

// target is one run at one commit.
type target struct {
	place record.Run
	// proposed is set when the commit is the pull request's.
	proposed bool
	// claim is set when the pull request has the run's code alone. The place is
	// then where the record is, and has no commit if this clone lacks it.
	claim *claim
}

func newVerifier(ctx context.Context, store *record.Store, req Request) (*verifier, error) {
	v := &verifier{Request: req, store: store, trusted: store.Default.Commit}
	var err error
	if req.Trust != "" {
		if v.trusted, err = store.Repo.Lookup(req.Trust + "^{commit}"); err != nil {
			return nil, err
		} else if v.trusted == "" {
			return nil, fault.Usagef("--trust: git knows no commit %q; fetch it first", req.Trust)
		}
	}
	trusted, err := store.AsOf(v.trusted)
	if err != nil {
		return nil, fmt.Errorf("on %s: %w", cmp.Or(req.Trust, store.Default.Name), err)
	}
	if err := v.readHead(ctx, trusted.Layout); err != nil {
		return nil, err
	}
	if v.proposal {
		// A pull request must not choose its own settings, not even where runs are kept.
		v.store = trusted
	} else {
		v.store = withApprovers(store, trusted)
	}
	return v, nil
}

// withApprovers returns a store with the approvers of another.
func withApprovers(store, from *record.Store) *record.Store {
	with, m := *store, *store.Manifest
	with.Manifest, m.Approvers = &m, from.Manifest.Approvers
	return &with
}

// readHead finds out what the checkout brings to the trusted ref.
func (v *verifier) readHead(ctx context.Context, layout record.Layout) (err error) {
	repo, fork := v.store.Repo, ""
	v.head, err = repo.Lookup("HEAD^{commit}")
	if err != nil || v.head == "" || v.head == v.trusted {
		return err
	}
	if v.trusted != "" {
		if fork, err = repo.MergeBase(ctx, v.trusted, v.head); err != nil || fork == v.head {
			return err
		}
	}
	v.fork = fork
	was, err := runFolders(repo, cmp.Or(fork, v.trusted), layout)
	if err != nil {
		return err
	}
	now, err := runFolders(repo, v.head, layout)
	if err != nil {
		return err
	}
	for slug, id := range now {
		if was[slug] != id {
			v.brought = append(v.brought, slug)
		}
	}
	slices.Sort(v.brought)
	if err := v.readClaims(ctx); err != nil {
		return err
	}
	branch, err := repo.CurrentBranch(ctx)
	v.proposal = v.Trust != "" && (branch == "" || branch != v.store.Default.Name && len(v.brought)+len(v.claims) > 0)
	return err
}

// runFolders returns the id of each run's folder in a commit, by slug.
func runFolders(repo *git.Repo, commit string, layout record.Layout) (map[string]string, error) {
	runs, err := repo.Find(commit, layout.RunsDir)
	if err != nil || runs.Mode != git.ModeTree {
		return nil, err
	}
	entries, err := repo.Tree(runs.ID)
	folders := make(map[string]string, len(entries))
	for _, e := range entries {
		if e.Mode == git.ModeTree && state.ValidSlug(e.Path) == nil {
			folders[e.Path] = e.ID
		}
	}
	return folders, err
}

// targets returns the runs to audit, by slug.
func (v *verifier) targets(ctx context.Context) ([]target, error) {
	places, slugs, err := v.choose(ctx)
	if err != nil {
		return nil, err
	}
	branch, err := v.store.Repo.CurrentBranch(ctx)
	if err != nil {
		return nil, err
	}
	var targets []target
	for _, slug := range slugs {
		place, known := places[slug]
		inHead := slices.Contains(v.brought, slug)
		if claim := v.claimOf(slug, place); claim != nil {
			if place, _, err = v.store.Locate(ctx, slug); err != nil {
				return nil, err
			}
			targets = append(targets, target{place: place, proposed: true, claim: claim})
			continue
		}
		if !known && !inHead {
			if place, err = v.store.Find(ctx, slug); err != nil {
				return nil, err
			}
		}
		switch {
		case v.proposal && (inHead || place.Landed || v.RequireDone):
			// Naming a run that is done elsewhere does not lend its approvals to new code.
			targets = append(targets, target{place: v.store.At(slug, v.head), proposed: true})
		case inHead && (branch == "" || !place.HasBranch()):
			targets = append(targets, target{place: v.store.At(slug, v.head)})
		default:
			copies, err := v.copies(place)
			if err != nil {
				return nil, err
			}
			targets = append(targets, copies...)
		}
	}
	return targets, nil
}

// choose returns the slugs to audit, and the places that it came by on the way.
func (v *verifier) choose(ctx context.Context) (places map[string]record.Run, slugs []string, err error) {
	places = map[string]record.Run{}
	switch {
	case len(v.Slugs) > 0:
		for _, slug := range v.Slugs {
			slug = strings.TrimPrefix(slug, v.store.Layout.BranchPrefix)
			place, found, err := v.store.Locate(ctx, slug)
			if err != nil {
				return nil, nil, err
			}
			slugs = append(slugs, slug)
			if found {
				places[slug] = place
			}
		}
	case v.proposal:
		slugs = slices.AppendSeq(slices.Clone(v.brought), maps.Keys(v.claims))
	default:
		all, err := v.store.List(ctx)
		if err != nil {
			return nil, nil, err
		}
		var inHead map[string]string
		if v.InHead && v.head != "" {
			if inHead, err = runFolders(v.store.Repo, v.head, v.store.Layout); err != nil {
				return nil, nil, err
			}
		}
		slugs = slices.Clone(v.brought)
		for _, place := range all {
			wanted := !v.InHead || inHead[place.Slug] != ""
			if !wanted {
				if wanted, err = v.codeInHead(ctx, place); err != nil {
					return nil, nil, err
				}
			}
			if wanted {
				places[place.Slug], slugs = place, append(slugs, place.Slug)
			}
		}
	}
	slices.Sort(slugs)
	return places, slices.Compact(slugs), nil
}

// copies returns a run's record, and also that on the default branch if the
// run's own branch has gone another way.
func (v *verifier) copies(place record.Run) ([]target, error) {
	copies := []target{{place: place}}
	if !place.Landed {
		return copies, nil
	}
	landed := v.store.At(place.Slug, v.store.Default.Commit)
	folders, err := v.store.Repo.Stat([]string{place.Commit + ":" + place.Dir, landed.Commit + ":" + place.Dir})
	if err == nil && folders[0].ID != folders[1].ID {
		landed.Landed = true
		copies = append(copies, target{place: landed})
	}
	return copies, err
}
