package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/decision"
	"github.com/stile/stile/internal/record"
)

func (a *app) landCommand() *cobra.Command {
	var landing decision.Landing
	cmd := &cobra.Command{
		Use:   "land SLUG",
		Short: "Merge a finished run into its base",
		Long: `Merge a run that is done, and not stale, into the branch that it started from. The
checks run on the merged result first. If they fail, the merge conflicts or the
base's checkout is dirty, nothing changes. The base is never pushed.`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: checking(func(ctx context.Context, _ *record.Store, desk *decision.Desk, check decision.Checker, slug string) error {
			landing.Slug = slug
			base, err := desk.Land(ctx, landing, check)
			if err == nil {
				printer(a.Out).Say("%s: landed on %s as %.7s", slug, base.Name, base.Commit)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&landing.Squash, "squash", false, "make one commit instead of a merge")
	cmd.Flags().BoolVar(&landing.NoRecord, "no-record", false, "leave the run's folder off the base")
	return cmd
}
