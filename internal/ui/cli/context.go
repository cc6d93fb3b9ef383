package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/tool/agentctx"
)

func (a *app) contextCommands() []*cobra.Command {
	return []*cobra.Command{a.adoptCommand(), a.compileContextCommand(), a.auditCommand()}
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

A hand-written file is left alone: "stile adopt" moves its text into AGENTS.md. Text
that was added to a generated file is kept. Exits 1 on any finding but an advisory.`,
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
			a.reportContextWork(format, result)
			if err != nil {
				return err
			}
			if verify {
				return a.answerContext(format, result, "")
			}
			return a.answerCompiled(format, result)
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
adr-constraint blocks in docs/adr/*.md. Writes nothing. Exits 1 on any finding
but an advisory.`,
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

// reportContextWork says what was changed. In a format for programs that goes beside the response.
func (a *app) reportContextWork(format report.Format, result agentctx.Result) {
	out := printer(a.Out)
	if format != report.Text {
		out = printer(a.Err)
	}
	out.Patch(result.Diff)
	for _, note := range result.Notes {
		out.Say("%s", report.Line(note))
	}
	for _, path := range result.Written {
		out.Say("wrote %s", path)
	}
}

func (a *app) answerCompiled(format report.Format, result agentctx.Result) error {
	return a.answerContext(format, result, fmt.Sprintf(" written=%d", len(result.Written)))
}

func (a *app) answerContext(format report.Format, result agentctx.Result, detail string) error {
	source := func(path string) []byte {
		if path == agentctx.Source && result.Refused != "" {
			return []byte(result.Refused)
		}
		in, _ := a.readTerseInput(filepath.Join(result.Dir, path)) // a missing file has no line to show
		return in.text
	}
	blocking := 0
	for _, f := range result.Response.Findings {
		if f.Blocks() {
			blocking++
		}
	}
	if advisories := len(result.Response.Findings) - blocking; advisories > 0 {
		detail += fmt.Sprintf(" advisories=%d", advisories)
	}
	err := a.answerText(format, result.Response, source, fmt.Sprintf("%s findings=%d%s", passOrFail(blocking), blocking, detail))
	for _, command := range result.Recheck {
		printer(a.Err).Hint("reproduce, at the top of the repository:", command)
		if strings.HasSuffix(command, " "+agentctx.Source) {
			printer(a.Err).Hint("have an agent make it terse:", "stile adopt --rewrite")
		}
	}
	return err
}
