package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
)

func (a *app) runCommand() *cobra.Command {
	var dryRun bool
	d := &driver{app: a}
	cmd := &cobra.Command{
		Use:   "run [SLUG...]",
		Short: "Drive runs until they are done or need a person",
		Long: `Drive the named runs, or with none all of yours, until each is done (exit 0) or
needs a person. On a terminal it then shows the packet and asks; otherwise it
exits 8.

The first Ctrl-C lets running jobs finish. The second ends them.`,
		ValidArgsFunction: completeSlug,
		RunE: withStore(func(ctx context.Context, store *record.Store, slugs []string) error {
			if dryRun {
				return d.rehearse(ctx, store, slugs)
			}
			return d.drive(ctx, store, slugs)
		}),
	}
	d.addFlags(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would happen next and why, and do nothing")
	cmd.Flags().BoolVar(&d.options.All, "all", false, "drive other people's runs too, and pay for their jobs")
	cmd.Flags().BoolVar(&d.options.Adopt, "adopt", false, "take over the open jobs of an engine on another clone that is gone")
	return cmd
}

// rehearse prints each run's next step.
func (d *driver) rehearse(ctx context.Context, store *record.Store, slugs []string) error {
	viewer, out := view.New(store), printer(d.Out)
	if len(slugs) == 0 {
		runs, err := viewer.Runs(ctx)
		if err != nil {
			return err
		}
		me := viewer.Me(ctx)
		me.All = me.All || d.options.All
		for _, run := range slices.DeleteFunc(runs, func(r view.Run) bool { return r.Phase.Terminal() && !r.Waits() || !me.Owns(r) }) {
			slugs = append(slugs, run.Slug)
		}
	}
	router := engine.New(store, nil, d.options)
	for _, slug := range slugs {
		s, err := viewer.Find(ctx, slug)
		if err != nil {
			return err
		}
		step, err := router.Rehearse(ctx, s)
		if err != nil {
			return err
		}
		out.Say("%s: %s: %s", s.Run.Slug, step.Action, step.Why)
		for _, check := range step.Checks {
			out.Say("  would run the checks of %s", check)
		}
		for _, job := range slices.Concat(step.Jobs, step.Then) {
			on := "a runner yet to be chosen"
			if route, err := router.Route(s, job.Role); err == nil {
				on = route.String()
			}
			out.Say("  would start %s on %s, for %s", view.Label(state.Entry{Role: job.Role, Task: job.Task, Round: job.Round}), on, view.Money(job.EstimateUSD, true))
		}
		for _, item := range step.Items {
			out.Hint("  next:", item.Next)
		}
	}
	return nil
}
