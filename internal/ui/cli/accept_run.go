package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/tool/accept"
)

func (a *app) acceptRunCommand() *cobra.Command {
	var req accept.Request
	var formatName string
	cmd := &cobra.Command{
		Use:   "run CONTRACT",
		Short: "Run a contract's checks and answer in AGC",
		Long: `Run every command and preview check of an AAC contract in the current folder, and
answer with one AGC response. A criterion whose pinned file has moved fails
without being run. Conditions are for a judge, and are listed as not checked.

The exit code is 1 if anything blocks, or if the contract is not valid.`,
		Example: `  stile accept run contract.json
  stile accept run runs/slugify/acceptance/01-slug/contract-r01.json --only AC1.1 --preview`,
		Args: needs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if formatName == "" && isTerminal(a.Out) {
				formatName = string(report.Text)
			}
			format, err := report.ParseFormat(cmp.Or(formatName, string(report.JSON)))
			if err != nil {
				return err
			}
			if req.Timeout < 0 {
				return fault.Usagef("--timeout %s is negative", req.Timeout)
			}
			if req.Contract, _, err = a.readContract(args[0]); err != nil {
				return err
			}
			m, err := manifestHere(cmd.Context())
			if err != nil {
				return err
			}
			req.Timeout, req.Bounds, req.TestReport = cmp.Or(req.Timeout, m.CheckTimeout), m.EvidenceBounds(), m.TestReport
			req.Progress = func(r acceptance.Result) { fmt.Fprintf(a.Err, "%s: %s\n", report.Line(r.ID), r.Summary()) }
			response, err := accept.Run(cmd.Context(), req)
			if err != nil {
				return err
			}
			if err := writeAcceptance(a.Out, format, response); err != nil {
				return err
			}
			if response.Verdict.Stops() && !req.Preview {
				return exitFindings
			}
			return nil
		},
	}
	flags := cmd.Flags()
	formatFlag(cmd, &formatName, "", " (default: text on a terminal, else json)")
	flags.StringArrayVar(&req.Only, "only", nil, "check only this `CRITERION` (may be repeated)")
	flags.StringVar(&req.Gate, "gate", "", gateFlagUsage)
	flags.BoolVar(&req.Preview, "preview", false, "give the same answer, but exit 0 and store no evidence")
	flags.DurationVar(&req.Timeout, "timeout", 0, "end a check after this `DURATION` (default: the manifest's check_timeout)")
	return cmd
}

// writeAcceptance prints text in AGC's own rendering, which keeps the lines of a
// check's output and says what was not checked.
func writeAcceptance(w io.Writer, format report.Format, response agc.Response) error {
	if format != report.Text {
		return report.Write(w, format, response, report.Options{})
	}
	_, err := io.WriteString(w, report.Safe(response.Text()))
	return err
}
