package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/ui/terminal"
)

// checks is the person's desk, with the ways to run checks on a merge.
type checks struct {
	store *record.Store
	desk  *decision.Desk
	jobs  *job.Local
	say   terminal.Printer
}

// reopen reads the branches and the settings afresh, as a landing changes both.
func (c *checks) reopen(ctx context.Context) (err error) {
	if c.store, err = c.store.Reload(ctx); err == nil {
		c.desk, err = decision.Open(ctx, c.store)
	}
	return err
}

func (c checks) whole(ctx context.Context, s *snapshot.Snapshot) (acceptance.Report, map[string][]byte, error) {
	if drift := s.Drift(); drift != "" {
		c.say.Say("warning: %s", drift)
	}
	c.say.Say("%s: running the checks on the merged result", s.Run.Slug)
	return engine.New(c.store, c.jobs, engine.Options{}).CheckWhole(ctx, s)
}

func (c checks) tree(ctx context.Context, s *snapshot.Snapshot, commit, base string) (acceptance.Report, error) {
	return engine.New(c.store, c.jobs, engine.Options{}).CheckTree(ctx, s, commit, base)
}

// checking gives a command its [checks].
func (a *app) checking(do func(ctx context.Context, c checks, args []string) error) runE {
	return withStore(func(ctx context.Context, store *record.Store, args []string) error {
		desk, err := decision.Open(ctx, store)
		if err != nil {
			return err
		}
		jobs := job.NewLocal(store.Repo)
		defer jobs.Close()
		// An interrupt has to end the checks too, which run in a process group of their own.
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		err = do(ctx, checks{store, desk, jobs, printer(a.Err)}, args)
		if errors.Is(err, context.Canceled) {
			return fault.Refusedf("interrupted; nothing was changed")
		}
		return err
	})
}

func (a *app) updateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "update SLUG",
		Short: "Merge a run's base into it",
		Long: `Merge the base into the run, and run the checks again. If the run's own diff stays
the same, G2 stays approved. Conflicts go to an implementer at the next "stile
run", and the resolution is reviewed.`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
		RunE: a.checking(func(ctx context.Context, c checks, args []string) error {
			u, err := c.desk.Update(ctx, args[0], c.whole)
			if err != nil {
				return err
			}
			out := printer(a.Out)
			switch slug := u.Run.Run.Slug; {
			case u.Current:
				out.Say("%s: already has all of %s", slug, u.Base)
				return nil
			case len(u.Conflicts) > 0:
				out.Say("%s: conflicts with %s in %s, which an implementer will resolve", slug, u.Base, strings.Join(u.Conflicts, ", "))
			case u.Report != nil && !u.Report.Passed():
				out.Say("%s: merged %s, and now fails its checks:", slug, u.Base)
				fmt.Fprint(a.Out, report.Safe(u.Report.Text()))
				out.Hint("next:", fmt.Sprintf("stile revise %s --to implement --note 'make the checks pass again'", slug))
				return exitFindings
			case u.Report != nil && !u.Report.Clean():
				out.Say("%s: merged %s; %s:", slug, u.Base, u.Report.Summary())
				fmt.Fprint(a.Out, report.Safe(u.Report.Text()))
			case u.Report != nil && len(u.Report.Results) > 0:
				out.Say("%s: merged %s, and its checks pass", slug, u.Base)
			default:
				out.Say("%s: merged %s", slug, u.Base)
			}
			a.printNext(ctx, c.store, u.Run)
			return nil
		}),
	}
}
