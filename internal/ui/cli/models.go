package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
)

func (a *app) modelsCommand() *cobra.Command {
	var req manifest.Request
	var usage string
	route := &cobra.Command{
		Use:   "route --task LABEL",
		Short: "Show the model, runner and text register that a task label picks",
		Long: `Route prints, as JSON, the cheapest model that fits a task among the tiers that
list its label, with the register and output budget of the same label. The engine
chooses in the same way for a role whose entry under roles names no model.`,
		Example: "  stile models route --task reviewer\n  stile models route --task ci_debugging --input-tokens 8000 --capabilities tools",
		Args:    needs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := manifestHere(cmd.Context())
			if err != nil {
				return err
			}
			if err := m.CheckLabels(); err != nil {
				return err
			}
			if usage != "" {
				if req.Usage, err = manifest.ReadUsage(usage); err != nil {
					return err
				}
			}
			choice, err := m.Select(req)
			if err != nil {
				return err
			}
			return writeJSON(a.Out, choice)
		},
	}
	flags := route.Flags()
	flags.StringVar(&req.Task, "task", "", "a routing `LABEL`, or a role's name")
	flags.StringSliceVar(&req.Capabilities, "capabilities", nil, "the `LIST` of capabilities that the model must have")
	flags.Int64Var(&req.InputTokens, "input-tokens", 0, "expect `N` tokens of input")
	flags.Int64Var(&req.OutputTokens, "output-tokens", 0, "expect `N` tokens of output (default the task's budget)")
	flags.StringVar(&usage, "usage", "", "a `FILE` of each model's requests and tokens in the last minute")
	flags.Bool("json", true, "print JSON, as it always does")
	_ = route.MarkFlagRequired("task") // It fails only for an undefined flag.
	return parent("models", "Ask the manifest's routing", route)
}

// manifestHere returns the manifest in force in the current repository, or that
// of the current folder outside any.
func manifestHere(ctx context.Context) (*manifest.Manifest, error) {
	store, err := record.Open(ctx, ".")
	if errors.Is(err, git.ErrNoRepository) {
		return manifest.LoadDir(".")
	}
	if err != nil {
		return nil, err
	}
	defer store.Close()
	return store.Manifest, nil
}
