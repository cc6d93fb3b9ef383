package decision

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Checker runs the whole run's checks on a snapshot. It returns their report,
// and the files that keep it in the record.
type Checker func(context.Context, *snapshot.Snapshot) (acceptance.Report, map[string][]byte, error)

// Updated is what came of an update.
type Updated struct {
	Run     *snapshot.Snapshot
	Base    string // its name
	Current bool   // there was nothing to merge
	// Conflicts wait for an implementer, and the base is not merged until then.
	Conflicts []string
	// Report is that of the checks on the merge, if the work was complete.
	Report *acceptance.Report
}

// Update merges the base into a run. Conflicts go to an implementer, whose
// resolution is checked and reviewed like any work.
func (d *Desk) Update(ctx context.Context, slug string, check Checker) (u Updated, err error) {
	run, err := d.decide(ctx, slug, trust.Update, func(w *draft) error {
		base, err := w.baseToMerge(ctx)
		if err != nil {
			return err
		}
		u = Updated{Base: base.Name}
		fork, err := w.store.Fork(ctx, w.s.Run, w.st.Base.Commit, base.Commit)
		u.Current = fork == base.Commit
		if err != nil || u.Current {
			return cmp.Or(err, errNothing)
		}
		tree, conflicts, err := w.store.Merge(ctx, w.s.Run, base.Commit)
		if err != nil {
			return err
		}
		w.line.Onto, w.subject, u.Conflicts = base.Commit, state.Subject{Verb: state.VerbUpdated, Ref: u.Base}, conflicts
		if len(conflicts) > 0 {
			return w.assign(u.Base, conflicts)
		}
		w.change.Tree, w.change.Merge, w.st.Base.Commit = tree, base.Commit, base.Commit
		// A stacked run keeps its parent's name, which G2 binds, and which leads to wherever the parent went.
		if w.store.Layout.SlugOf(w.st.Base.Ref) == "" {
			w.st.Base.Ref = base.Name
		}
		if len(w.st.Tasks) == 0 || slices.ContainsFunc(w.st.Tasks, func(t state.Task) bool { return !t.Status.Complete() }) {
			return nil
		}
		merged, err := w.preview(ctx)
		// Only commands that G1 has sealed may run.
		if err != nil || merged.Gate(state.G1).Status != snapshot.Approved {
			return err
		}
		report, files, err := check(ctx, merged)
		for path, content := range files {
			w.change.Put(path, content)
		}
		u.Report = &report
		for _, result := range report.Results {
			if result.Blocks() {
				w.line.Broken = append(w.line.Broken, result.ID)
			}
		}
		return err
	})
	u.Run = run
	return u, err
}

// baseToMerge returns the run's base. One that is gone has been replaced by the default branch.
func (w *draft) baseToMerge(ctx context.Context) (record.Branch, error) {
	base, err := w.store.BaseBranch(ctx, w.st.Base)
	if err != nil || base.Commit != "" {
		return base, err
	}
	base.Commit, err = w.store.BaseTip(ctx, w.st.Base)
	if base.Commit == w.store.Default.Commit {
		base = w.store.Default
	}
	return base, err
}

// assign gives a merge's conflicts to the task that they most concern.
func (w *draft) assign(base string, conflicts []string) error {
	pinned := w.s.Sources.File.Pinned()
	byHand := slices.ContainsFunc(conflicts, func(path string) bool { return w.store.Layout.Guards(path) || slices.Contains(pinned, path) })
	owner, most := "", -1
	for _, task := range w.st.Tasks {
		if unit := w.s.Units[task.ID]; unit != nil && task.Status != state.TaskPending {
			covered := len(slices.DeleteFunc(slices.Clone(conflicts), func(path string) bool { return !surface.Surface(unit.Item.Surface).Covers(path) }))
			if covered > most {
				owner, most = task.ID, covered
			}
		}
	}
	if byHand || owner == "" {
		return fault.Refusedf(`%s conflicts with the run in %s, which no implementer may resolve; merge it by hand after "stile checkout %s"`,
			base, strings.Join(conflicts, ", "), w.s.Run.Slug)
	}
	if last := w.s.Last(func(snapshot.Decision) bool { return true }); last != nil && last.Onto == w.line.Onto && last.Ledger == w.line.Ledger && slices.Equal(last.Paths, conflicts) {
		return errNothing // they have been assigned, and no job has started since
	}
	w.line.Paths, w.line.Tasks = conflicts, []string{owner}
	w.updatePhase = w.st.Phase != state.PhasePaused && !w.s.WorkPhase().Before(state.PhaseImplement)
	return nil
}
