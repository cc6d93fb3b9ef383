package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/repair"
)

func (a *app) repairCommands() []*cobra.Command {
	return []*cobra.Command{
		a.modelsCommand(),
		parent("repair", "Turn failing tests into a verified patch, with one model call",
			a.repairPlanCommand(), a.repairRunCommand(), a.repairStatusCommand()),
	}
}

// repairFlags are those of the repair commands.
type repairFlags struct {
	repair.Options
	report  string
	maxCost float64
	json    bool
}

// repairCommand completes cmd with what the three commands share.
func (a *app) repairCommand(cmd *cobra.Command, f *repairFlags, do func(*repair.Repairer) error) *cobra.Command {
	cmd.Args = needs(0, 0)
	cmd.Flags().StringVar(&f.Rev, "commit", "HEAD", "the `REV` to repair")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("max-cost") {
			f.MaxCostUSD = &f.maxCost
		}
		var err error
		if f.report != "" {
			if f.Report, err = a.readTestReport(f.report); err != nil {
				return err
			}
		}
		store, err := record.Open(cmd.Context(), ".")
		if err != nil {
			return err
		}
		defer store.Close()
		return do(&repair.Repairer{Store: store, Progress: a.Err})
	}
	return cmd
}

func (f *repairFlags) addPlanning(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.report, "report", "", "take the failures from this `FILE` of test output or JUnit XML (- is stdin)")
	cmd.Flags().StringVar(&f.Task, "task", "", "the routing `LABEL` (default repair.task)")
	cmd.Flags().Float64Var(&f.maxCost, "max-cost", 0, "the limit of the plan, in `USD` (default repair.max_cost_usd)")
	cmd.Flags().BoolVar(&f.Retry, "retry", false, "allow another paid call for a job that has had one")
}

func (a *app) readTestReport(name string) (*testrun.Report, error) {
	source := a.In
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return nil, fault.Usagef("--report: %w", err)
		}
		defer f.Close()
		source = f
	}
	report, err := repair.ReadReport(source)
	if err != nil {
		return nil, fault.Usagef("%s: %w", name, err)
	}
	return report, nil
}

func (a *app) repairPlanCommand() *cobra.Command {
	f := &repairFlags{}
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Find the failing tests and cost their repair",
		Long: `Plan runs the tests on a commit, in a workspace, and lists one job for each suite
that fails: its model, the files it would send, and its cost. It calls no model.
It exits 1 if a job is blocked.`,
		Example: "  stile repair plan\n  go test -json ./... | stile repair plan --report - --max-cost 0.25",
	}
	f.addPlanning(cmd)
	return a.repairCommand(cmd, f, func(r *repair.Repairer) error {
		plan, err := r.Plan(cmd.Context(), f.Options)
		if err != nil {
			return err
		}
		return a.finishRepair(f, plan, func() { a.printRepairPlan(plan) }, plan.Status != repair.PlanBlocked)
	})
}

func (a *app) repairRunCommand() *cobra.Command {
	f := &repairFlags{}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Attempt the first job of the plan",
		Long: `Run plans, asks the model once, checks its summary and its edits, and runs the
tests again on the patched commit. Your checkout never changes: a verified patch
is a file for you to read and apply. It exits 0 if the patch is verified or no
test fails, and 1 otherwise.`,
		Example: "  stile repair run\n  stile repair run --report junit.xml --json",
	}
	f.addPlanning(cmd)
	return a.repairCommand(cmd, f, func(r *repair.Repairer) error {
		plan, result, err := r.Run(cmd.Context(), f.Options)
		if err != nil {
			return err
		}
		answer := struct {
			Plan   *repair.Plan   `json:"plan"`
			Result *repair.Result `json:"result"`
		}{plan, result}
		if result == nil {
			return a.finishRepair(f, answer, func() { a.printRepairPlan(plan) }, plan.Status == repair.NoFailures)
		}
		return a.finishRepair(f, answer, func() { a.printRepair(*result) }, result.Status == repair.Verified)
	})
}

func (a *app) repairStatusCommand() *cobra.Command {
	f := &repairFlags{}
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Read back the attempts on a commit, and check their proof",
		Long: `Status validates every text of each attempt again and compares the outcome with
the stored records. It exits 1 if a record is missing, stale or does not match.`,
	}
	return a.repairCommand(cmd, f, func(r *repair.Repairer) error {
		results, err := r.Results(f.Rev)
		if err != nil {
			return err
		}
		answer := struct {
			Results []repair.Result `json:"results"`
		}{results}
		return a.finishRepair(f, answer, func() {
			if len(results) == 0 {
				fmt.Fprintf(a.Out, "No repair was attempted on %s.\n", f.Rev)
			}
			for _, result := range results {
				a.printRepair(result)
			}
		}, !slices.ContainsFunc(results, func(r repair.Result) bool { return !r.Sound() }))
	})
}

// finishRepair prints an answer in the form asked for, and exits 1 unless it is fine.
func (a *app) finishRepair(f *repairFlags, answer any, printText func(), fine bool) error {
	if !f.json {
		printText()
	} else if err := writeJSON(a.Out, answer); err != nil {
		return err
	}
	if !fine {
		return exitFindings
	}
	return nil
}

func (a *app) printRepairPlan(plan *repair.Plan) {
	if plan.Status == repair.NoFailures {
		fmt.Fprintf(a.Out, "No test fails on %.12s.\n", plan.Commit)
		return
	}
	for _, job := range plan.Jobs {
		fmt.Fprintf(a.Out, "%s  %s  %s\n", job.ID, job.Status, report.Line(job.Suite))
		a.printRepairField("why", job.Reason)
		a.printRepairField("tests", strings.Join(job.Tests, "\n"))
		a.printRepairField("sends", strings.Join(job.Files, ", "))
		if job.Model != "" {
			a.printRepairField("model", fmt.Sprintf("%s, up to $%.4f", job.Model, job.EstimatedCostUSD))
		}
	}
	fmt.Fprintf(a.Out, "The jobs that are ready cost up to $%.4f; the limit is $%.4f.\n", plan.EstimatedCostUSD, plan.MaxCostUSD)
}

func (a *app) printRepair(result repair.Result) {
	fmt.Fprintf(a.Out, "%s  %s  %s\n", report.Line(result.ID), result.Status, report.Line(result.Suite))
	a.printRepairField("why", result.Detail)
	if u := result.Usage; u != nil {
		a.printRepairField("model", fmt.Sprintf("%s, %d tokens in, %d out, $%.4f", result.Model, u.InputTokens, u.OutputTokens, u.CostUSD))
	}
	if result.Patch == "" {
		a.printRepairField("record", result.Dir)
		return
	}
	a.printRepairField("summary", result.Summary)
	a.printRepairField("changes", strings.Join(result.ChangedFiles, ", "))
	a.printRepairField("patch", result.Patch+"\nread it, then give it to git apply at the top of the repository")
}

func (a *app) printRepairField(label, text string) {
	if text = strings.TrimSpace(report.Safe(text)); text != "" {
		fmt.Fprintf(a.Out, "  %-8s %s\n", label, strings.ReplaceAll(text, "\n", "\n           "))
	}
}
