package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/ui/terminal"
)

func (a *app) sealCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "seal SLUG",
		Short: "Have a run use test and setup as stile.yaml has them now",
		Long: `A run keeps the test and setup commands that G1 sealed. Show how those in
stile.yaml differ, and seal them in their place. On a terminal you are asked first.

This approves G1 anew: the checks run again, and a G2 that was approved goes stale.`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			s, sealed, err := desk.Seal(ctx, args[0], a.confirmSeal)
			if !sealed {
				return s, "test and setup are as G1 sealed them", err
			}
			return s, "sealed by " + desk.Person.Name, err
		}),
	}
}

func (a *app) confirmSeal(changes []string) error {
	for _, change := range changes {
		printer(a.Out).Say("%s", change)
	}
	asker, ok := a.asker()
	if !ok {
		return nil
	}
	key, err := asker.Key("[s]eal")
	if err == nil && key == terminal.Quit {
		return fault.Refusedf("nothing was sealed")
	}
	return err
}
