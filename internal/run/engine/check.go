package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/proof"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// checked is a report together with the files that keep it in the record.
type checked struct {
	acceptance.Report
	files map[string][]byte // by repository path
}

// store adds the report and its evidence to a change.
func (c checked) store(change *record.Change) {
	for path, content := range c.files {
		change.Put(path, content)
	}
}

// CheckWhole runs the whole run's checks on a snapshot, which need not be on its
// branch, and compares them with the base that its state names. A failure that
// G2's approver saw stops nothing. It returns the report with the files that keep
// it in the record, claims no lock and writes nothing.
func (e *Engine) CheckWhole(ctx context.Context, s *snapshot.Snapshot) (acceptance.Report, map[string][]byte, error) {
	unit, change, err := e.changeOf(ctx, s, acceptance.RunUnit)
	if err != nil {
		return acceptance.Report{}, nil, err
	}
	report, err := e.asked(s).Compare(ctx, change)
	if err != nil {
		return report, nil, err
	}
	c := e.bound(s, report)
	c.seal(s, unit, unit.Key, unit.Chain.StoreDone)
	bound, _ := s.Bound(state.G2)
	for _, approved := range slices.Backward(unit.Chain.Done) {
		if approved.Code == bound.Code() {
			c.Accept(approved)
			break
		}
	}
	return c.Report, c.files, nil
}

// CheckTree runs the run's test command on a commit exactly as it is, with any
// record that it holds. The report fails only where the given base does not.
func (e *Engine) CheckTree(ctx context.Context, s *snapshot.Snapshot, commit, base string) (acceptance.Report, error) {
	if s.Regression() == "" {
		return acceptance.Report{}, nil
	}
	report, err := e.asked(s).Breaks(ctx, base, commit, s.Run.Dir, s.Regression())
	return e.bound(s, report).Report, err
}

// asked returns the prover for a person's command. Who asks again wants to see
// whether a failure is still there.
func (e *Engine) asked(s *snapshot.Snapshot) *proof.Prover {
	prover := proof.ForRun(e.store(), e.jobs, s)
	prover.Occasion = rand.Text()
	return prover
}

func (e *Engine) changeOf(ctx context.Context, s *snapshot.Snapshot, name string) (*snapshot.Unit, proof.Change, error) {
	unit := s.Units[name]
	if unit.Err != nil {
		return nil, proof.Change{}, fault.Refusedf("%s has no acceptance contract: %w", s.Run.Slug, unit.Err)
	}
	change, err := proof.OfUnit(ctx, e.store(), s, unit)
	return unit, change, err
}

// check runs a unit's checks. Apart, if set, is the commit to check in place of
// the snapshot's: a task's work without what others have landed meanwhile.
func (e *Engine) check(ctx context.Context, s *snapshot.Snapshot, name, apart string) (checked, error) {
	unit, change, err := e.changeOf(ctx, s, name)
	if err != nil {
		return checked{}, err
	}
	change.Head = cmp.Or(apart, change.Head)
	report, err := proof.ForRun(e.store(), e.jobs, s).Compare(ctx, change)
	c, key := e.bound(s, report), unit.Key
	if err == nil && name != acceptance.RunUnit && len(s.TaskIDs()) > 1 {
		c.Own, err = e.loader.Load().OwnKey(s, unit)
	}
	if err == nil && apart != "" {
		c.Apart, key = true, ""
		c.Code, err = e.store().Code(apart)
	}
	c.seal(s, unit, key, unit.Chain.StoreDone)
	return c, err
}

// checkBase runs the whole run's checks on its base.
func (e *Engine) checkBase(ctx context.Context, s *snapshot.Snapshot) (checked, error) {
	unit, change, err := e.changeOf(ctx, s, acceptance.RunUnit)
	if err != nil {
		return checked{}, err
	}
	report, err := proof.ForRun(e.store(), e.jobs, s).Baseline(ctx, change)
	if err != nil {
		return checked{}, err
	}
	c := e.bound(s, report)
	c.Code, err = e.store().Code(change.Base)
	c.seal(s, unit, s.BaseKey(), unit.Chain.StoreBase)
	return c, err
}

// execute runs a judge's probes on a snapshot's commit.
func (e *Engine) execute(ctx context.Context, s *snapshot.Snapshot, probes []acceptance.Command) (checked, error) {
	if len(probes) == 0 {
		return checked{}, nil
	}
	change, err := proof.OfUnit(ctx, e.store(), s, &snapshot.Unit{Commands: probes})
	if err != nil {
		return checked{}, err
	}
	report, err := proof.ForRun(e.store(), e.jobs, s).Compare(ctx, change)
	return e.bound(s, report), err
}

func (c *checked) seal(s *snapshot.Snapshot, unit *snapshot.Unit, key string, store func(acceptance.Report) acceptance.Stored) {
	c.Unit, c.Contract, c.Revision, c.Key = unit.Name, unit.Contract.Fingerprint, unit.Contract.Revision, key
	for _, file := range []*acceptance.Stored{unit.Revision, new(store(c.Report))} {
		if file != nil {
			c.files[s.Run.Path(file.Path)] = file.Data
		}
	}
}

// bound makes a report fit for the record. Output that is too long to keep inline
// goes to a file of evidence.
func (e *Engine) bound(s *snapshot.Snapshot, report acceptance.Report) checked {
	c, bounds := checked{report, map[string][]byte{}}, e.store().Manifest.EvidenceBounds()
	c.Code = s.Code
	for result := range c.Each() {
		if bounds.Fits(result.Output) {
			continue
		}
		// Named by its content, since one job's result can be part of several reports.
		file := s.Run.Path(snapshot.EvidenceDir + "check-" + short(record.Digest(result.Output), 12) + "-" + strings.Map(plain, result.ID) + ".txt")
		c.files[file] = []byte(result.Output)
		if pointer, err := evidence.NewPointer(file, c.files[file]); err == nil {
			result.Evidence = pointer.String()
		}
		result.Output = bounds.Excerpt(result.Output)
	}
	return c
}

func plain(r rune) rune {
	if r == '.' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r
	}
	return '-'
}

// storeCheck runs a check that a step asked for, and commits its report if the
// run still wants it.
func (e *Engine) storeCheck(ctx context.Context, asked *snapshot.Snapshot, check next.Check) error {
	return e.commit(ctx, asked.Run.Slug, func(s *snapshot.Snapshot) (_ *draftWrite, err error) {
		if s.Run.Commit != asked.Run.Commit && !slices.Contains(next.Derive(s, next.PolicyOf(e.store().Manifest)).Checks, check) {
			return nil, nil
		}
		var c checked
		if check.Base {
			c, err = e.checkBase(ctx, s)
		} else {
			c, err = e.check(ctx, s, check.Unit, "")
		}
		if err != nil {
			return nil, err
		}
		text := check.String() + ": " + c.Summary()
		w := &draftWrite{on: s, subject: state.Subject{Verb: state.VerbChecked, Text: text}, change: record.Change{Files: c.files}}
		if c.Job != "" {
			w.done = Event{Slug: s.Run.Slug, Text: "checked " + text}
		}
		return w, nil
	})
}
