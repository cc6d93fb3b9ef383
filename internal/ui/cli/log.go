package cli

import (
	"context"
	"errors"
	"path"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/terminal"
)

func (a *app) logCommand() *cobra.Command {
	var asJSON, follow bool
	var jobName string
	cmd := &cobra.Command{
		Use:   "log SLUG",
		Short: "Show a run's history, or what its jobs print",
		Long: `Show the history of a run or a sweep, oldest first. With --follow, go on showing new
history and the output of its live jobs until it is over or needs a person. Following
starts nothing: "stile run" or "stile up" does the work.

A job's log stays on the machine that ran it, until the run lands.`,
		Example: "  stile log slugify --follow\n  stile log slugify --job reviewer\n  stile log slugify --job 3",
		Args:    needs(1, 1), ValidArgsFunction: completeSlug,
	}
	cmd.RunE = withStore(func(ctx context.Context, store *record.Store, args []string) error {
		oneJob := cmd.Flags().Changed("job")
		if asJSON && follow || oneJob && (asJSON || follow) {
			return fault.Usagef("give at most one of --json, --follow and --job")
		}
		store, _, err := a.synced(ctx, store)
		if err != nil {
			return err
		}
		viewer := view.New(store)
		log, err := viewer.Log(ctx, args[0])
		switch {
		case err != nil:
			return err
		case oneJob:
			return a.printJobLog(viewer, log, jobName)
		case follow:
			out := printer(a.Out)
			return viewer.Follow(ctx, log, view.Follower{
				Events: out.History,
				Line:   func(id, text string) { out.Say("%s | %s", path.Base(id), text) },
			})
		case asJSON:
			return writeJSON(a.Out, view.History{Events: log.Events})
		}
		return buffered(a.Out, func(p terminal.Printer) { p.History(log.Events) })
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "show live jobs' output and new history until the run rests")
	cmd.Flags().StringVar(&jobName, "job", "", "print the log of `JOB`: its number or id, a role for its last job, or \"last\"")
	return cmd
}

func (a *app) printJobLog(viewer *view.Viewer, log view.Log, name string) error {
	id, err := log.Job(name)
	if err != nil {
		return err
	}
	file, err := viewer.JobLog(id)
	if err != nil {
		return err
	}
	defer file.Close()
	var readErr error
	err = buffered(a.Out, func(p terminal.Printer) {
		_, readErr = view.ReadLines(file, true, func(text string) { p.Say("%s", text) })
	})
	return errors.Join(readErr, err)
}
