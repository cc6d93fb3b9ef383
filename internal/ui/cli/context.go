package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/tool/agentctx"
)

func (a *app) contextCommands() []*cobra.Command {
	return []*cobra.Command{a.compileContextCommand(), a.auditCommand()}
}

func (a *app) compileContextCommand() *cobra.Command {
	var (
		verify, force bool
		formatName    string
	)
	cmd := &cobra.Command{
		Use:   "compile-context",
		Short: "Generate each agent program's instructions from AGENTS.md",
		Long: `Splice the manifest's text registers into AGENTS.md, generate the context file of
six agent programs and two skills from it, and lint it. Without an AGENTS.md, write
a starter. A section titled "## Claude Code", "## Cursor", "## GitHub Copilot",
"## Windsurf", "## Gemini" or "## Codex" goes to that program's file alone.

Nothing is written while a hand-written file is in the way. Exits 1 on any finding.`,
		Example: `  stile compile-context
  stile compile-context --verify    # in CI`,
		Args: needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			format, err := report.ParseFormat(formatName)
			if err != nil {
				return err
			}
			var result agentctx.Result
			if verify {
				result, err = agentctx.Verify(cmd.Context(), ".")
			} else {
				result, err = agentctx.Compile(cmd.Context(), ".", force)
			}
			log := a.Out
			if format != report.Text {
				log = a.Err
			}
			for _, path := range result.Written {
				fmt.Fprintln(log, "wrote", path)
			}
			if err != nil {
				return err
			}
			if verify {
				return a.answerContext(format, result, "")
			}
			return a.answerContext(format, result, fmt.Sprintf(" written=%d", len(result.Written)))
		},
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "write nothing, and report every file that is out of date")
	cmd.Flags().BoolVar(&force, "force", false, "overwrite hand-written files")
	cmd.MarkFlagsMutuallyExclusive("verify", "force")
	formatFlag(cmd, &formatName, report.Text, "")
	return cmd
}

func (a *app) auditCommand() *cobra.Command {
	var formatName string
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Verify the context files, the task labels and the decision records' constraints",
		Long: `Do what "stile compile-context --verify" does, and hold the tracked files to the
adr-constraint blocks in docs/adr/*.md. Writes nothing. Exits 1 on any finding.`,
		Example: "  stile audit --format github",
		Args:    needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			format, err := report.ParseFormat(formatName)
			if err != nil {
				return err
			}
			result, err := agentctx.Audit(cmd.Context(), ".")
			if err != nil {
				return err
			}
			return a.answerContext(format, result, "")
		},
	}
	formatFlag(cmd, &formatName, report.Text, "")
	return cmd
}

func (a *app) answerContext(format report.Format, result agentctx.Result, detail string) error {
	source := func(path string) []byte {
		in, _ := a.readTerseInput(filepath.Join(result.Dir, path)) // a missing file has no line to show
		return in.text
	}
	n := len(result.Response.Findings)
	return a.answerText(format, result.Response, source, fmt.Sprintf("%s findings=%d%s", passOrFail(n), n, detail))
}
