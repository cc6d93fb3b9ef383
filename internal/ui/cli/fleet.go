package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/ui/terminal"
)

// Fleet is what stile-fleet brings to its command line. It is handed in, so
// that stile does not link it.
type Fleet struct {
	// Connect returns the service whose jobs run on workers, and what releases it.
	Connect func(ctx context.Context, store *record.Store, workerTimeout time.Duration) (job.Service, func(), error)
	// Work runs a worker until drain is closed and its jobs are over, or ctx ends.
	Work func(ctx context.Context, drain <-chan struct{}, options WorkerOptions) error
}

// WorkerOptions are a worker's clone, its flags, and where it reports.
type WorkerOptions struct {
	Store   *record.Store
	Runners []string
	Checks  bool
	Slots   int
	Notify  func(string)
}

// FleetMain is [Main] for stile-fleet.
func FleetMain(ctx context.Context, args []string, streams Streams, fleet Fleet) int {
	a := &app{Streams: streams}
	return a.execute(ctx, a.fleetRoot(fleet), args)
}

func (a *app) fleetRoot(fleet Fleet) *cobra.Command {
	root := a.program("stile-fleet", "Run Stile's jobs on many machines, through Temporal",
		`Run Stile's jobs on many machines. "up" is the engine and the gatehouse, and each
"worker" runs jobs in a clone of its own. Everything else is done with stile.

Temporal is found as its own command finds it: by TEMPORAL_ADDRESS,
TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and TEMPORAL_TLS_*, or by the profile
TEMPORAL_PROFILE of temporal.toml. The default is localhost:7233.`)
	root.AddCommand(a.fleetUpCommand(fleet), a.workerCommand(fleet))
	return root
}

func (a *app) fleetUpCommand(fleet Fleet) *cobra.Command {
	cmd := a.upCommand()
	cmd.Short = `Run "stile up", with the jobs on workers`
	cmd.Long += "\n\nJobs run on workers. If this engine dies they go on, and the next one rejoins them."
	cmd.Example = "  stile-fleet up --all --jobs 100"
	slots := cmd.Flags().Int("jobs", 32, "give the fleet at most `N` jobs at once")
	timeout := cmd.Flags().Duration("worker-timeout", time.Minute, "give a job to another worker once its own has been silent for `DURATION`")
	a.elsewhere = func(ctx context.Context, store *record.Store, options *engine.Options) (job.Service, func(), error) {
		switch {
		case *slots < 1:
			return nil, nil, fault.Usagef("--jobs must be at least 1")
		case *timeout < time.Second:
			return nil, nil, fault.Usagef("--worker-timeout must be at least 1s")
		case !store.Manifest.Push:
			return nil, nil, fault.Usagef(`a fleet shares its runs through %s; set "push: true" in stile.yaml`, record.Remote)
		}
		options.Name, options.Slots = "fleet", *slots
		return fleet.Connect(ctx, store, *timeout)
	}
	return cmd
}

func (a *app) workerCommand(fleet Fleet) *cobra.Command {
	var options WorkerOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run the fleet's jobs in this clone",
		Long: `Take checks, and the jobs of each runner named, and run them in this clone. Agents
use this machine's logins, and whoever can push to origin can run commands here.

The first Ctrl-C lets running jobs finish. The second gives them to other workers.`,
		Example: "  stile-fleet worker --runner claude --runner codex --jobs 3",
		Args:    needs(0, 0),
	}
	cmd.RunE = withStore(func(ctx context.Context, store *record.Store, _ []string) error {
		if !cmd.Flags().Changed("jobs") {
			options.Slots = store.Manifest.Jobs
		} else if options.Slots < 1 {
			return fault.Usagef("--jobs must be at least 1")
		}
		options.Store, options.Notify = store, terminal.NewProgress(printer(a.Err), false).Say
		drain := make(chan struct{})
		ctx, stop := obeySignals(ctx, func() { close(drain) }, options.Notify)
		defer stop()
		return fleet.Work(ctx, drain, options)
	})
	cmd.Flags().StringSliceVar(&options.Runners, "runner", nil, "take the jobs of `RUNNER` (repeatable)")
	cmd.Flags().BoolVar(&options.Checks, "checks", true, "take acceptance checks; --checks=false leaves them to others")
	cmd.Flags().IntVar(&options.Slots, "jobs", 0, "run `N` jobs at once for each runner, and as many checks (default: jobs in stile.yaml)")
	return cmd
}
