package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/repair"
)

const (
	// pulse is how often a schedule is looked at.
	pulse = 30 * time.Second
	// outageWait is how long the historian is left alone after a host fault.
	outageWait = 30 * time.Minute
)

// scheduled does a schedule's work if it is due. It returns what a person should
// be told, if anything, and how long to wait at the least.
type scheduled func(context.Context, *record.Store, manifest.Schedule) (news engine.Event, wait time.Duration)

// Keep runs the manifest's schedules until the engine is drained, and returns
// once the work under way is recorded. Cancelling ctx ends that work. A fault is
// reported and stops nothing.
func (w *Sweeper) Keep(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { w.keep(ctx, manifest.ScheduleHistorian, w.historian) })
	group.Go(func() { w.keep(ctx, manifest.ScheduleRepair, repairIfDue) })
	group.Wait()
}

func (w *Sweeper) keep(ctx context.Context, name string, do scheduled) {
	for told := ""; !w.engine.Draining(); {
		store, wait := w.engine.Store(), pulse
		if schedule := store.Manifest.Schedules[name]; schedule.Enabled {
			news, least := do(ctx, store, schedule)
			if news.Text != "" && news.Text != told && ctx.Err() == nil {
				news.Slug = cmp.Or(news.Slug, name)
				w.engine.Observe(news)
			}
			told, wait = news.Text, max(least, min(pulse, schedule.Every))
		}
		select {
		case <-time.After(wait):
		case <-w.engine.Drained():
		case <-ctx.Done():
			return
		}
	}
}

func stalled(text string) engine.Event { return engine.Event{Kind: engine.Stalled, Text: text} }

func (w *Sweeper) historian(ctx context.Context, store *record.Store, schedule manifest.Schedule) (engine.Event, time.Duration) {
	outcome, err := w.run(ctx, state.Historian, nil, func(p past) (string, bool) {
		fresh := func(s Sweep) bool {
			at, _ := time.Parse(time.RFC3339, s.At)
			return within(at, schedule.Every)
		}
		recent := slices.ContainsFunc(p.sweeps, fresh) || within(stamped(store, manifest.ScheduleHistorian), schedule.Every)
		return interval(schedule.Every), !recent && !p.nothingNew(store)
	})
	switch {
	case errors.Is(err, errBusy):
		return engine.Event{}, 0
	case err != nil:
		return stalled(err.Error()), 0
	case outcome.Sweep.Sweep == nil:
		return engine.Event{}, 0
	case outcome.Held != "":
		if n := len(outcome.Ledger); n > 0 && outcome.Ledger[n-1].Outcome == state.OutcomeHostFault {
			return stalled(outcome.Held), outageWait
		}
		return stalled(outcome.Held), 0
	case outcome.Result == state.SweepFailed:
		return engine.Event{Kind: engine.Stalled, Slug: outcome.Slug, Text: "failed: " + outcome.Reason}, 0
	}
	text := fmt.Sprintf("%s: read %s, then merge or delete %s", outcome.Result, outcome.Artifact(), outcome.Place.Branch)
	return engine.Event{Kind: engine.Resting, Slug: outcome.Slug, Text: text}, 0
}

// repairIfDue repairs the default branch. The schedule gives only the time and
// the money: task, model and register all come from the one manifest.
func repairIfDue(ctx context.Context, store *record.Store, schedule manifest.Schedule) (engine.Event, time.Duration) {
	if store.Default.Commit == "" || within(stamped(store, manifest.ScheduleRepair), schedule.Every) {
		return engine.Event{}, 0
	}
	m := store.Manifest
	today, err := new(engine.DayMeter).Used(ctx, store)
	if err != nil {
		return stalled(err.Error()), 0
	}
	limit := cmp.Or(schedule.CostLimitUSD, m.Repair.MaxCostUSD)
	if why := today.Forbids(m, 0.01); why != "" {
		return stalled(why), 0
	}
	stamp(store, manifest.ScheduleRepair)
	plan, result, err := repair.New(store).Run(ctx, repair.Options{Rev: store.Default.Commit, MaxCostUSD: &limit})
	switch {
	case err != nil:
		return stalled(err.Error()), 0
	case result != nil && result.Patch != "":
		return engine.Event{Kind: engine.Resting, Text: fmt.Sprintf("a verified patch for %s is in %s", result.Suite, result.Patch)}, 0
	case result != nil:
		return stalled(fmt.Sprintf("%s: %s: %s", result.Suite, result.Status, result.Detail)), 0
	case len(plan.Jobs) > 0:
		return stalled(fmt.Sprintf("%s fails: %s: %s", plan.Jobs[0].Suite, plan.Jobs[0].Status, plan.Jobs[0].Reason)), 0
	}
	return engine.Event{Text: "no test fails on " + store.Default.Name}, 0
}

// within reports whether a time is less than an interval from now. One far in
// the future is from a wrong clock, and must not hold a schedule until then.
func within(at time.Time, interval time.Duration) bool { return time.Since(at).Abs() < interval }

// interval writes a duration as a schedule's is usually spelt.
func interval(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d%day == 0:
		return fmt.Sprintf("%dd", d/day)
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}

// A stamp remembers when a schedule last ran on this clone, where git does not:
// a repair has no branch, and a person drops a sweep by deleting its own. Losing
// one only makes the schedule due early.
func stampPath(store *record.Store, name string) string {
	return filepath.Join(store.Repo.StileDir(), name+".stamp")
}

func stamp(store *record.Store, name string) {
	_ = os.WriteFile(stampPath(store, name), []byte(state.Timestamp(time.Now())+"\n"), 0o666)
}

func stamped(store *record.Store, name string) time.Time {
	text, _ := os.ReadFile(stampPath(store, name))
	at, _ := time.Parse(time.RFC3339, strings.TrimSpace(string(text)))
	return at
}
