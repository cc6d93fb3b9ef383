package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
)

func (a *app) checkoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "checkout SLUG [DIR]",
		Short: "Make a worktree of a run, to fix it by hand",
		Long: `Make a git worktree of the run's branch, beside the repository unless DIR is given,
and print its path. What you commit there is checked and reviewed like any work,
and never overwritten. While it has uncommitted changes, the run waits.`,
		Example: `  cd "$(stile checkout slugify)"`,
		Args:    needs(1, 2), ValidArgsFunction: completeSlug,
		RunE: withStore(func(ctx context.Context, store *record.Store, args []string) error {
			store, _, err := a.synced(ctx, store)
			if err != nil {
				return err
			}
			run, err := store.Find(ctx, args[0])
			if err != nil {
				return err
			}
			dir, err := store.AddCheckout(ctx, run, strings.Join(args[1:], ""))
			if err != nil {
				return err
			}
			fmt.Fprintln(a.Out, dir)
			then := "stile run " + run.Slug
			// Past G2, only a person puts the run back to work.
			if s, err := view.New(store).Readable(ctx, run.Slug); err == nil && state.PhaseImplement.Before(s.State.Phase) {
				then = "stile resume " + run.Slug + " && " + then
			}
			printer(a.Err).Hint("commit there, then:", then)
			return nil
		}),
	}
}
