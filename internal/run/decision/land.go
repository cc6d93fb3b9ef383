package decision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// TreeChecker runs the repository's tests on a commit exactly as it is, with
// the runs folder in sight, and compares them with those of another.
type TreeChecker func(ctx context.Context, s *snapshot.Snapshot, commit, base string) (acceptance.Report, error)

// Landing merges a finished run into its base.
type Landing struct {
	Slug   string
	Squash bool // one commit instead of a merge
	// Record says where the record goes; "" is the manifest's setting. With
	// NoRecord it stays on the run's own branch only.
	Record   manifest.RecordPlace
	NoRecord bool
	// CheckTree finds out whether the record breaks the tests of the base.
	CheckTree TreeChecker
}

// Landed is what came of a landing.
type Landed struct {
	Slug string
	// Drifted is set if stile.yaml has other commands than the sealed ones, which were run.
	Drifted bool
	Base    record.Branch // as it then stands
	// Report is that of the checks on the merged code.
	Report acceptance.Report
	// KeptBoth lists the files in which both sides had added lines at one place.
	KeptBoth []string
	// Rebuilt is set if the run's history was made anew, to leave out commits that the base does not have.
	Rebuilt bool
	// Kept is set if the record went to [record.RecordBranch].
	Kept bool
	// Checkout is the worktree that was made for the run, if any. Removed says that it is gone.
	Checkout string
	Removed  bool
}

// Land merges a run that is done, and not stale, into its base branch, once the
// merged result has passed the checks. On any refusal nothing has changed. It
// clears away what the run worked in, and never pushes the base.
func (d *Desk) Land(ctx context.Context, l Landing, check Checker) (Landed, error) {
	l.Record = cmp.Or(l.Record, d.store.Manifest.Land.Record)
	if l.NoRecord {
		l.Record = ""
	}
	w, err := d.begin(ctx, l.Slug, trust.Land)
	if err != nil {
		return Landed{}, err
	}
	landed, run, err := w.land(ctx, l, check)
	if errors.Is(err, record.ErrMoved) {
		err = fault.Refusedf("%s or %s moved while the checks ran; land again", landed.Base.Name, w.s.Run.Branch)
	}
	if err != nil {
		return Landed{}, err
	}
	// The base has the run now, so an interrupt must not stop the rest.
	ctx = context.WithoutCancel(ctx)
	if d.store.Manifest.Push {
		err = d.store.Push(ctx, run.Branch, run.Commit)
		if landed.Kept {
			err = errors.Join(err, d.PushRecords(ctx))
		}
		if err != nil {
			return landed, fmt.Errorf("%s has the run, but %s has not been told: %w", landed.Base.Name, record.Remote, err)
		}
	}
	landed.Checkout, landed.Removed, err = d.store.RemoveCheckout(ctx, run)
	if err = errors.Join(err, job.Remove(ctx, d.store.Repo, run.Slug)); err != nil {
		err = fmt.Errorf("%s has the run, but what it worked in is not all cleared away: %w", landed.Base.Name, err)
	}
	return landed, err
}

// land checks the merge, and then moves the base, the run's branch and the
// record branch in one step. It returns the run with its landing logged.
func (w *draft) land(ctx context.Context, l Landing, check Checker) (landed Landed, run record.Run, err error) {
	landed = Landed{Slug: w.s.Run.Slug, Drifted: w.s.Drift() != "", Kept: l.Record == manifest.RecordOnBranch}
	if landed.Base, err = w.landable(ctx); err != nil {
		return landed, run, err
	}
	base := landed.Base
	onBase, err := w.startMove(ctx, base)
	if err != nil {
		return landed, run, err
	}
	merged, err := w.mergeApproved(ctx, base)
	if err != nil {
		return landed, run, err
	}
	if landed.Report, err = w.checkMerge(ctx, base, merged, check); err != nil {
		return landed, run, err
	}
	w.line.Onto, w.subject.Verb = base.Commit, state.VerbLanded
	if run, err = w.prepare(ctx); err != nil {
		return landed, run, err
	}
	history, err := w.historyToLand(ctx, l, run, base, merged.Tree)
	if err != nil {
		return landed, run, err
	}
	if onBase.To, err = w.landingCommit(ctx, l, history, base, merged.Tree); err != nil {
		return landed, run, err
	}
	if l.Record == manifest.RecordOnBase && l.CheckTree != nil {
		if err := w.checkRecord(ctx, onBase.To, base, l.CheckTree); err != nil {
			return landed, run, err
		}
	}
	if err := w.stillTip(ctx); err != nil {
		return landed, run, err
	}
	moves := []record.Move{onBase, {Branch: run.Branch, From: run.Local, To: run.Commit}}
	if landed.Kept {
		keep, err := w.store.Keep(ctx, w.Person, w.signCommits, history)
		if err != nil {
			return landed, run, err
		}
		moves = append(moves, keep)
	}
	landed.Base.Commit, landed.KeptBoth, landed.Rebuilt = onBase.To, merged.Resolved, history.Commit != run.Commit
	return landed, run, w.moveBase(ctx, moves...)
}

// undone reports whether a run whose log says that it landed is not on its base
// after all, as when the base was reset.
func (d *Desk) undone(ctx context.Context, s *snapshot.Snapshot) bool {
	arrival, err := d.loader.Arrival(ctx, s)
	return err == nil && s.Landed() && !s.Run.Landed && arrival.To == ""
}

