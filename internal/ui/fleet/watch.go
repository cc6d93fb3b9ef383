package fleet

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/converter"

	"github.com/stile/stile/internal/host/job"
)

// watcher keeps one running workflow in view, and passes on a cancellation.
type watcher struct {
	*Service
	id, queue string
	mirror    *job.Mirror
	said      string
}

// watch returns when ctx ends. The job is cancelled once wanted has.
func (w *watcher) watch(ctx, wanted context.Context) {
	const first, every = time.Second, 5 * time.Second
	unwanted, cancelled := wanted.Done(), false
	for pause := first; ; pause = every {
		select {
		case <-ctx.Done():
			return
		case <-unwanted:
			unwanted = nil
		case <-time.After(pause):
			w.look(ctx)
		}
		if unwanted == nil && !cancelled {
			err := w.client.CancelWorkflow(ctx, w.id, "")
			cancelled = err == nil || is[*serviceerror.NotFound](err)
		}
	}
}

// look mirrors where the job is, and tells the person what is amiss.
func (w *watcher) look(ctx context.Context) {
	described, err := w.client.DescribeWorkflow(ctx, w.id, "")
	if err != nil {
		if outage(err) && ctx.Err() == nil {
			w.say(true, "Temporal does not answer; the job goes on when it does")
		}
		return
	}
	for _, attempt := range described.RawResponse.GetPendingActivities() {
		var spent progress
		if converter.GetDefaultDataConverter().FromPayloads(attempt.GetHeartbeatDetails(), &spent) == nil {
			w.mirror.Spent(spent.Usage)
		}
		switch n := attempt.GetAttempt(); {
		case attempt.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED && !w.served(ctx):
			w.say(true, fmt.Sprintf(`no worker has polled task queue %s lately; "stile-fleet worker" starts one`, w.queue))
		case attempt.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED:
			w.say(false, "waiting for a free worker")
		case n > 1:
			w.say(true, fmt.Sprintf("attempt %d is on worker %s, after: %s", n, attempt.GetLastWorkerIdentity(), attempt.GetLastFailure().GetMessage()))
		default:
			w.say(false, fmt.Sprintf("on worker %s, which has the full log", attempt.GetLastWorkerIdentity()))
		}
	}
}

// served reports whether a worker polls the job's queue, or may, for all that is known.
func (w *watcher) served(ctx context.Context) bool {
	queue, err := w.client.DescribeTaskQueue(ctx, w.queue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	return err != nil || len(queue.GetPollers()) > 0
}

func (w *watcher) say(amiss bool, text string) {
	if text == w.said {
		return
	}
	w.said = text
	if w.mirror.Say(text); amiss {
		w.notify(w.id + ": " + text)
	}
}
