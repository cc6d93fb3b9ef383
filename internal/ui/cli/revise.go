package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
)

const noArchitect = `; a patch run has no architect, so change its brief or its checks with "stile edit"`

// recipients says which tasks a run's last decision has sent back, where it has
// several: each of them costs a job and a review.
func recipients(s *snapshot.Snapshot) string {
	switch tasks := s.Decisions[len(s.Decisions)-1].Tasks; {
	case len(s.State.Tasks) < 2:
		return ""
	case len(tasks) == 0:
		return fmt.Sprintf(", for all %d tasks (--task names fewer)", len(s.State.Tasks))
	default:
		return ", for " + strings.Join(tasks, ", ")
	}
}

func (a *app) reviseCommand() *cobra.Command {
	var r decision.Revision
	var to, profile string
	cmd := &cobra.Command{
		Use:   "revise SLUG --to PHASE --note TEXT",
		Short: "Send a run back to its spec, plan or implementation",
		Long: `Send a run back, at any point before it has landed. The note reaches the role of
that phase, and its gate and the later ones go stale. A task whose work item and
criteria come through unchanged stays complete, and is not paid for again. Jobs
that the note makes pointless are ended, and their files are kept. With --to implement
the note becomes a request, which builders and judges hold from then on.`,
		Example: `  stile revise slugify --to spec --note "R2: keep digits as they are"
  stile revise slugify --to implement --task 02-cli --note "rename the flag to --max"`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (s *snapshot.Snapshot, done string, err error) {
			r.Slug, r.To = args[0], state.Phase(to)
			if r.Profile, err = parseIf(profile, state.ParseProfile); err != nil {
				return nil, "", err
			}
			if s, err = desk.Revise(ctx, r); err != nil {
				return nil, "", err
			}
			done = "sent back to " + to
			switch {
			case r.To == state.PhaseImplement:
				done += recipients(s) + madeRequests(s)
			case r.To == state.PhasePlan && s.State.Profile == state.Patch:
				done += noArchitect
			}
			return s, done, nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&to, "to", "", "`PHASE` is spec, plan or implement")
	noteFlag(cmd, &r.Note, "note", "`TEXT` that says what must change")
	flags.StringArrayVar(&r.Tasks, "task", nil, taskUsage)
	flags.StringVar(&profile, "profile", "", "move to a heavier `PROFILE`")
	_ = cmd.MarkFlagRequired("to")
	return cmd
}
