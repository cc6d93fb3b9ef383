package cli

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/ui/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the checks and views to an agent, over MCP on standard input and output",
		Long: `Serve these tools: check, template, terse_check, contract, accept_preview, status,
inbox, show, compile_context, audit and repair_status. They take no path outside
the repository, and none decides a gate.`,
		Example: "  claude mcp add --scope project stile -- stile mcp\n  codex mcp add stile -- stile mcp",
		Args:    needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := git.Open(cmd.Context(), ".")
			if err != nil {
				return err
			}
			if err := errors.Join(repo.Close(), os.Chdir(repo.Dir)); err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), cmp.Or(cmd.Root().Version, "devel"), a.In, a.Out)
		},
	}
}
