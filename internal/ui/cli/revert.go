package cli

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) revertCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "revert SLUG --reason TEXT",
		Short: "Take a landed run out of its base again",
		Long: `Add a commit to the base that undoes a landed run's code, once the repository's
tests pass without it. The record is kept, and the run can be revised and landed
again. The base is never pushed.`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.checking(func(ctx context.Context, c checks, args []string) error {
			base, err := c.desk.Revert(ctx, args[0], reason, c.tree)
			if err != nil {
				return err
			}
			out := printer(a.Out)
			out.Say("%s: reverted on %s as %.7s", args[0], base.Name, base.Commit)
			out.Hint("to work on it again:", "stile revise "+args[0]+" --to implement --note TEXT")
			return nil
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that goes into the commit")
	return cmd
}
