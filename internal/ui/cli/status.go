package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/terminal"
)

func (a *app) statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "List the runs and where each stands",
		Long: `List every run: on a branch here, on the remote, or merged into the default branch.
A gate is ✓ approved, ✕ declined, · undecided, ~ stale or ? untrusted. An amount
after ~ is partly an estimate.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf(`status lists every run; for one, use "stile show %s"`, report.Line(args[0]))
			}
			return nil
		},
		RunE: withStore(func(ctx context.Context, store *record.Store, _ []string) error {
			store, offline, err := a.synced(ctx, store)
			if err != nil {
				return err
			}
			runs, err := view.New(store).Runs(ctx)
			status := view.Status{Runs: runs, EngineAlive: engine.Alive(store.Repo), RemoteProblem: offline}
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(a.Out, status)
			case len(runs) == 0:
				printer(a.Out).Say(`No runs yet. "stile start" begins one.`)
				return nil
			}
			return buffered(a.Out, func(p terminal.Printer) { p.Status(status) })
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) inboxCommand() *cobra.Command {
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "List what waits for you, oldest first",
		Long: `List what your runs need from you, and the decisions that you may make on other
people's, each with the command that moves it.`,
		Args: needs(0, 0),
		RunE: withStore(func(ctx context.Context, store *record.Store, _ []string) error {
			store, _, err := a.synced(ctx, store)
			if err != nil {
				return err
			}
			viewer := view.New(store)
			runs, err := viewer.Runs(ctx)
			if err != nil {
				return err
			}
			who := viewer.Me(ctx)
			who.All = who.All || all
			inbox := view.Inbox{Items: viewer.Inbox(runs, who)}
			switch {
			case asJSON:
				return writeJSON(a.Out, inbox)
			case len(inbox.Items) == 0:
				printer(a.Out).Say("Nothing waits for you.")
				return nil
			}
			return buffered(a.Out, func(p terminal.Printer) { p.Inbox(inbox.Items) })
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&all, "all", false, "list everyone's items")
	return cmd
}
