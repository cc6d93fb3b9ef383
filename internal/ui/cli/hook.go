package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/check"
	"github.com/stile/stile/internal/ui/hook"
)

func (a *app) hookCommands() []*cobra.Command {
	children := []*cobra.Command{a.hookInstallCommand(), a.hookUninstallCommand(), a.commitMsgCommand()}
	for _, program := range hook.Programs() {
		children = append(children, a.agentHookCommand(program))
	}
	return []*cobra.Command{parent("hook", "Bring the gates to an agent that you drive by hand", children...), a.mcpCommand()}
}

func (a *app) agentHookCommand(program hook.Program) *cobra.Command {
	return &cobra.Command{
		Use:   string(program),
		Short: fmt.Sprintf("Answer one hook event of %s, read from standard input", program),
		Long: `The agent program calls this, once "stile hook install" has set it up. Artifacts
are repaired or refused as they are written, decisions and sealed contracts are
protected, builders and judges must be briefed with the latest contract, and work
cannot stop while its checks fail. A fault of the hook lets the agent go on.`,
		// A usage error exits 2, which would refuse every tool call.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			return exitCode(hook.Serve(cmd.Context(), program, a.In, a.Out, a.Err))
		},
	}
}

func (a *app) commitMsgCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "commit-msg FILE",
		Short: "Hold a commit that changes a state.yaml to the commit grammar",
		Long: `Git calls this with the file that holds a commit's message. Any commit passes that
changes no run's state.yaml, and so does a merge or a squash that lands a run.`,
		Args: needs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if hook.InJob() {
				return nil
			}
			findings, err := stagedFindings(cmd.Context(), args[0])
			if err != nil {
				fmt.Fprintf(a.Err, "stile hook commit-msg: %s; nothing was checked\n", report.Line(err.Error()))
			}
			if err != nil || len(findings) == 0 {
				return nil //nolint:nilerr // a fault of the hook must not stop a commit
			}
			options := report.Options{Color: wantsColor(a.Err)}
			return errors.Join(exitFindings, report.Write(a.Err, report.Text, agc.Response{Findings: findings}, options))
		},
	}
}

func stagedFindings(ctx context.Context, messageFile string) ([]agc.Finding, error) {
	raw, err := textfile.Read(messageFile)
	if err != nil {
		return nil, err
	}
	message, _, err := textfile.Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", messageFile, err)
	}
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return check.Staged(ctx, repo, string(message))
}
