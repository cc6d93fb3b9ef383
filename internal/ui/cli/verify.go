package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/verify"
)

func (a *app) verifyCommands() []*cobra.Command { return []*cobra.Command{a.verifyCommand()} }

func (a *app) verifyCommand() *cobra.Command {
	var req verify.Request
	var formatName string
	cmd := &cobra.Command{
		Use:   "verify [SLUG...]",
		Short: "Audit the record of runs: decisions, signatures, digests and history",
		Long: `Audit runs, by default all of them. Each decision must be in the decision log,
signed by an approver where approvers are set, and bound to content that has not
changed. The history is replayed: only people decided, no gate was skipped, and
the log and the ledger only grew. After a squash the history is reported as not
checked. Nothing is fetched, run or written.

With --trust, approvers come from REF. If a pull request is checked out, the runs
that it brings to REF are audited as they are in HEAD, and its whole diff must be
the one approved.

Exit 0 means that nothing blocks, and 1 that something does.`,
		Example: `  stile verify
  stile verify slugify --format json
  stile verify --trust origin/main --require-done --format github`,
		ValidArgsFunction: completeSlug,
		RunE: withStore(func(ctx context.Context, store *record.Store, slugs []string) error {
			format, err := report.ParseFormat(formatName)
			if err != nil {
				return err
			}
			req.Slugs = slugs
			result, err := verify.Verify(ctx, store, req)
			if err != nil {
				return err
			}
			options := report.Options{Color: wantsColor(a.Out)}
			if err := report.Write(a.Out, format, result.Response, options); err != nil {
				return err
			}
			if format == report.Text || format == report.GitHub {
				a.printAudit(result)
			}
			if result.Response.Verdict.Stops() {
				return exitFindings
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Trust, "trust", "", "take approvers from `REF` instead of the default branch")
	flags.BoolVar(&req.RequireDone, "require-done", false, "fail a run that is not done")
	flags.BoolVar(&req.InHead, "in-head", false, "leave out the runs whose folders are not in HEAD")
	formatFlag(cmd, &formatName, report.Text, "")
	return cmd
}

// printAudit says of each run what was established, and what was not.
func (a *app) printAudit(result *verify.Result) {
	if len(result.Runs) == 0 {
		fmt.Fprintln(a.Out, "no runs to verify")
		return
	}
	for _, run := range result.Runs {
		verdict := "passes"
		if !run.Passed() {
			verdict = "fails"
		}
		if run.Commit != "" {
			verdict += fmt.Sprintf(" at %.12s", run.Commit)
		}
		fmt.Fprintf(a.Out, "%s %s (decisions: %d, signed: %d, commits replayed: %d)\n",
			run.Slug, verdict, run.Decisions, run.Signed, run.Replayed)
	}
	for _, gap := range result.Response.Coverage.NotChecked {
		fmt.Fprintln(a.Out, "not checked:", report.Line(gap))
	}
}
