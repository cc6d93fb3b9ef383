package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
)

func (a *app) closeCommand() *cobra.Command {
	var as, reason string
	cmd := &cobra.Command{
		Use:   "close SLUG --as KIND --reason TEXT",
		Short: "End a run without finishing it",
		Args:  needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			s, err := desk.Close(ctx, args[0], as, reason)
			return s, "closed as " + as + "; its branch is kept", err
		}),
	}
	cmd.Flags().StringVar(&as, "as", "", "`KIND` is one of "+strings.Join(state.Closures(), ", "))
	noteFlag(cmd, &reason, "reason", "`TEXT` that says why")
	_ = cmd.MarkFlagRequired("as")
	return cmd
}

func (a *app) reopenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reopen SLUG",
		Short: "Put a closed run back as it was",
		Args:  needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			s, err := desk.Reopen(ctx, args[0])
			return s, "reopened", err
		}),
	}
}
