package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/terminal"
)

func (a *app) metricsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "metrics",
		Short: "Measure the gates and the roles, over all runs",
		Long: `For each gate: how often it is approved, how much correcting that took, and how long
it waited. For each role: its jobs, bounces, rounds, cost and first-try rate. Then the
share of the spend that went on repeated jobs, by cause.

Merged and closed runs count, and a decline stays counted after the gate is approved.
A gate with five or more decisions, over 90% of them approvals, is flagged as over-triggering.`,
		Example: "  stile metrics\n  stile metrics --json | jq '.gates[] | select(.over_triggering)'",
		Args:    needs(0, 0),
		RunE: withStore(func(ctx context.Context, store *record.Store, _ []string) error {
			store, _, err := a.synced(ctx, store)
			if err != nil {
				return err
			}
			metrics, err := view.New(store).Metrics(ctx)
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(a.Out, metrics)
			}
			return buffered(a.Out, func(p terminal.Printer) { p.Metrics(metrics) })
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
