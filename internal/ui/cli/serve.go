package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/sweep"
)

func (a *app) serveCommands() []*cobra.Command { return []*cobra.Command{a.upCommand(), a.uiCommand()} }

func (a *app) upCommand() *cobra.Command {
	d := &driver{app: a}
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Keep an engine running, and serve the gatehouse beside it",
		Long: `Drive all your armed runs, and go on whenever a person decides, until stopped.
The gatehouse is served as by "stile ui".

The first Ctrl-C lets running jobs finish. The second ends them.`,
		Args: needs(0, 0),
	}
	g := a.addGatehouseFlags(cmd)
	cmd.RunE = withStore(func(ctx context.Context, store *record.Store, _ []string) error {
		return g.with(store, func(serve companion) error { return d.reside(ctx, store, serve) })
	})
	d.addFlags(cmd)
	cmd.Flags().BoolVar(&d.options.All, "all", false, "drive other people's runs too, and pay for their jobs")
	cmd.Flags().BoolVar(&d.options.Adopt, "adopt", false, "take over the open jobs of an engine on another clone that is gone")
	return cmd
}

// companion is work that runs beside a resident engine. It starts once the
// repository is claimed and must return when its context ends. An error from
// one stops the engine.
type companion func(context.Context) error

// residentJobs returns the service that runs a resident engine's jobs, and what releases it.
func (d *driver) residentJobs(ctx context.Context, store *record.Store) (job.Service, func(), error) {
	if d.elsewhere != nil {
		return d.elsewhere(ctx, store, &d.options)
	}
	jobs := job.NewLocal(store.Repo)
	return jobs, func() { jobs.Close() }, nil
}

// reside runs an engine and its companions until a signal stops it.
func (d *driver) reside(ctx context.Context, store *record.Store, companions ...companion) error {
	if d.options.Runner != "" {
		if _, err := store.Manifest.Route(state.Implementer, d.options.Runner); err != nil {
			return err
		}
	}
	jobs, release, err := d.residentJobs(ctx, store)
	if err != nil {
		return err
	}
	defer release()
	return d.withEngine(ctx, store, jobs, true, func(ctx context.Context, e *engine.Engine) error {
		beside, dismiss := context.WithCancel(ctx)
		defer dismiss()
		var group errgroup.Group
		err := e.Serve(ctx, func() {
			printer(d.Err).Say("The engine is up. Ctrl-C stops it.")
			// Not a companion: a sweep's job, like a run's, outlives the first signal.
			group.Go(func() error {
				sweep.New(e).Keep(ctx)
				return nil
			})
			for _, run := range companions {
				group.Go(func() error {
					err := run(beside)
					if err != nil {
						e.Drain()
					}
					return err
				})
			}
		})
		dismiss()
		return cmp.Or(err, group.Wait())
	})
}
