// Package forge shows a run to people on GitHub, as a pull request. Nothing
// comes back from there: a review on the forge is not a gate decision.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

// Proposal is a run's pull request.
type Proposal struct {
	Slug, URL string
	Opened    bool // it did not exist before
	Draft     bool
	// Warning, if set, is a sentence that the person should read.
	Warning string
}

// Propose pushes a run's branch, never by force, and opens or updates its pull
// request. That of a run which is not done opens as a draft.
func Propose(ctx context.Context, store *record.Store, slug string) (p Proposal, err error) {
	s, err := view.New(store).Readable(ctx, slug)
	if err != nil {
		return p, err
	}
	g, err := reach(ctx, store, s)
	if err != nil {
		return p, err
	}
	into, err := store.BaseBranch(ctx, s.State.Base)
	if err != nil {
		return p, err
	}
	base := into.Name
	if into.Commit == "" {
		base = store.Default.Name
	}
	// The branch may have gained commits on the forge, or been merged there.
	// Patterns spare git's complaint about a name that the remote does not have.
	if err := store.Fetch(ctx, s.Run.Branch+"*", base+"*"); err != nil {
		return p, err
	}
	if store, err = store.Reload(ctx); err != nil {
		return p, err
	}
	viewer := view.New(store)
	if s, err = viewer.Readable(ctx, slug); err != nil {
		return p, err
	}
	if p.Warning, err = proposable(ctx, store, s, base); err != nil {
		return p, err
	}
	summary, err := Summarize(ctx, viewer, s)
	if err != nil {
		return p, err
	}
	// Asking first finds a gh that is not logged in before anything is pushed.
	open, err := g.find(ctx, s.Run.Branch)
	if err != nil {
		return p, err
	}
	if err := store.Push(ctx, s.Run.Branch, s.Run.Commit); errors.Is(err, record.ErrMoved) {
		return p, fault.Refusedf("%s moved on %s just now; try again", s.Run.Branch, record.Remote)
	} else if err != nil {
		return p, err
	}
	p.Slug, p.Opened, p.Draft = s.Run.Slug, open == nil, !summary.Ready && (open == nil || open.Draft)
	if p.Opened {
		p.URL, err = g.create(ctx, s.Run.Branch, base, summary)
	} else {
		p.URL, err = open.URL, g.update(ctx, open, summary)
	}
	if err != nil {
		return p, fmt.Errorf("%s is pushed, but its pull request is not up to date: %w", s.Run.Branch, err)
	}
	return p, nil
}

// reach returns the way to the forge, if this clone has one.
func reach(ctx context.Context, store *record.Store, s *snapshot.Snapshot) (gh, error) {
	if url, err := store.Repo.Config(ctx, "remote."+record.Remote+".url"); err != nil || url == "" {
		return gh{}, cmp.Or(err, fault.Usagef(`there is no remote named %s to push to; add it with "git remote add %[1]s URL"`, record.Remote))
	}
	program, err := exec.LookPath("gh")
	if err != nil {
		return gh{}, fault.Usagef(`gh, GitHub's command line, is not on PATH; install it, or push %s and take the body from "stile show %s --summary"`,
			s.Run.Branch, s.Run.Slug)
	}
	return gh{program, store.Repo.Dir}, nil
}

// proposable refuses a run that can have no pull request into a base.
func proposable(ctx context.Context, store *record.Store, s *snapshot.Snapshot, base string) (warning string, err error) {
	tip, err := store.Repo.Lookup("refs/remotes/" + record.Remote + "/" + base)
	switch {
	case err != nil:
		return "", err
	case s.Landed():
		return "", fault.Refusedf("%s has landed, so there is nothing to propose", s.Run.Slug)
	case s.State.Phase == state.PhaseClosed:
		return "", fault.Refusedf(`%s is closed; "stile reopen %[1]s" opens it again`, s.Run.Slug)
	case tip == "":
		return "", fault.Refusedf(`%s has no branch %s to merge %s into; push it first, with "git push %[1]s %[2]s"`, record.Remote, base, s.Run.Slug)
	}
	if from := s.State.Base.Commit; record.IsObjectID(from) {
		if pushed, err := store.Repo.IsAncestor(ctx, from, tip); err == nil && !pushed {
			return fmt.Sprintf("the run builds on commits that %s/%s does not have, and the pull request holds them too", record.Remote, base), nil
		}
	}
	return "", nil
}
