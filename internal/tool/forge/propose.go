package forge

import (
	"context"
	"errors"
	"fmt"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/tool/forge/api"
)

// Proposal is a run's pull request, and what was done to it.
type Proposal struct {
	Slug, URL string
	Opened    bool // it did not exist before
	Draft     bool
	Replied   []string // the requests whose comments got a reply
	// Warnings are sentences that the person should read.
	Warnings []string

	branch, commit string // its head
}

// Propose pushes a run to origin, never by force, opens or updates its pull request,
// and replies to the comments that the run has dealt with. It does the same first for
// the runs below it in its stack, and reports each pull request as it is done.
//
// Remote, if not "", is the one that origin is a fork of. The run remembers it.
func Propose(ctx context.Context, store *record.Store, slug, remote string, done func(Proposal)) error {
	l, err := openLink(ctx, store, slug, remote)
	if err != nil {
		return err
	}
	s, err := l.load(ctx, slug)
	if err != nil {
		return err
	}
	stack, err := l.stack(ctx, s)
	if err != nil {
		return err
	}
	var below *Proposal
	for _, s := range stack {
		p, err := l.propose(ctx, s, below)
		if p.URL != "" {
			done(p)
		}
		if err != nil {
			return err
		}
		below = &p
	}
	return nil
}

// stack returns a run after the runs that must be merged before it.
func (l *link) stack(ctx context.Context, s *snapshot.Snapshot) ([]*snapshot.Snapshot, error) {
	const deepest = 100 // only a stack that was edited into a circle gets there
	stack := []*snapshot.Snapshot{s}
	for range deepest {
		slug := stack[0].Run.Slug
		parent, err := l.store.Parent(ctx, stack[0].State.Base)
		switch {
		case stack[0].Landed():
			return nil, fault.Refusedf("%s has landed, so there is nothing to propose", slug)
		case stack[0].State.Phase == state.PhaseClosed:
			return nil, fault.Refusedf(`%s is closed; "stile reopen %[1]s" opens it again`, slug)
		case err != nil || parent == "":
			return stack, err
		case l.fork():
			return nil, fault.Refusedf("%s is stacked on %s, and a pull request from a fork cannot go into another; propose it once %[2]s is merged and you have pulled that", slug, parent)
		}
		if s, err = view.New(l.store).Readable(ctx, parent); err != nil {
			return nil, err
		}
		stack = append([]*snapshot.Snapshot{s}, stack...)
	}
	return nil, fault.Refusedf("%s is stacked on itself", s.Run.Slug)
}

// propose brings one pull request up to date. Below is that of the run's parent, or nil.
func (l *link) propose(ctx context.Context, s *snapshot.Snapshot, below *Proposal) (p Proposal, err error) {
	p.Slug = s.Run.Slug
	// Asking first finds a token that does not work before anything is pushed.
	head, pull, err := l.find(ctx, s)
	switch {
	case err != nil:
		return p, err
	case pull == nil || pull.State == api.Open:
	case pull.State == api.Merged && s.Revert == nil:
		return p, fault.Refusedf("%s was merged into %s by %s; start a new run for further work", p.Slug, pull.Base, pull.URL)
	default:
		p.Warnings, pull = append(p.Warnings, fmt.Sprintf("%s is %s, so this is a new pull request", pull.URL, pull.State)), nil
	}
	alone := head.Branch != s.Run.Branch
	into, err := l.target(ctx, s, below)
	if err == nil {
		err = l.checkBase(ctx, s, into, alone, &p)
	}
	if err != nil {
		return p, err
	}
	summary, err := summarize(ctx, l.store, s, alone, below)
	if err != nil {
		return p, err
	}
	p.branch, p.commit = head.Branch, s.Run.Commit
	if alone {
		if p.commit, err = l.codeCommit(ctx, s, head.Branch, into); err != nil {
			return p, err
		}
	}
	if err := l.store.Push(ctx, p.branch, p.commit); errors.Is(err, record.ErrMoved) {
		return p, fault.Refusedf("%s moved on %s just now; try again", p.branch, record.Remote)
	} else if err != nil {
		return p, err
	}
	p.Opened = pull == nil
	// One in a stack stays a draft, as merging it first would leave it on its parent's branch.
	want := api.Pull{Title: l.secrets.Mask(summary.Title), Body: l.secrets.Mask(summary.Body), Base: into.Name, Draft: !summary.Ready || below != nil}
	if pull, err = l.write(ctx, head, pull, want); err != nil {
		return p, fmt.Errorf("%s is pushed, but its pull request is not up to date: %w", p.branch, err)
	}
	p.URL, p.Draft = pull.URL, pull.Draft
	if err := l.remember(ctx, s.Run); err != nil {
		return p, err
	}
	p.Replied, err = l.reply(ctx, s, pull, summary.Ready)
	return p, err
}

// target returns the branch that a pull request goes into, as the forge has it.
func (l *link) target(ctx context.Context, s *snapshot.Snapshot, below *Proposal) (record.Branch, error) {
	if below != nil {
		return record.Branch{Name: below.branch, Commit: below.commit}, nil
	}
	into, err := l.store.BaseBranch(ctx, s.State.Base)
	if err != nil {
		return into, err
	}
	if into.Commit == "" {
		into.Name = l.store.Default.Name
	}
	if into.Commit, err = l.tip(ctx, into.Name); err == nil && into.Commit == "" {
		err = fault.Refusedf(`%s has no branch %s to merge %s into; push it first, with "git push %[1]s %[2]s"`, l.remote, into.Name, s.Run.Slug)
	}
	return into, err
}

// checkBase looks for commits that the pull request would bring along with the run's own.
func (l *link) checkBase(ctx context.Context, s *snapshot.Snapshot, into record.Branch, alone bool, p *Proposal) error {
	if alone {
		return nil
	}
	fork, err := l.store.Fork(ctx, s.Run, s.State.Base.Commit, into.Commit)
	if err != nil {
		return err
	}
	reverted := false
	if s.Revert != nil {
		updated, _ := l.store.Repo.IsAncestor(ctx, s.Revert.ID, s.Run.Commit)
		reverted = !updated
	}
	switch shared, _ := l.store.Repo.IsAncestor(ctx, fork, into.Commit); {
	case reverted || !shared && l.store.Layout.SlugOf(s.State.Base.Ref) != "":
		return fault.Refusedf(`%s builds on commits that were since squashed, closed or reverted; "stile update %[1]s" puts it on %s`, s.Run.Slug, into.Name)
	case !shared:
		p.Warnings = append(p.Warnings, fmt.Sprintf("the run builds on commits that %s/%s does not have, and the pull request holds them too", l.remote, into.Name))
	}
	return nil
}

// write opens a pull request, or edits the one that is open.
func (l *link) write(ctx context.Context, head api.Head, open *api.Pull, want api.Pull) (*api.Pull, error) {
	if open == nil {
		want.Body = rewrite("", want.Body)
		return l.repo.OpenPull(ctx, head, want)
	}
	want.Body = rewrite(open.Body, want.Body)
	err := l.repo.EditPull(ctx, open, want)
	open.Draft = open.Draft && want.Draft
	return open, err
}

// remember notes the remote that a run's pull request is in, unless that goes without saying.
func (l *link) remember(ctx context.Context, run record.Run) error {
	before, err := l.store.Repo.Config(ctx, remoteKey(run))
	if err == nil && before != l.remote && (before != "" || l.fork()) {
		_, err = l.store.Repo.Run(ctx, "config", "--", remoteKey(run), l.remote)
	}
	return err
}
