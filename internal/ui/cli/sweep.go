package cli

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/tool/sweep"
)

func (a *app) upkeepCommands() []*cobra.Command {
	return []*cobra.Command{
		a.metricsCommand(),
		a.sweepCommand(state.Historian, &cobra.Command{
			Use:   "sweep",
			Short: "Have the historian bring the documentation up to date",
			Long: `The historian compares the default branch's documentation with what has changed
since the last merged sweep. It commits its corrections and docs-delta.md to a branch
of its own; only documentation is taken. Merging that branch approves it, and
deleting it drops it. Until then no other sweep starts (exit 8).

A sweep that was interrupted is taken up again. With schedules.historian in
stile.yaml, "stile up" sweeps by itself.`,
			Example: "  stile sweep\n  stile sweep --runner codex --budget 2",
		}),
		a.sweepCommand(state.Integrator, &cobra.Command{
			Use:   "integrate",
			Short: "Have the integrator study how agents can work in this repository",
			Long: `The integrator probes the default branch's toolchain, reviews and conventions. It
commits integration-profile.md, with a proposed stile.yaml inside, to a branch of its
own, and changes nothing else. Gate GI is yours: fill in the profile's last section,
and merge the branch to approve it.`,
			Example: "  stile integrate --runner claude",
		}),
	}
}

// sweepCommand completes cmd as the one that starts a role's sweep.
func (a *app) sweepCommand(role state.Role, cmd *cobra.Command) *cobra.Command {
	d := &driver{app: a}
	d.addFlags(cmd)
	cmd.Flags().Float64("budget", 0, "spend at most `USD` (default from stile.yaml)")
	cmd.Args = needs(0, 0)
	cmd.RunE = withStore(func(ctx context.Context, store *record.Store, _ []string) error {
		request := sweep.Request{Role: role, LimitUSD: budgetFlag(cmd)}
		if usd := request.LimitUSD; usd != nil && (*usd <= 0 || math.IsInf(*usd, 0) || math.IsNaN(*usd)) {
			return fault.Usagef("--budget must be an amount above 0, not %v", *usd)
		}
		store, _, err := a.synced(ctx, store)
		if err != nil {
			return err
		}
		if _, err := store.Manifest.Route(role, d.options.Runner); err != nil {
			if err := d.chooseRunner(store, err); err != nil {
				return err
			}
		}
		jobs := job.NewLocal(store.Repo)
		defer jobs.Close()
		var outcome sweep.Outcome
		err = d.withEngine(ctx, store, jobs, false, func(ctx context.Context, e *engine.Engine) (err error) {
			outcome, err = sweep.New(e).Run(ctx, request)
			return err
		})
		if err != nil {
			return err
		}
		return a.concludeSweep(outcome, cmd.CommandPath())
	})
	return cmd
}

// concludeSweep says where a sweep stands, and returns the exit status for it.
func (a *app) concludeSweep(o sweep.Outcome, command string) error {
	out, branch := printer(a.Out), o.Place.Branch
	switch {
	case o.Held != "":
		out.Say("%s is held: %s", o.Slug, o.Held)
		out.Hint("next:", command)
		return exitWaiting
	case o.Result == state.SweepFailed:
		out.Say("%s failed: %s", o.Slug, o.Reason)
		out.Say("What it did is on branch %s. It cost %s.", branch, sweepCost(o))
		return exitFindings
	case o.Earlier:
		out.Say("%s has yet to be merged or dropped, so nothing was started.", o.Slug)
	default:
		out.Say("%s is %s, on branch %s. It cost %s.", o.Slug, o.Result, branch, sweepCost(o))
	}
	if o.Reason != "" {
		out.Say("The %s asks: %s", o.Role, o.Reason)
	}
	if len(o.Changed) > 0 {
		out.Say("edited: %s", strings.Join(o.Changed, ", "))
	}
	if len(o.LeftOut) > 0 {
		out.Say("left out: %s", strings.Join(o.LeftOut, ", "))
	}
	tip, drop := branch, "git branch -D "+branch
	if o.Place.Local == "" {
		tip, drop = record.Remote+"/"+branch, "git push "+record.Remote+" --delete "+branch
	} else if o.Place.Remote != "" {
		drop += " && git push " + record.Remote + " --delete " + branch
	}
	out.Hint("to read it:", "git diff ..."+tip)
	if o.Role == state.Integrator {
		out.Say("To decide gate GI, fill in the last section of %s on that branch.", o.Artifact())
	}
	out.Hint("to approve it:", "git merge "+tip)
	out.Hint("to drop it:", drop)
	if o.Earlier || o.Result == state.SweepEscalated {
		return exitWaiting
	}
	return nil
}

func sweepCost(o sweep.Outcome) string {
	total := o.Total()
	if total.CostUSD == nil {
		return "an unknown amount"
	}
	return view.Money(*total.CostUSD, total.Estimated)
}
