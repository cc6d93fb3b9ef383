package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

const (
	holdUsage   = "leave the run paused, and say `WHY`"
	packetUsage = "refuse unless the packet still has this `DIGEST`, as show prints it"
	taskUsage   = "the `TASK` that this is for; repeatable (default: those whose id or file it names, else all)"
)

func (a *app) approveCommand() *cobra.Command {
	var approval decision.Approval
	var burden string
	cmd := &cobra.Command{
		Use:   "approve SLUG GATE",
		Short: "Approve a gate",
		Long: `Approve the gate that is on the table. The approval is bound to the packet as it
is now: if that changes, the gate goes stale and work stops. The same command
approves a stale gate again.`,
		Example: `  stile show slugify G1
  stile approve slugify G1 --notes "keep the old name as an alias"`,
		Args: needs(2, 2), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (s *snapshot.Snapshot, done string, err error) {
			approval.Slug = args[0]
			if approval.Gate, err = state.ParseGate(strings.ToUpper(args[1])); err != nil {
				return nil, "", err
			}
			if approval.Burden, err = parseIf(burden, state.ParseBurden); err != nil {
				return nil, "", err
			}
			if s, err = desk.Approve(ctx, approval); err != nil {
				return nil, "", err
			}
			return s, fmt.Sprintf("%s approved by %s (%s)", approval.Gate, desk.Person.Name, view.SignatureOf(s.Gate(approval.Gate).Decision)), nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&burden, "burden", "", "`BURDEN` is confirmation, light-correction or heavy-correction (default: by your edits and declines)")
	noteFlag(cmd, &approval.Notes, "notes", "`TEXT` to keep with the approval")
	flags.StringVar(&approval.Packet, "packet", "", packetUsage)
	flags.StringVar(&approval.Hold, "hold", "", holdUsage)
	return cmd
}

func (a *app) declineCommand() *cobra.Command {
	var refusal decision.Refusal
	var comments []string
	cmd := &cobra.Command{
		Use:   "decline SLUG GATE --reason TEXT",
		Short: "Decline a gate, and send the work back",
		Long: `Decline the gate that is on the table. The reason goes to whoever can act on it:
the analyst at G0, the architect at G1, the implementers at G2 and ops at G3.

At G2 the reason and each comment become requests N1, N2 and so on. Builders and
judges hold them in every later job, until you withdraw them.`,
		Example: `  stile decline slugify G2 --reason "leave File() alone"
  stile decline slugify G2 --comment 'slug.go:12:check the length first' --comment 'cli.go:30-34:drop this flag'`,
		Args: needs(2, 2), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (s *snapshot.Snapshot, done string, err error) {
			refusal.Slug = args[0]
			if refusal.Gate, err = state.ParseGate(strings.ToUpper(args[1])); err != nil {
				return nil, "", err
			}
			for _, text := range comments {
				comment, err := decision.ParseComment(text)
				if err != nil {
					return nil, "", err
				}
				refusal.Comments = append(refusal.Comments, comment)
			}
			if s, err = desk.Decline(ctx, refusal); err != nil {
				return nil, "", err
			}
			done = fmt.Sprintf("%s declined by %s", refusal.Gate, desk.Person.Name)
			switch {
			case refusal.Gate == state.G2:
				done += recipients(s) + madeRequests(s)
			case len(s.State.Profile.Stage(refusal.Gate).Parts) == 0:
				done += noArchitect
			}
			return s, done, nil
		}),
	}
	flags := cmd.Flags()
	noteFlag(cmd, &refusal.Reason, "reason", "`TEXT` that says what must change")
	flags.StringArrayVar(&comments, "comment", nil, "a comment on the change, as `PATH:LINE:TEXT`; LINE may be a range such as 3-5; repeatable")
	flags.StringArrayVar(&refusal.Tasks, "task", nil, taskUsage)
	flags.StringVar(&refusal.Packet, "packet", "", packetUsage)
	flags.StringVar(&refusal.Hold, "hold", "", holdUsage)
	return cmd
}
