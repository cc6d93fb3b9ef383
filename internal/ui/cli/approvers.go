package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/setup"
)

func (a *app) approversCommand() *cobra.Command {
	return parent("approvers", "Say whose signed decisions count", a.approversAddCommand(), a.approversListCommand())
}

func (a *app) approversAddCommand() *cobra.Command {
	var req setup.NewApprover
	var gates []string
	cmd := &cobra.Command{
		Use:   "add [NAME]",
		Short: "List yourself, or someone else, as an approver",
		Long: `Add writes an approver into stile.yaml and leaves the rest of the file as it is.
By default it is you: git's user.name and user.signingkey. The entry counts once
it is committed on the default branch. From then on, a decision counts only if an
approver signed it.`,
		Example: "  stile approvers add\n  stile approvers add \"Release manager\" --key release.pub --gates G2,G3",
		Args:    needs(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				req.Name = args[0]
			}
			if cmd.Flags().Changed("gates") && len(gates) == 0 {
				return fault.Usagef("--gates names no gate; leave it out to allow all")
			}
			for _, name := range gates {
				gate, err := state.ParseGate(strings.TrimSpace(name))
				if err != nil {
					return fault.Usagef("--gates: %w", err)
				}
				req.Gates = append(req.Gates, gate)
			}
			store, err := record.Open(cmd.Context(), ".")
			if err != nil {
				return err
			}
			defer store.Close()
			if err := decision.RefuseJob(cmd.Context(), store); err != nil {
				return err
			}
			approver, added, err := setup.AddApprover(cmd.Context(), store, req)
			if err != nil {
				return err
			}
			who := fmt.Sprintf("%s (%s, %s)", report.Line(approver.Name), approver.Fingerprint, allowedGates(approver))
			if !added {
				fmt.Fprintf(a.Out, "%s is in %s already.\n", who, manifest.File)
				return nil
			}
			fmt.Fprintf(a.Out, "Added %s to %s.\nIt counts once it is committed on the default branch, %s.\n", who, manifest.File, store.Default.Name)
			if len(store.Manifest.Approvers) == 0 {
				fmt.Fprintln(a.Out, "From then on, only decisions that an approver signed will count.")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&req.Key, "key", "", "an SSH public `KEY`, or the file that holds it")
	cmd.Flags().StringSliceVar(&gates, "gates", nil, "the `GATES` that they may decide (default all)")
	return cmd
}

func (a *app) approversListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the approvers, and which entries are in force",
		Args:  needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := record.Open(cmd.Context(), ".")
			if err != nil {
				return err
			}
			defer store.Close()
			approvers, err := setup.Approvers(store)
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(a.Out, struct {
					Approvers []setup.Approver `json:"approvers"`
				}{approvers})
			}
			if len(approvers) == 0 {
				fmt.Fprintln(a.Out, `No approvers: anyone's decision counts, signed or not. "stile approvers add" lists you.`)
			}
			notes := map[setup.Standing]string{
				setup.Pending: "\tcounts once committed on " + store.Default.Name,
				setup.Leaving: "\tnot in this checkout, but still counts on " + store.Default.Name,
			}
			table := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0)
			for _, approver := range approvers {
				fmt.Fprintf(table, "%s\t%s\t%s%s\n", report.Line(approver.Name), approver.Fingerprint, allowedGates(approver), notes[approver.Standing])
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func allowedGates(approver setup.Approver) string {
	if len(approver.Gates) == 0 {
		return "all gates"
	}
	return strings.Trim(fmt.Sprint(approver.Gates), "[]")
}
