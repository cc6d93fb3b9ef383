package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
)

func (a *app) pauseCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "pause SLUG",
		Short: "Start no more jobs of a run",
		Args:  needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			s, err := desk.Pause(ctx, args[0], reason)
			return s, "paused by " + desk.Person.Name, err
		}),
	}
	noteFlag(cmd, &reason, "reason", "`TEXT` that says why")
	return cmd
}

func (a *app) resumeCommand() *cobra.Command {
	var r decision.Resumption
	cmd := &cobra.Command{
		Use:   "resume SLUG",
		Short: "Let a run go on, or raise its limit",
		Long: `Let a paused run go on, from its first gate that is not approved. On a run that is
stale because of commits made by hand, it has those checked and reviewed.`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
	}
	cmd.RunE = a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
		r.Slug, r.LimitUSD = args[0], budgetFlag(cmd)
		s, err := desk.Resume(ctx, r)
		if err != nil {
			return nil, "", err
		}
		return s, "resumed to " + string(s.State.Phase), nil
	})
	cmd.Flags().Float64("budget", 0, "raise the run's limit to `USD`")
	cmd.Flags().IntVar(&r.JobLimit, "budget-jobs", 0, "raise the run's limit to `N` jobs, under a subscription")
	return cmd
}
