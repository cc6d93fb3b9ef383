package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/runner"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/tool/notify"
	"github.com/stile/stile/internal/ui/terminal"
)

// driver takes runs from stop to stop: the engine works until a person is
// needed, the person decides, and the engine works again. The repository is
// claimed only while the engine works.
type driver struct {
	*app
	options engine.Options
	// attend gets an item decided, and reports whether it was. If nil, the
	// person at the terminal is asked, where there is one.
	attend func(context.Context, *record.Store, *snapshot.Snapshot, view.Item) (bool, error)
	// handsOver gives the one run to an engine that is running already, in place of refusing.
	handsOver bool
	reported  []state.Entry // the ledger of that run, as far as it has been followed
	// moved holds the runs that have moved since the command began.
	moved map[string]bool
}

func (d *driver) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.options.Runner, "runner", "", "give every job to `RUNNER`: "+strings.Join(runner.Names(), ", ")+", or one of stile.yaml")
}

func (d *driver) drive(ctx context.Context, store *record.Store, slugs []string) error {
	if asker, ok := d.asker(); ok && d.attend == nil {
		d.attend = (&attendant{d.app, asker}).attend
	}
	if d.options.Runner != "" {
		if _, err := store.Manifest.Route(state.Implementer, d.options.Runner); err != nil {
			return err
		}
	}
	for d.moved = map[string]bool{}; ; {
		outcomes, stopped, err := d.runOrFollow(ctx, store, slugs)
		if err != nil {
			return err
		}
		for _, outcome := range outcomes {
			d.moved[outcome.Slug] = d.moved[outcome.Slug] || outcome.Moved
		}
		if store, err = store.Reload(ctx); err != nil {
			return err
		}
		if at := slices.IndexFunc(outcomes, func(o engine.Outcome) bool { return errors.Is(o.Err, manifest.ErrNoRunner) }); at >= 0 {
			if err := d.chooseRunner(store, outcomes[at].Err); err != nil {
				return err
			}
			continue
		}
		moved := false
		if !stopped && d.attend != nil {
			if moved, err = d.consult(ctx, store, outcomes); err != nil {
				return err
			}
		}
		if !moved {
			return d.conclude(ctx, store, outcomes, len(slugs) > 0)
		}
	}
}

// runEngine runs the engine once, and reports whether a signal stopped it.
func (d *driver) runEngine(ctx context.Context, store *record.Store, slugs []string) (outcomes []engine.Outcome, stopped bool, err error) {
	jobs := job.NewLocal(store.Repo)
	defer jobs.Close()
	err = d.withEngine(ctx, store, jobs, len(slugs) != 1, func(ctx context.Context, e *engine.Engine) (err error) {
		outcomes, err = e.Run(ctx, slugs)
		stopped = e.Draining()
		return err
	})
	return outcomes, stopped, err
}

// withEngine makes an engine that reports on standard error and obeys signals:
// the first lets running jobs finish, and the second ends them.
func (d *driver) withEngine(ctx context.Context, store *record.Store, jobs job.Service, many bool, do func(context.Context, *engine.Engine) error) error {
	if err := decision.RefuseJob(ctx, store); err != nil {
		return err
	}
	progress := terminal.NewProgress(printer(d.Err), many)
	if isTerminal(d.Err) && os.Getenv("TERM") != "dumb" {
		defer progress.Animate(func() []job.Live { return job.Running(store.Repo) })()
	}
	options := d.options
	options.Observe = progress.Observe
	if person, err := store.Repo.Identity(ctx); err == nil {
		options.Owner = person.Email
	}
	e := engine.New(store, jobs, options)
	if reporter, ok := jobs.(job.Reporter); ok {
		reporter.Report(progress.Say)
	}
	ctx, stop := obeySignals(ctx, e.Drain, progress.Say)
	defer stop()
	defer (&notify.Notifier{Store: store, All: d.options.All, Warn: progress.Say}).Watch(ctx)()
	return do(ctx, e)
}

// chooseRunner asks which agent program to use, where cause is that nobody has said.
func (d *driver) chooseRunner(store *record.Store, cause error) error {
	if !errors.Is(cause, manifest.ErrNoRunner) {
		return cause
	}
	found := append(runner.Found(), slices.DeleteFunc(store.Manifest.RunnerNames(), func(name string) bool { return slices.Contains(runner.Names(), name) })...)
	if len(found) == 0 {
		return fault.Usagef("no runner is chosen, and none of %s is on PATH; install one and name it with --runner", strings.Join(runner.Names(), ", "))
	}
	asker, ok := d.asker()
	if !ok {
		return fault.Usagef("no runner is chosen; add --runner, or set runner in stile.yaml (found: %s)", strings.Join(found, ", "))
	}
	found = found[:min(len(found), 9)]
	choices := make([]string, len(found))
	for i, name := range found {
		choices[i] = fmt.Sprintf("[%d] %s", i+1, name)
	}
	asker.Say("Which agent should do the work? (runner in stile.yaml answers this for good.)")
	key, err := asker.Key(choices...)
	if err != nil || key == terminal.Quit {
		return errors.Join(err, fault.Usagef("no runner is chosen"))
	}
	d.options.Runner = found[key-'1']
	return nil
}

// consult has the runs' items attended to, until one is decided.
func (d *driver) consult(ctx context.Context, store *record.Store, outcomes []engine.Outcome) (moved bool, err error) {
	viewer := view.New(store)
	for _, outcome := range outcomes {
		if outcome.Err != nil || outcome.State == nil || len(outcome.Step.Needs()) == 0 {
			continue
		}
		s, err := viewer.Readable(ctx, outcome.Slug)
		if err != nil {
			return false, err
		}
		items := viewer.Summary(ctx, s).Items
		if len(items) == 0 {
			return true, nil // someone else has decided meanwhile
		}
		if moved, err := d.attend(ctx, store, s, items[0]); moved || err != nil {
			d.moved[outcome.Slug] = true
			return moved, err
		}
	}
	return false, nil
}

// conclude says where each run stands, and returns the exit status of the lot.
func (d *driver) conclude(ctx context.Context, store *record.Store, outcomes []engine.Outcome, named bool) error {
	viewer, out := view.New(store), printer(d.Out)
	var failures []error
	var waiting []view.Run
	held, quiet := false, true
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", outcome.Slug, outcome.Err))
			continue
		}
		if !named && !d.moved[outcome.Slug] && len(outcome.Step.Needs()) == 0 && outcome.Held == "" {
			continue
		}
		s, err := viewer.Find(ctx, outcome.Slug)
		if err != nil {
			return err
		}
		switch run := viewer.Summary(ctx, s); {
		case run.Waits():
			waiting = append(waiting, run)
		case run.Phase == state.PhaseDone:
			d.printDone(run)
		case run.Phase == state.PhaseClosed:
			out.Say("%s is closed.", run.Slug)
		default:
			held = true
			out.Say("%s is held: %s", run.Slug, cmp.Or(outcome.Held, run.Why))
		}
		quiet = false
	}
	out.Inbox(viewer.Inbox(waiting, view.Audience{All: true}))
	switch {
	case len(failures) > 0:
		return errors.Join(failures...)
	case held || len(waiting) > 0:
		return exitWaiting
	case quiet:
		out.Say(`No run of yours has anything to do. "stile start" begins one.`)
	}
	return nil
}
