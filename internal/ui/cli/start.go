package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

func (a *app) startCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start [INTENT]",
		Short: "Stage a run, arm it and run it",
		Long: `Start is "new", "arm" and "run" in one. If an engine is running already, it
hands the run to that engine and follows it.`,
		Example: `  stile start "fix the off-by-one in Paginate" --runner claude
  stile start "add CSV export" --profile standard`,
	}
	flags, d := addDraftFlags(cmd), &driver{app: a, handsOver: true}
	d.addFlags(cmd)
	cmd.RunE = withStore(func(ctx context.Context, store *record.Store, args []string) error {
		desk, err := decision.Open(ctx, store)
		if err != nil {
			return err
		}
		// A runner that is missing or mistyped must not leave a staged run behind.
		if _, err := store.Manifest.Route(state.Implementer, d.options.Runner); err != nil {
			if err := d.chooseRunner(store, err); err != nil {
				return err
			}
		}
		staged, err := a.stage(ctx, store, desk, flags, args)
		if err == nil && engine.Alive(store.Repo) {
			// A resident engine begins as soon as the run is armed, and must know the runner by then.
			var withdraw func()
			withdraw, err = engine.HandOver(store.Repo, staged.Run.Slug, d.options.Runner)
			defer withdraw()
		}
		if err == nil && staged.State.Staged() {
			_, err = desk.Arm(ctx, staged.Run.Slug, d.options.Runner)
		}
		if err != nil {
			return err
		}
		return d.drive(ctx, store, []string{staged.Run.Slug})
	})
	return cmd
}

func (a *app) armCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "arm SLUG",
		Short: "Let a staged run start",
		Args:  needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			s, err := desk.Arm(ctx, args[0], "")
			return s, "armed", err
		}),
	}
}
