package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/console"
	"github.com/stile/stile/internal/record"
	"github.com/stile/stile/internal/view"
)

func (a *app) logCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "log SLUG",
		Short: "Show a run's history",
		Args:  needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: withStore(func(ctx context.Context, store *record.Store, args []string) error {
			store, _, err := a.synced(ctx, store)
			if err != nil {
				return err
			}
			viewer := view.New(store)
			s, err := viewer.Find(ctx, args[0])
			if err != nil {
				return err
			}
			events, err := viewer.History(ctx, s)
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(a.Out, view.History{Events: events})
			}
			return buffered(a.Out, func(p console.Printer) { p.History(events) })
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
