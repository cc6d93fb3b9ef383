package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/prove"
)

func (a *app) proveCommand() *cobra.Command {
	var req prove.Request
	var formatName string
	var allowed []string
	cmd := &cobra.Command{
		Use:   "prove",
		Short: "Prove that a branch passes its tests honestly",
		Long: `Run the repository's tests on HEAD and on its base, in clean workspaces, and compare
them test by test. A test that fails, is gone or is skipped blocks. So does a changed
test, snapshot, script or configuration whose version on the base fails on the new
code. A test that fails on the base too is excused. Then the new tests are run on the
base's code, to see whether they notice the change.

Where a test is rightly changed, give the reason with --allow, or in a commit's
message as a line such as "Test-Changed: TestAdd — sums now saturate".

The command is the base's "test" in stile.yaml, or else is guessed as "stile init"
would. Your checkout is not touched. The exit code is 1 if anything blocks.`,
		Example: `  stile prove
  stile prove --uncommitted --test "go test ./..."
  stile prove --base release --allow "TestLegacy — the old format is gone" --format sarif`,
		Args: needs(0, 0),
		RunE: withStore(func(ctx context.Context, store *record.Store, _ []string) error {
			format, err := report.ParseFormat(formatName)
			if err != nil {
				return err
			}
			// An interrupt has to end the checks too, which run in a process group of their own.
			ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			a.warnOfUncommitted(ctx, store, req)
			req.Reasons, req.Progress = prove.Allowing(allowed), func(what string) { printer(a.Err).Say("checking %s", what) }
			p, err := prove.Prove(ctx, store, req)
			if errors.Is(err, context.Canceled) {
				return fault.Refusedf("interrupted")
			} else if err != nil {
				return err
			}
			response := p.Response(store.Manifest.EvidenceBounds())
			if err := a.writeProof(format, response, p.Summary()); err != nil || !response.Verdict.Stops() {
				return err
			}
			return exitFindings
		}),
	}
	formatFlag(cmd, &formatName, report.Text, "")
	flags := cmd.Flags()
	flags.StringVar(&req.Base, "base", "", "compare with where HEAD leaves `REF` (default: the default branch)")
	flags.StringVar(&req.Test, "test", "", "run the tests with `CMD`")
	flags.StringVar(&req.Setup, "setup", "", "prepare each workspace with `CMD`")
	flags.BoolVar(&req.Uncommitted, "uncommitted", false, "include the changes that are not committed")
	flags.StringArrayVar(&allowed, "allow", nil, "let a `TEST` or file be changed or removed, as \"TEST\" or \"TEST — why\"; repeatable")
	return cmd
}

func (a *app) warnOfUncommitted(ctx context.Context, store *record.Store, req prove.Request) {
	if req.Uncommitted || store.Repo.Bare {
		return
	}
	if changed, _ := store.Repo.Run(ctx, "--no-optional-locks", "status", "--porcelain", "--", ":(top,exclude)"+manifest.LocalFile); changed != "" {
		printer(a.Err).Say("warning: your uncommitted changes are left out; --uncommitted includes them")
	}
}

// writeProof prints the findings and then the summary, which in a format for
// programs goes beside the response.
func (a *app) writeProof(format report.Format, response agc.Response, summary []string) (err error) {
	out := printer(a.Err)
	if format == report.Text {
		out = printer(a.Out)
		for _, f := range response.Findings {
			out.Say("%s [%s]", f.What, f.Class)
			_, err = io.WriteString(a.Out, indented(report.Safe(f.Why))+"\n")
		}
	} else {
		err = report.Write(a.Out, format, response, report.Options{})
	}
	for _, line := range summary {
		out.Say("%s", line)
	}
	return err
}

func indented(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n" }
