package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
)

func (a *app) landCommand() *cobra.Command {
	var landing decision.Landing
	cmd := &cobra.Command{
		Use:   "land SLUG",
		Short: "Merge a finished run into its base",
		Long: `Merge a run that is done, and not stale, into the branch that it started from. The
checks run on the merged result first. If they fail, the merge conflicts or the
base's checkout is dirty, nothing changes. The base is never pushed.

The run's workspaces and job refs are then removed, and the worktree that "stile
checkout" made, unless it is in use. The run's branch is kept.`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.checking(func(ctx context.Context, _ *record.Store, desk *decision.Desk, check decision.Checker, slug string) error {
			landing.Slug = slug
			landed, err := desk.Land(ctx, landing, check)
			out := printer(a.Out)
			if landed.Slug != "" {
				out.Say("%s: landed on %s as %.7s", landed.Slug, landed.Base.Name, landed.Base.Commit)
			}
			if landed.Removed {
				out.Say("removed its checkout %s", landed.Checkout)
			} else if landed.Checkout != "" {
				out.Hint("its checkout is in use; to remove it:", "git worktree remove "+landed.Checkout)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&landing.Squash, "squash", false, "make one commit instead of a merge")
	cmd.Flags().BoolVar(&landing.NoRecord, "no-record", false, "leave the run's folder off the base")
	return cmd
}
