package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/decision"
	"github.com/stile/stile/internal/snapshot"
	"github.com/stile/stile/internal/state"
)

func (a *app) reviseCommand() *cobra.Command {
	var r decision.Revision
	var to, profile string
	cmd := &cobra.Command{
		Use:   "revise SLUG --to PHASE --note TEXT",
		Short: "Send a run back to its spec, plan or implementation",
		Long: `Send a run back, at any point before it has landed. The note reaches the role of
that phase, and its gate and the later ones go stale. A task whose work item and
criteria come through unchanged stays complete, and is not paid for again.`,
		Example: `  stile revise slugify --to spec --note "R2: keep digits as they are"
  stile revise slugify --to implement --task 02-cli --note "rename the flag to --max"`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (s *snapshot.Snapshot, done string, err error) {
			r.Slug, r.To = args[0], state.Phase(to)
			if r.Profile, err = parseIf(profile, state.ParseProfile); err != nil {
				return nil, "", err
			}
			s, err = desk.Revise(ctx, r)
			return s, "sent back to " + to, err
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&to, "to", "", "`PHASE` is spec, plan or implement")
	flags.StringVar(&r.Note, "note", "", "`TEXT` that says what must change")
	flags.StringArrayVar(&r.Tasks, "task", nil, taskUsage)
	flags.StringVar(&profile, "profile", "", "move to a heavier `PROFILE`")
	_ = cmd.MarkFlagRequired("to")
	return cmd
}
