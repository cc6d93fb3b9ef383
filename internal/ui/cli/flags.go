package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stile/stile/internal/format/report"
)

// formatFlag adds --format, and --json as its short form, so that --json works on
// the commands that answer in AGC as it does on the others.
func formatFlag(cmd *cobra.Command, name *string, initial report.Format, usage string) {
	flags := cmd.Flags()
	flags.StringVar(name, "format", string(initial), "print as `FORMAT`: "+strings.Join(report.Formats(), ", ")+usage)
	flags.BoolFunc("json", "the same as --format json", func(value string) error {
		on, err := strconv.ParseBool(value)
		if on {
			*name = string(report.JSON)
		}
		return err
	})
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp))
}

// noteFlag adds the flag that takes a person's words. Decisions call it --note,
// --notes or --reason, and each accepts all three so that nobody has to remember which.
func noteFlag(cmd *cobra.Command, text *string, name, usage string) {
	cmd.Flags().StringVar(text, name, "", usage)
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, given string) pflag.NormalizedName {
		if slices.Contains([]string{"note", "notes", "reason"}, given) {
			given = name
		}
		return pflag.NormalizedName(given)
	})
}

// parseIf parses a flag's value, unless the flag was left out.
func parseIf[T any](value string, parse func(string) (T, error)) (parsed T, err error) {
	if value == "" {
		return parsed, nil
	}
	return parse(value)
}

// budgetFlag returns the value of --budget, or nil if it was left out.
func budgetFlag(cmd *cobra.Command) *float64 {
	if usd, err := cmd.Flags().GetFloat64("budget"); err == nil && cmd.Flags().Changed("budget") {
		return &usd
	}
	return nil
}
