package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/tool/setup"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON, runTests bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say whether runs can work here, and how to mend what cannot",
		Long: `Doctor looks at git, your identity, the manifest, the runners, the sandbox and
your signing key. It changes nothing and never launches an agent, so it cannot
tell whether one is signed in. It exits 1 if anything fails; warnings exit 0.

With --test it also runs setup and test on HEAD in a clean workspace, as a run
would, and reports the tests that it saw.`,
		Example: "  stile doctor\n  stile doctor --test",
		Args:    needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			found := setup.Diagnose(cmd.Context(), ".", runTests)
			if !asJSON {
				a.printDiagnoses(found)
			} else if err := writeJSON(a.Out, struct {
				Diagnoses []setup.Diagnosis `json:"diagnoses"`
			}{found}); err != nil {
				return err
			}
			if slices.ContainsFunc(found, func(d setup.Diagnosis) bool { return d.Level == setup.Fail }) {
				return exitFindings
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&runTests, "test", false, "run setup and test in a clean workspace")
	return cmd
}

func (a *app) printDiagnoses(found []setup.Diagnosis) {
	for _, d := range found {
		lines := strings.Split(report.Safe(d.Detail), "\n")
		if d.Fix != "" {
			lines = append(lines, "fix: "+report.Line(d.Fix))
		}
		fmt.Fprintf(a.Out, "%-4s  %-11s  %s\n", d.Level, d.Subject, strings.Join(lines, "\n"+strings.Repeat(" ", 19)))
	}
}
