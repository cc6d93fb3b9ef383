// Stile-fleet runs Stile's jobs on many machines, through Temporal. It is a
// program of its own so that stile, which starts inside hooks, stays small.
package main

import (
	"context"
	"os"
	"time"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/ui/cli"
	"github.com/stile/stile/internal/ui/fleet"
)

func main() {
	cli.TuneMemory()
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	os.Exit(cli.FleetMain(context.Background(), os.Args[1:], streams, cli.Fleet{Connect: connect, Work: work}))
}

func connect(ctx context.Context, store *record.Store, workerTimeout time.Duration) (job.Service, func(), error) {
	service, err := fleet.Connect(ctx, store, workerTimeout)
	if err != nil {
		return nil, nil, err
	}
	return service, service.Close, nil
}

func work(ctx context.Context, drain <-chan struct{}, options cli.WorkerOptions) error {
	worker := fleet.Worker(options)
	return worker.Run(ctx, drain)
}
