package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/agentctx"
)

func (a *app) adoptCommand() *cobra.Command {
	var (
		force, rewrite bool
		options        engine.Options
		formatName     string
	)
	cmd := &cobra.Command{
		Use:   "adopt",
		Short: "Bring CLAUDE.md and other agents' instruction files into AGENTS.md",
		Long: `Move into AGENTS.md, word for word, what CLAUDE.md and the other agent programs'
files say and it does not. Then generate those files from it, as compile-context
does. A file that git ignores is private, and is left alone.

AGENTS.md must be terse to pass the lint. With --rewrite an agent makes it so, and
its result is taken only if it passes the lint and keeps every command, id, link,
number and rule. That is paid for, and counts towards the daily limit.

Exit 1 means that a finding remains.`,
		Example: `  stile adopt
  stile adopt --rewrite --runner claude`,
		Args: needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			format, err := report.ParseFormat(formatName)
			if err != nil {
				return err
			}
			if options.Runner != "" && !rewrite {
				return fault.Usagef("--runner applies only with --rewrite")
			}
			result, err := agentctx.Adopt(cmd.Context(), ".", force)
			a.reportContextWork(format, result)
			if err == nil && rewrite && !result.Stopped {
				written := result.Written
				result, err = a.rewriteContext(cmd.Context(), options)
				a.reportContextWork(format, result)
				result.Written = slices.Compact(slices.Sorted(slices.Values(append(written, result.Written...))))
			}
			if err != nil {
				return err
			}
			return a.answerCompiled(format, result)
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "write Stile's own part of AGENTS.md afresh, and keep the repository's")
	cmd.Flags().BoolVar(&rewrite, "rewrite", false, "have an agent make AGENTS.md terse")
	cmd.Flags().StringVar(&options.Runner, "runner", "", "give the rewrite to `RUNNER` (default: the analyst's)")
	formatFlag(cmd, &formatName, report.Text, "")
	return cmd
}

func (a *app) rewriteContext(ctx context.Context, options engine.Options) (agentctx.Result, error) {
	// An interrupt has to end the agent too, which runs in a process group of its own.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	store, err := record.Open(ctx, ".")
	if err != nil {
		return agentctx.Result{}, err
	}
	defer store.Close()
	if err := decision.RefuseJob(ctx, store); err != nil {
		return agentctx.Result{}, err
	}
	jobs := job.NewLocal(store.Repo)
	defer jobs.Close()
	e, progress := engine.New(store, jobs, options), printer(a.Err)
	return agentctx.Rewrite(ctx, ".", func(ctx context.Context, brief string, text []byte) ([]byte, error) {
		progress.Say("asking an agent to make %s terse", agentctx.Source)
		edited, entry, err := e.EditFile(ctx, engine.Edit{Owner: "adopt-rewrite", Path: agentctx.Source, Text: text, Brief: brief})
		if entry.Estimated {
			progress.Say("the job cost an estimated $%.2f", *entry.CostUSD)
		} else if entry.Job != "" {
			progress.Say("the job cost $%.2f", *entry.CostUSD)
		}
		return edited, err
	})
}
