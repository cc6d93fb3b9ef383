package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/workspace"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/demo"
)

func (a *app) demoCommand() *cobra.Command {
	var dir string
	var yes, inBrowser bool
	var pages *gatehouse
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Play a whole run on a scratch repository, with scripted agents",
		Long: `Carry a small shell program through a full run in a scratch repository. The agents
are scripted, so it needs no account and costs nothing. The commits, the checks
and the gates are real. Without a terminal it decides the gates itself.

With --web it plays a run to each kind of stop, and serves the gatehouse on them
beside an engine.`,
		Args: needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			store, err := demo.Create(ctx, dir)
			if err != nil {
				return err
			}
			defer store.Close()
			// Its workspaces are in the user's cache, where nothing else would clear them.
			defer workspace.Drop(store.Repo, func(string, bool) bool { return true }) //nolint:errcheck // they only take up room
			out := printer(a.Out)
			out.Say("This is a demo in a scratch repository: %s", store.Repo.Dir)
			out.Say("Its agents are scripted and its prices are pretend. The commits, checks and gates are real.")
			fmt.Fprintln(a.Out)
			if inBrowser {
				return a.demoInBrowser(ctx, store, pages)
			}
			if err := demo.Start(ctx, store, demo.Slug); err != nil {
				return err
			}
			d := &driver{app: a}
			if _, interactive := a.asker(); yes || !interactive {
				d.attend = a.agree
			}
			err = d.drive(ctx, store, []string{demo.Slug})
			out.Hint("from its repository:", "cd "+store.Repo.Dir)
			out.Hint("to see its history:", "stile log "+demo.Slug)
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "make the repository in `DIR`, which must be empty (default: a temporary folder)")
	cmd.Flags().BoolVar(&yes, "yes", false, "decide every gate without asking, under the name demo")
	cmd.Flags().BoolVar(&inBrowser, "web", false, "show runs in every state in the gatehouse, and decide them there")
	cmd.MarkFlagsMutuallyExclusive("yes", "web")
	pages = a.addGatehouseFlags(cmd)
	return cmd
}

func (a *app) demoInBrowser(ctx context.Context, store *record.Store, pages *gatehouse) error {
	// No scripted job is worth waiting for, so the first signal ends them all.
	ctx, stop := untilSignal(ctx)
	defer stop()
	return pages.with(store, func(serve companion) error {
		printer(a.Err).Say("Playing each run up to its stop…")
		if err := demo.Populate(ctx, store); err != nil {
			return err
		}
		return (&driver{app: a}).reside(ctx, store, serve)
	})
}

// agree shows what a person would see at a stop of the demo, and decides for them.
func (a *app) agree(ctx context.Context, store *record.Store, s *snapshot.Snapshot, item view.Item) (bool, error) {
	out, viewer := printer(a.Out), view.New(store)
	if item.Gate != nil {
		packet, err := viewer.Packet(ctx, s, *item.Gate)
		if err != nil {
			return false, err
		}
		fmt.Fprintln(a.Out)
		out.Packet(packet)
	}
	for _, question := range viewer.Questions(s) {
		out.Question(question)
	}
	desk, err := decision.Open(ctx, store)
	if err != nil {
		return false, err
	}
	did, err := demo.Agree(ctx, desk, item)
	if did != "" {
		out.Say("→ demo %s", did)
		fmt.Fprintln(a.Out)
	}
	return did != "", err
}

// demoAgentCommand is the demo's agent, which the ordinary command runner starts.
func (a *app) demoAgentCommand() *cobra.Command {
	return &cobra.Command{
		Use: demo.AgentCommand, Hidden: true, Args: needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.Act(cmd.Context(), os.Getenv, a.In, a.Out, a.Err)
		},
	}
}
