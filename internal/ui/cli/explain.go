package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/tool/agentctx"
	"github.com/stile/stile/internal/tool/prove"
	"github.com/stile/stile/internal/ui/hook"
)

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [CLASS]",
		Short: "Explain a class of finding",
		Long:  "Explain the rule behind a class of finding, the word in brackets at the end of a finding.\nWithout a class, list the rules of artifacts and commits.",
		Example: `  stile explain id-grammar
  stile explain agc-7`,
		Args: needs(0, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return findingClasses(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				table := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0)
				for _, rule := range lint.Rules() {
					fmt.Fprintf(table, "%s\t%s\t%s\n", rule.Class, rule.Severity(false), rule.Demand)
				}
				return table.Flush()
			}
			rules := catalogue()
			i := slices.IndexFunc(rules, func(r lint.Rule) bool { return strings.EqualFold(r.Class, args[0]) })
			if i < 0 {
				return fault.Usagef("no class is named %q%s; stile explain lists them", args[0], fault.Suggest(args[0], findingClasses()))
			}
			_, err := fmt.Fprintf(a.Out, "%s (%s)\n\n%s", rules[i].Class, rules[i].Severity(false), rules[i].Markdown())
			return err
		},
	}
}

// catalogue returns the rule behind every class that any command reports.
func catalogue() []lint.Rule {
	rules := slices.Concat(lint.Catalogue(), hook.Rules(), prove.Rules())
	for _, rule := range agentctx.Rules() {
		rules = append(rules, lint.Rule{Class: rule.Class, Demand: rule.Why, Why: `"stile audit" checks this.`})
	}
	return rules
}

func findingClasses() []string {
	var classes []string
	for _, rule := range catalogue() {
		classes = append(classes, rule.Class)
	}
	return classes
}
