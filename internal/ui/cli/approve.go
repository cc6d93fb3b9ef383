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
	taskUsage   = "the `TASK` that this is for; repeatable (default: those it mentions, else all)"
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
	cmd := &cobra.Command{
		Use:   "decline SLUG GATE --reason TEXT",
		Short: "Decline a gate, and send the work back",
		Long: `Decline the gate that is on the table. The reason goes to whoever can act on it:
the analyst at G0, the architect at G1, the implementers at G2 and ops at G3.`,
		Args: needs(2, 2), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (s *snapshot.Snapshot, done string, err error) {
			refusal.Slug = args[0]
			if refusal.Gate, err = state.ParseGate(strings.ToUpper(args[1])); err != nil {
				return nil, "", err
			}
			if s, err = desk.Decline(ctx, refusal); err != nil {
				return nil, "", err
			}
			switch done = fmt.Sprintf("%s declined by %s", refusal.Gate, desk.Person.Name); {
			case refusal.Gate == state.G2:
				done += recipients(s)
			case refusal.Gate == state.G1 && s.State.Profile == state.Patch:
				done += noArchitect
			}
			return s, done, nil
		}),
	}
	flags := cmd.Flags()
	noteFlag(cmd, &refusal.Reason, "reason", "`TEXT` that says what must change")
	flags.StringArrayVar(&refusal.Tasks, "task", nil, taskUsage)
	flags.StringVar(&refusal.Packet, "packet", "", packetUsage)
	flags.StringVar(&refusal.Hold, "hold", "", holdUsage)
	return cmd
}
