package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/words"
)

func (a *app) landCommand() *cobra.Command {
	var landing decision.Landing
	var all bool
	cmd := &cobra.Command{
		Use:   "land SLUG...",
		Short: "Merge finished runs into their base",
		Long: `Merge runs that are done, and not stale, into the branch that they started from.
Each is checked on the result of the last, and one that is stacked on another
lands after it. If a run's checks fail, its merge conflicts or the base's checkout
is in use, that run changes nothing and the others go on. Where both sides only
added lines at one place, both are kept. The base is never pushed.

A run's workspaces and job refs are then removed, and the worktree that "stile
checkout" made, unless it is in use. Its branch is kept until "stile tidy".`,
		Example: `  stile land slugify
  stile land parser printer --record branch
  stile land --all`,
		Args: func(cmd *cobra.Command, slugs []string) error {
			switch place := landing.Record; {
			case all == (len(slugs) > 0):
				return errors.New("usage: " + cmd.CommandPath() + " SLUG..., or --all")
			case place != "" && place != manifest.RecordOnBase && place != manifest.RecordOnBranch:
				return fmt.Errorf("--record is base or branch, not %q", place)
			case place != "" && landing.NoRecord:
				return errors.New("give --record or --no-record, not both")
			}
			return nil
		},
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, word string) ([]string, cobra.ShellCompDirective) {
			return completeSlug(cmd, nil, word)
		},
		RunE: a.checking(func(ctx context.Context, c checks, slugs []string) (err error) {
			if all {
				slugs, err = c.desk.Ready(ctx)
			} else {
				slugs, err = c.desk.Queue(ctx, slugs)
			}
			if err != nil {
				return err
			}
			return a.landQueue(ctx, c, landing, slugs)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&all, "all", false, "land every run that is ready, in the order of their approvals")
	flags.BoolVar(&landing.Squash, "squash", false, "make one commit instead of a merge")
	flags.StringVar((*string)(&landing.Record), "record", "", "keep the record on the base, or on the branch "+record.RecordBranch+": `base|branch`")
	flags.BoolVar(&landing.NoRecord, "no-record", false, "leave the run's folder off the base, on its own branch only")
	return cmd
}

// landQueue lands runs in order. A refusal of one does not stop the others.
func (a *app) landQueue(ctx context.Context, c checks, landing decision.Landing, slugs []string) error {
	if len(slugs) == 0 {
		printer(a.Out).Say("No run is ready to land.")
	}
	var refused []string
	var unpushed record.Branch
	for i, slug := range slugs {
		if i > 0 {
			if err := c.reopen(ctx); err != nil {
				return err
			}
		}
		landing.Slug, landing.CheckTree = slug, c.tree
		landed, err := c.desk.Land(ctx, landing, c.whole)
		if landed.Slug != "" {
			a.printLanded(landed)
		}
		if landed.Kept && !c.store.Manifest.Push {
			unpushed = landed.Base
		}
		switch {
		case err == nil:
		case ctx.Err() != nil && len(refused) < i:
			return fault.Refusedf("interrupted; %s did not land", words.List(slugs[i:]))
		case len(slugs) == 1 || ctx.Err() != nil:
			return err
		default:
			fmt.Fprintf(a.Err, "stile: %s\n", err)
			refused = append(refused, slug)
		}
	}
	if url, _ := c.store.Repo.Config(ctx, "remote."+record.Remote+".url"); url != "" && unpushed.Name != "" {
		printer(a.Out).Hint("to share it:", fmt.Sprintf("git push %s %s %s", record.Remote, unpushed.Name, record.RecordBranch))
	}
	if len(refused) > 0 {
		return fault.Refusedf("%d of %s landed; see above for %s", len(slugs)-len(refused), words.Count(len(slugs), "run"), words.List(refused))
	}
	return nil
}

func (a *app) printLanded(landed decision.Landed) {
	out := printer(a.Out)
	out.Say("%s: landed on %s as %.7s", landed.Slug, landed.Base.Name, landed.Base.Commit)
	if len(landed.KeptBoth) > 0 {
		out.Say("kept the lines that both sides added to %s", words.List(landed.KeptBoth))
	}
	if !landed.Report.Clean() {
		out.Say("%s", landed.Report.Summary())
	}
	if landed.Rebuilt {
		out.Say("it was built on commits that %s does not have; they stay out, and its history was made anew", landed.Base.Name)
	}
	if landed.Kept {
		out.Say("its record is on the branch %s", record.RecordBranch)
	}
	if landed.Removed {
		out.Say("removed its checkout %s", landed.Checkout)
	} else if landed.Checkout != "" {
		out.Hint("its checkout is in use; to remove it:", "git worktree remove "+landed.Checkout)
	}
}

func (a *app) tidyCommand() *cobra.Command {
	var tidying decision.Tidying
	cmd := &cobra.Command{
		Use:   "tidy",
		Short: "Delete the branches of runs that have landed",
		Long: `Delete the branch of each run that has landed. If the base does not hold a run's
history, that goes to the branch ` + record.RecordBranch + ` first, so no record is lost. A
branch stays if it is checked out or has commits that did not land.`,
		Args: needs(0, 0),
		RunE: withStore(func(ctx context.Context, store *record.Store, _ []string) error {
			desk, err := decision.Open(ctx, store)
			if err != nil {
				return err
			}
			branches, err := desk.Tidy(ctx, tidying)
			out, deleted := printer(a.Out), "deleted"
			if tidying.DryRun {
				deleted = "would be deleted"
			}
			for _, b := range branches {
				switch {
				case b.Stays != "":
					out.Say("%s: kept, as %s", b.Branch, b.Stays)
				case b.Kept:
					out.Say("%s: %s, with its record on %s", b.Branch, deleted, record.RecordBranch)
				default:
					out.Say("%s: %s", b.Branch, deleted)
				}
			}
			if len(branches) == 0 && err == nil {
				out.Say("No landed run has a branch.")
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&tidying.Remote, "remote", false, "delete them on origin too, once that has the records")
	cmd.Flags().BoolVar(&tidying.DryRun, "dry-run", false, "say what would be deleted")
	return cmd
}
