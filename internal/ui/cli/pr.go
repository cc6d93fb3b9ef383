package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/forge"
)

func (a *app) prCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pr SLUG",
		Short: "Push a run, and open or update its pull request",
		Long: `Push the run's branch to origin, and open or update its pull request through your
own gh. It is a draft until the run is done. "stile show SLUG --summary" prints
the body. A review on the forge is not a gate decision.`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: withStore(func(ctx context.Context, store *record.Store, args []string) error {
			p, err := forge.Propose(ctx, store, args[0])
			if err != nil {
				return err
			}
			if p.Warning != "" {
				printer(a.Err).Say("warning: %s", p.Warning)
			}
			did, what := "updated", "pull request"
			if p.Opened {
				did = "opened"
			}
			if p.Draft {
				what = "draft " + what
			}
			printer(a.Out).Say("%s: %s the %s %s", p.Slug, did, what, p.URL)
			return nil
		}),
	}
}
