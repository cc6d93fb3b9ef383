package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/accept"
)

func (a *app) acceptCICommand() *cobra.Command {
	var opts accept.WorkflowOptions
	var output string
	cmd := &cobra.Command{
		Use:   "ci CONTRACT",
		Short: "Write a GitHub Actions workflow that runs a contract's checks",
		Long: `Write a workflow with one job for each command or preview check of a contract. A
job fails if its check does, or if the file that its criterion pins has moved.
A condition has no job. The jobs do not need Stile.`,
		Example: "  stile accept ci contract.json -o .github/workflows/acceptance.yml",
		Args:    needs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, _, err := a.readContract(args[0])
			if err != nil {
				return err
			}
			contract, err := aac.Parse(source.Data)
			if err != nil {
				return fault.Refusedf("%s:%w", source.Name, err)
			}
			if !cmd.Flags().Changed("setup") {
				m, err := manifestHere(cmd.Context())
				if err != nil {
					return err
				}
				opts.Setup = m.Setup
			}
			workflow, err := accept.Workflow(contract, opts)
			if err != nil {
				return err
			}
			if output == "" {
				_, err = a.Out.Write(workflow)
				return err
			}
			if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
				return err
			}
			return textfile.Replace(output, workflow, 0o644)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().StringVar(&opts.Setup, "setup", "", "the `COMMAND` that prepares each job (default: the manifest's setup)")
	cmd.Flags().StringVar(&opts.Gate, "gate", "", gateFlagUsage)
	return cmd
}
