package fleet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/runner"
	"github.com/stile/stile/internal/run/record"
)

// Worker takes jobs from Temporal and runs them in a clone.
type Worker struct {
	Store *record.Store
	// Runners are those whose jobs it takes, and Checks says that it takes checks.
	Runners []string
	Checks  bool
	// Slots is how many jobs of each of those it runs at once.
	Slots int
	// Notify is told what happens, from any goroutine.
	Notify func(string)
}

// Run works until drain is closed and its jobs have finished. If ctx ends, it
// ends them instead, and Temporal gives them to other workers.
func (w *Worker) Run(ctx context.Context, drain <-chan struct{}) error {
	queues, err := w.queues()
	if err != nil {
		return err
	}
	if err := w.prepare(ctx); err != nil {
		return err
	}
	c, err := dial(ctx)
	if err != nil {
		return err
	}
	defer c.Close()

	var beside sync.WaitGroup
	defer beside.Wait()
	working, stop := context.WithCancel(ctx)
	defer stop()
	fatal := make(chan error, len(queues))
	for _, queue := range queues {
		poller := w.poller(ctx, c, queue, fatal)
		if err := poller.Start(); err != nil {
			return fmt.Errorf("poll task queue %s: %w", queue, err)
		}
		beside.Go(func() {
			<-working.Done()
			poller.Stop()
		})
	}
	beside.Go(func() { hourly(working, w.Notify, w.tidy) })
	w.Notify(fmt.Sprintf("Worker %s polls %s. Ctrl-C stops it.", identity(), strings.Join(queues, ", ")))
	select {
	case <-drain:
	case <-ctx.Done():
	case err = <-fatal:
	}
	return err
}

// poller serves one queue. Queues share no slots, as a poll holds its slot while it waits.
func (w *Worker) poller(ctx context.Context, c client.Client, queue string, fatal chan<- error) worker.Worker {
	poller := worker.New(c, queue, worker.Options{
		DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: w.Slots, WorkerStopTimeout: math.MaxInt64,
		OnFatalError: func(err error) { fatal <- fmt.Errorf("poll task queue %s: %w", queue, err) },
	})
	poller.RegisterActivityWithOptions(func(task context.Context) error {
		return newAttempt(task, w, c).run(ctx)
	}, activity.RegisterOptions{Name: activityName})
	return poller
}

// queues refuses a runner that would fail every job that it took from the others.
func (w *Worker) queues() ([]string, error) {
	var queues []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(w.Runners))) {
		if known := w.Store.Manifest.RunnerNames(); !slices.Contains(known, name) {
			return nil, fault.Usagef("unknown runner %q%s", name, fault.Suggest(name, known))
		}
		if !w.installed(name) {
			return nil, fault.Usagef("the program of runner %s is not on this machine", name)
		}
		queues = append(queues, runnerQueue(name))
	}
	if w.Checks {
		queues = append(queues, checkQueue)
	}
	if len(queues) == 0 {
		return nil, fault.Usagef("a worker without checks needs a --runner")
	}
	return queues, nil
}

func (w *Worker) installed(name string) bool {
	command := slices.Concat(w.Store.Manifest.Runners[name].Command, w.Store.Manifest.Runners[name].ACP)
	if len(command) == 0 {
		return slices.Contains(runner.Found(), name)
	}
	// A relative path is looked for in each job's workspace.
	relative := !filepath.IsAbs(command[0]) && filepath.Base(command[0]) != command[0]
	_, err := exec.LookPath(command[0])
	return relative || err == nil
}

// prepare finds out, before anything is paid for, whether a job could run here
// and send its result. It also ends what a killed worker has left.
func (w *Worker) prepare(ctx context.Context) error {
	if err := errors.Join(proc.CheckShell(), proc.CheckSandbox(ctx, w.Store.Manifest.Sandbox)); err != nil {
		return err
	}
	if err := (courier{w.Store}).probe(ctx); err != nil {
		return err
	}
	return job.NewLocal(w.Store.Repo).Recover(ctx)
}

// tidy keeps a clone that nobody looks after from filling its disk.
func (w *Worker) tidy(ctx context.Context) error {
	const logsKept = 7 * 24 * time.Hour
	_, err := w.Store.Repo.Run(ctx, "gc", "--auto", "--quiet")
	return errors.Join(err, job.PruneLogs(w.Store.Repo, time.Now().Add(-logsKept)))
}
