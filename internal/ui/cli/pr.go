package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/words"
	"github.com/stile/stile/internal/tool/forge"
)

func (a *app) prCommand() *cobra.Command {
	var remote string
	cmd := &cobra.Command{
		Use:   "pr SLUG",
		Short: "Push a run, and open or update its pull request",
		Long: `Push the run to origin, and open or update its pull request on GitHub, GitLab or
Gitea. It is a draft until the run is done. Each comment that "stile sync" took gets
the builder's answer, and the runs below it in a stack are proposed too. "stile show
SLUG --summary" prints the body. A review on the forge is not a gate decision.`,
		Example: `  stile pr slugify
  stile pr slugify --to upstream`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: withStore(func(ctx context.Context, store *record.Store, args []string) error {
			return forge.Propose(ctx, store, args[0], remote, a.printProposal)
		}),
	}
	cmd.Flags().StringVar(&remote, "to", "", "open it in the `REMOTE` that origin is a fork of; the run remembers that")
	return cmd
}

func (a *app) printProposal(p forge.Proposal) {
	for _, warning := range p.Warnings {
		printer(a.Err).Say("warning: %s", warning)
	}
	did, what := "updated", "pull request"
	if p.Opened {
		did = "opened"
	}
	if p.Draft {
		what = "draft " + what
	}
	printer(a.Out).Say("%s: %s the %s %s", p.Slug, did, what, p.URL)
	if len(p.Replied) > 0 {
		printer(a.Out).Say("%s: replied about %s", p.Slug, words.List(p.Replied))
	}
}
