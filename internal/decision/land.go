package decision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/acceptance"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/git"
	"github.com/stile/stile/internal/job"
	"github.com/stile/stile/internal/record"
	"github.com/stile/stile/internal/render"
	"github.com/stile/stile/internal/state"
	"github.com/stile/stile/internal/trust"
)

// Landing merges a finished run into its base.
type Landing struct {
	Slug     string
	Squash   bool // one commit instead of a merge
	NoRecord bool // the run's folder stays off the base
}

// Land merges a run that is done, and not stale, into its base branch, once the
// merged result has passed the checks. On any refusal nothing has changed. It
// returns the branch as it then stands, and never pushes it.
func (d *Desk) Land(ctx context.Context, l Landing, check Checker) (record.Branch, error) {
	w, err := d.begin(ctx, l.Slug, trust.Land)
	if err != nil {
		return record.Branch{}, err
	}
	base, local, err := w.landable(ctx)
	if err != nil {
		return base, err
	}
	if err := w.checkMerge(ctx, base, check); err != nil {
		return base, err
	}
	w.line.Onto, w.subject.Verb = base.Commit, state.VerbLanded
	run, err := w.prepare(ctx)
	if err != nil {
		return base, err
	}
	if base.Commit, err = w.mergeCommit(ctx, l, base, run); err != nil {
		return base, err
	}
	move, err := d.store.PlanMove(ctx, base.Name, local, base.Commit)
	if err == nil {
		_, err = d.store.PlanMove(ctx, run.Branch, run.Local, run.Commit)
	}
	if err == nil && d.store.Manifest.Push {
		err = d.store.Sync(ctx)
	}
	if now, _, lookErr := d.store.Locate(ctx, run.Slug); err == nil && (lookErr != nil || now.Commit != w.s.Run.Commit) {
		err = cmp.Or(lookErr, record.ErrMoved)
	}
	if err == nil {
		err = move(ctx)
	}
	if errors.Is(err, record.ErrMoved) {
		return base, fault.Refusedf("%s or %s moved while the checks ran; land again", base.Name, run.Branch)
	} else if err != nil {
		return base, err
	}
	if _, err := d.store.Publish(ctx, run); err != nil {
		return base, fmt.Errorf("%s has the run, but its own branch could not note that: %w", base.Name, err)
	}
	return base, job.Remove(ctx, d.store.Repo, run.Slug)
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
	base.Name = cmp.Or(w.st.Base.Ref, w.store.Default.Name)
	if base.Commit, err = w.store.Tip(ctx, base.Name); err == nil && base.Commit == "" {
		err = fault.Refusedf("%s was started from %s, which is no branch here; merge %s where you want it", slug, base.Name, w.s.Run.Branch)
	}
	if err == nil {
		local, err = w.store.Repo.Lookup("refs/heads/" + base.Name)
	}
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
	report, _, err := check(ctx, merged)
	if err != nil {
		return err
	}
	approved := w.approvedReport()
	for i, result := range report.Results {
		report.Results[i].Advisory = result.Advisory ||
			slices.ContainsFunc(approved.Results, func(seen acceptance.Result) bool { return seen.Run == result.Run && seen.Blocks() })
	}
	if !report.Passed() {
		return fault.Refusedf(`%s merged with %s fails its checks, so nothing was changed; "stile update %[1]s" and "stile revise %[1]s --to implement" have it mended:%[3]s`,
			slug, base.Name, "\n"+render.Safe(strings.TrimRight(report.Text(), "\n")))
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
	title := render.Line(w.s.Title())
	request := git.CommitRequest{
		Tree: tree, Parents: []string{base.Commit, run.Commit}, Author: w.Person, Sign: w.signCommits,
		Message: fmt.Sprintf("Merge %s: %s", run.Branch, title),
	}
	if l.Squash {
		request.Parents, request.Message = request.Parents[:1], fmt.Sprintf("%s\n\nSquashed from %s.", title, run.Branch)
	}
	return w.store.Repo.Commit(ctx, request)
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
