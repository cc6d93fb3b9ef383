// Package fleet runs jobs on many machines, through Temporal.
//
// Git carries a job and Temporal schedules it. The engine pushes the job's
// order, a commit whose message is the [job.Spec], and starts a workflow under
// the job's id. A worker fetches the order, calls [job.Execute] and pushes the
// result, which the engine fetches before it deletes both refs. The first result
// to reach the remote is the job's, however many attempts there were.
//
// So Temporal holds no code, brief or return, and nothing that cannot be made
// again from the remote.
package fleet

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/record"
)

// The task queues. Engines serve the workflows' own, so that a job can be
// cancelled when there is no worker for it.
const (
	workflowQueue = "stile"
	checkQueue    = "stile/checks"
)

func runnerQueue(name string) string { return "stile/runner/" + name }

func queueOf(spec job.Spec) string {
	if spec.Agent == nil {
		return checkQueue
	}
	return runnerQueue(spec.Agent.Runner)
}

// outage reports whether an error says that the remote or Temporal is away for now.
func outage(err error) bool {
	return errors.Is(err, record.ErrUnreachable) || errors.Is(err, context.DeadlineExceeded) ||
		is[*serviceerror.Unavailable](err) || is[*serviceerror.DeadlineExceeded](err) || is[*serviceerror.ResourceExhausted](err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// persist repeats a step for as long as it meets an outage, or until ctx ends.
func persist(ctx context.Context, notify func(string), step func() error) error {
	const first, longest = 250 * time.Millisecond, 5 * time.Second
	for pause := first; ; pause = min(2*pause, longest) {
		err := step()
		if !outage(err) || ctx.Err() != nil {
			return err
		}
		if pause == first {
			notify(err.Error() + "; trying until it answers")
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

// hourly calls tidy now and then once an hour, until ctx ends.
func hourly(ctx context.Context, notify func(string), tidy func(context.Context) error) {
	for tick := time.Tick(time.Hour); ; {
		if err := tidy(ctx); err != nil && ctx.Err() == nil && !outage(err) {
			notify("tidy up: " + err.Error())
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
