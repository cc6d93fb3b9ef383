package decision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Landing merges a finished run into its base.
type Landing struct {
	Slug     string
	Squash   bool // one commit instead of a merge
	NoRecord bool // the run's folder stays off the base
}

// Landed is what came of a landing.
type Landed struct {
	Slug string
	Base record.Branch // as it then stands
	// Checkout is the worktree that was made for the run, if any. Removed says that it is gone.
	Checkout string
	Removed  bool
}

// Land merges a run that is done, and not stale, into its base branch, once the
// merged result has passed the checks. On any refusal nothing has changed. It
// clears away what the run worked in, and never pushes the base.
func (d *Desk) Land(ctx context.Context, l Landing, check Checker) (Landed, error) {
	w, err := d.begin(ctx, l.Slug, trust.Land)
	if err != nil {
		return Landed{}, err
	}
	base, local, err := w.landable(ctx)
	if err == nil {
		err = w.checkMerge(ctx, base, check)
	}
	if err != nil {
		return Landed{}, err
	}
	w.line.Onto, w.subject.Verb = base.Commit, state.VerbLanded
	run, err := w.prepare(ctx)
	if err == nil {
		base.Commit, err = w.mergeCommit(ctx, l, base, run)
	}
	if err == nil {
		err = w.moveBase(ctx, base, local, run)
	}
	if errors.Is(err, record.ErrMoved) {
		err = fault.Refusedf("%s or %s moved while the checks ran; land again", base.Name, w.s.Run.Branch)
	}
	if err != nil {
		return Landed{}, err
	}
	// The base has the run now, so an interrupt must not stop the rest.
	ctx, landed := context.WithoutCancel(ctx), Landed{Slug: run.Slug, Base: base}
	if _, err := d.store.Publish(ctx, run); err != nil {
		return landed, fmt.Errorf("%s has the run, but its own branch could not note that: %w", base.Name, err)
	}
	landed.Checkout, landed.Removed, err = d.store.RemoveCheckout(ctx, run)
	return landed, errors.Join(err, job.Remove(ctx, d.store.Repo, run.Slug))
}

// undone reports whether the base was reset to before the run landed on it.
func (d *Desk) undone(ctx context.Context, s *snapshot.Snapshot) bool {
	landing := s.Last(func(d snapshot.Decision) bool { return d.Action == trust.Land })
	tip, err := d.store.BaseTip(ctx, s.State.Base)
	return err == nil && landing != nil && landing.Onto == tip
}

// moveBase moves the base from its local tip, once it is sure that the run's
// branch can follow.
func (w *draft) moveBase(ctx context.Context, base record.Branch, local string, run record.Run) error {
	move, err := w.store.PlanMove(ctx, base.Name, local, base.Commit)
	if err != nil {
		return err
	}
	if _, err := w.store.PlanMove(ctx, run.Branch, run.Local, run.Commit); err != nil {
		return err
	}
	if err := w.store.Sync(ctx); err != nil {
		return err
	}
	if now, _, err := w.store.Locate(ctx, run.Slug); err != nil || now.Commit != w.s.Run.Commit {
		return cmp.Or(err, record.ErrMoved)
	}
	return move(ctx)
}

