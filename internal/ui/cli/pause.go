package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
)

func (a *app) pauseCommand() *cobra.Command {
	var reason string
	var now bool
	cmd := &cobra.Command{
		Use:   "pause SLUG",
		Short: "Start no more jobs of a run",
		Args:  needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			pause := desk.Pause
			if now {
				pause = desk.PauseNow
			}
			s, err := pause(ctx, args[0], reason)
			return s, "paused by " + desk.Person.Name, err
		}),
	}
	noteFlag(cmd, &reason, "reason", "`TEXT` that says why")
	cmd.Flags().BoolVar(&now, "now", false, "also end the running jobs; their files are kept for when the run is resumed")
	return cmd
}

func (a *app) resumeCommand() *cobra.Command {
	var r decision.Resumption
	cmd := &cobra.Command{
		Use:   "resume SLUG",
		Short: "Let a run go on, or raise its limit",
		Long: `Let a paused run go on, from its first gate that is not approved. On a run that is
stale because of commits made by hand, it has those checked and reviewed. On a
staged run, --budget corrects the limit, up or down, and starts nothing.`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
	}
	cmd.RunE = a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
		r.Slug, r.LimitUSD = args[0], budgetFlag(cmd)
		s, err := desk.Resume(ctx, r)
		if err != nil {
			return nil, "", err
		}
		if s.State.Staged() {
			return s, "the limit is changed", nil
		}
		return s, "resumed to " + string(s.State.Phase), nil
	})
	cmd.Flags().Float64("budget", 0, "raise the run's limit to `USD`")
	cmd.Flags().IntVar(&r.JobLimit, "budget-jobs", 0, "raise the run's limit to `N` jobs, under a subscription")
	return cmd
}