// landable returns the branch to land on.
func (w *draft) landable(ctx context.Context) (base record.Branch, err error) {
	slug := w.s.Run.Slug
	switch gate := w.s.Frontier(); {
	case gate != nil && gate.Why != "":
		return base, fault.Refusedf("%s cannot land: %s is %s (%s)", slug, gate.ID, gate.Status, gate.Why)
	case gate != nil:
		return base, fault.Refusedf("%s is not done: %s is %s", slug, gate.ID, gate.Status)
	case w.st.Phase != state.PhaseDone:
		return base, fault.Refusedf(`%s is not done; "stile inbox" shows what it waits for`, slug)
	}
	if parent, err := w.store.Parent(ctx, w.st.Base); err != nil || parent != "" {
		return base, cmp.Or(err, fault.Refusedf(`%s is stacked on %s, and lands after it: "stile land %[2]s %[1]s"`, slug, parent))
	}
	if base, err = w.store.Target(ctx, w.s.Run, w.st.Base); err != nil {
		return base, err
	}
	found, err := w.store.Repo.Stat([]string{base.Commit + ":" + w.s.Run.Dir, w.s.Run.Commit + ":" + w.s.Run.Dir})
	if err == nil && found[0].ID == found[1].ID && w.s.Revert == nil {
		err = fault.Refusedf("%s has been merged into %s already", slug, base.Name)
	}
	return base, err
}

// startMove returns the base's move from where it stands in this clone. It
// refuses a checkout that is in use before the checks take their time.
func (d *Desk) startMove(ctx context.Context, base record.Branch) (record.Move, error) {
	local, err := d.store.Repo.Lookup("refs/heads/" + base.Name)
	move := record.Move{Branch: base.Name, From: local, To: base.Commit}
	if err = cmp.Or(err, d.store.RefuseBusy(ctx)); err != nil {
		return move, err
	}
	if local != "" && local != base.Commit {
		if err := d.mayCatchUp(ctx, move); err != nil {
			return move, err
		}
	}
	_, err = d.store.PlanMoves(ctx, move)
	return move, err
}

// mayCatchUp refuses to bring a branch up to the remote's if it has moved since
// it was read, or if it is behind because someone took commits off it.
func (d *Desk) mayCatchUp(ctx context.Context, move record.Move) error {
	repo := d.store.Repo
	if behind, err := repo.IsAncestor(ctx, move.From, move.To); err != nil || !behind {
		return cmp.Or(err, record.ErrMoved)
	}
	missing, err := repo.Run(ctx, "rev-list", move.To, "^"+move.From, "--")
	if err != nil {
		return err
	}
	former, err := repo.Run(ctx, "rev-list", "--walk-reflogs", "refs/heads/"+move.Branch, "--")
	for commit := range strings.FieldsSeq(former) {
		if strings.Contains(missing, commit) {
			return fault.Refusedf(`commit %.7s was taken off %s here, and %s/%[2]s still has it; remove it there too, or take it back with "git pull"`, commit, move.Branch, record.Remote)
		}
	}
	return err
}

// moveBase makes moves of which the first is that of a base.
func (d *Desk) moveBase(ctx context.Context, moves ...record.Move) error {
	if err := d.store.RefuseBusy(ctx); err != nil {
		return err
	}
	move, err := d.store.PlanMoves(ctx, moves...)
	if err != nil {
		return err
	}
	return move(ctx)
}

// stillTip returns [record.ErrMoved] if the run has moved on, here or on the remote.
func (w *draft) stillTip(ctx context.Context) error {
	if err := w.store.Sync(ctx); err != nil {
		return err
	}
	now, _, err := w.store.Locate(ctx, w.s.Run.Slug)
	if was := w.s.Run; err == nil && now.Commit != was.Commit && (now.Local != was.Local || now.Remote != was.Remote) {
		return record.ErrMoved
	}
	return err
}

// checkMerge refuses merged code that fails the run's checks.
func (w *draft) checkMerge(ctx context.Context, base record.Branch, merged record.Merged, check Checker) (acceptance.Report, error) {
	trial := draft{Desk: w.Desk, s: w.s, st: w.st.Clone(), change: record.Change{Tree: merged.Tree, Merge: base.Commit}}
	trial.st.Base.Commit = base.Commit
	preview, err := trial.preview(ctx)
	if err != nil {
		return acceptance.Report{}, err
	}
	checked, _, err := check(ctx, preview)
	if err != nil || checked.Passed() {
		return checked, err
	}
	mend := fmt.Sprintf(`"stile update %s" and "stile revise %[1]s --to implement" have it mended`, w.s.Run.Slug)
	if len(merged.Resolved) > 0 {
		mend = fmt.Sprintf(`it kept the lines that both added to %s, and "stile update %s" has that resolved instead`, strings.Join(merged.Resolved, ", "), w.s.Run.Slug)
	}
	return checked, fault.Refusedf("%s merged with %s fails its checks, so nothing was changed; %s:%s", w.s.Run.Slug, base.Name, mend, failures(checked))
}

// checkRecord refuses a landing whose code passes the tests, and whose record does not.
func (w *draft) checkRecord(ctx context.Context, commit string, base record.Branch, check TreeChecker) error {
	checked, err := check(ctx, w.s, commit, base.Commit)
	if err != nil || checked.Passed() {
		return err
	}
	return fault.Refusedf(`the code of %s passes, but with its record in %s/ the tests of %s would fail, so nothing was changed. `+
		`Have the tool that fails ignore %[2]s/, or keep the record off %[3]s with "stile land %[1]s --record branch":%[4]s`,
		w.s.Run.Slug, w.store.Layout.RunsDir, base.Name, failures(checked))
}

func failures(checked acceptance.Report) string {
	return "\n" + report.Safe(strings.TrimRight(checked.Text(), "\n"))
}