// landable returns the branch to land on, and where it stands in this clone.
func (w *draft) landable(ctx context.Context) (base record.Branch, local string, err error) {
	slug := w.s.Run.Slug
	switch gate := w.s.Frontier(); {
	case gate != nil && gate.Why != "":
		return base, "", fault.Refusedf("%s cannot land: %s is %s (%s)", slug, gate.ID, gate.Status, gate.Why)
	case gate != nil:
		return base, "", fault.Refusedf("%s is not done: %s is %s", slug, gate.ID, gate.Status)
	case w.st.Phase != state.PhaseDone:
		return base, "", fault.Refusedf(`%s is not done; "stile inbox" shows what it waits for`, slug)
	}
	if base, err = w.store.BaseBranch(ctx, w.st.Base); err == nil && base.Commit == "" {
		err = fault.Refusedf(`%s was started from %s, which is no branch here; "git merge %s" lands it where you are`, slug, base.Name, w.s.Run.Branch)
	}
	if err != nil {
		return base, "", err
	}
	found, err := w.store.Repo.Stat([]string{"refs/heads/" + base.Name, base.Commit + ":" + w.s.Run.Dir, w.s.Run.Commit + ":" + w.s.Run.Dir})
	if err != nil {
		return base, "", err
	}
	if local = found[0].ID; found[1].ID == found[2].ID {
		return base, "", fault.Refusedf("%s has been merged into %s already", slug, base.Name)
	}
	// A dirty checkout is refused before the checks take their time.
	_, err = w.store.PlanMove(ctx, base.Name, local, base.Commit)
	return base, local, err
}

// checkMerge refuses a merge that conflicts, or that fails a check which was
// not already failing when G2 was approved.
func (w *draft) checkMerge(ctx context.Context, base record.Branch, check Checker) error {
	slug := w.s.Run.Slug
	tree, conflicts, err := w.store.Repo.Merge(ctx, w.s.Run.Commit, base.Commit)
	if err != nil {
		return err
	}
	if len(conflicts) > 0 {
		return fault.Refusedf(`%s conflicts with %s in %s; "stile update %[1]s" has that resolved`, slug, base.Name, strings.Join(conflicts, ", "))
	}
	trial := draft{Desk: w.Desk, s: w.s, st: w.st.Clone(), change: record.Change{Tree: tree, Merge: base.Commit}}
	trial.st.Base.Commit = base.Commit
	merged, err := trial.preview(ctx)
	if err != nil {
		return err
	}
	checked, _, err := check(ctx, merged)
	if err != nil {
		return err
	}
	if checked = w.excuseApproved(checked); !checked.Passed() {
		return fault.Refusedf(`%s merged with %s fails its checks, so nothing was changed; "stile update %[1]s" and "stile revise %[1]s --to implement" have it mended:%[3]s`,
			slug, base.Name, "\n"+report.Safe(strings.TrimRight(checked.Text(), "\n")))
	}
	return nil
}

func (w *draft) mergeCommit(ctx context.Context, l Landing, base record.Branch, run record.Run) (string, error) {
	tree, _, err := w.store.Repo.Merge(ctx, base.Commit, run.Commit)
	if err == nil && l.NoRecord {
		tree, err = w.store.Repo.EditTree(tree, []git.Entry{{Path: run.Dir}})
	}
	if err != nil {
		return "", err
	}
	title := report.Line(w.s.Title())
	request := git.CommitRequest{
		Tree: tree, Parents: []string{base.Commit, run.Commit}, Author: w.Person, Sign: w.signCommits,
		Message: fmt.Sprintf("Merge %s: %s", run.Branch, title),
	}
	if l.Squash {
		request.Parents, request.Message = request.Parents[:1], fmt.Sprintf("%s\n\nSquashed from %s.", title, run.Branch)
	}
	return w.store.Repo.Commit(ctx, request)
}

// excuseApproved returns a report in which a check that was failing when G2 was
// approved is only advisory.
func (w *draft) excuseApproved(report acceptance.Report) acceptance.Report {
	approved := w.approvedReport()
	report.Results = slices.Clone(report.Results)
	for i, result := range report.Results {
		report.Results[i].Advisory = result.Advisory ||
			slices.ContainsFunc(approved.Results, func(seen acceptance.Result) bool { return seen.Run == result.Run && seen.Blocks() })
	}
	return report
}

// approvedReport returns the checks on the whole run that G2's approver saw.
func (w *draft) approvedReport() acceptance.Report {
	bound, _ := w.s.Bound(state.G2)
	for _, report := range slices.Backward(w.s.Units[acceptance.RunUnit].Chain.Done) {
		if report.Code == bound.Code() {
			return report
		}
	}
	return acceptance.Report{}
}
