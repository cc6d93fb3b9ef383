package fleet

import (
	"context"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"github.com/stile/stile/internal/host/job"
)

// beat sends heartbeats until ctx ends, and ends the attempt if Temporal says so.
//
// It does not use the activity's own heartbeats, which end an attempt when
// Temporal does not answer. An agent should work on through an outage: its
// result goes to the remote, where the next attempt finds it.
func (a *attempt) beat(ctx context.Context, end context.CancelCauseFunc) {
	const longest = 5 * time.Second // a cancellation arrives with a heartbeat
	for tick := time.Tick(min(a.info.HeartbeatTimeout/4, longest)); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		for _, live := range job.Running(a.Store.Repo) {
			if live.ID == a.id {
				a.note(progress{Started: live.Role != "", Usage: live.Usage})
			}
		}
		switch err := a.heartbeat(ctx); {
		case temporal.IsCanceledError(err):
			end(errCancelled)
		case is[*serviceerror.NotFound](err), is[*serviceerror.NamespaceNotFound](err):
			end(errSuperseded)
		}
	}
}

func (a *attempt) heartbeat(ctx context.Context) error {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return a.client.RecordActivityHeartbeat(ctx, a.info.TaskToken, a.total())
}

func (a *attempt) note(spent progress) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spent = spent
}

// total is what all the job's attempts are known to have used.
func (a *attempt) total() progress {
	a.mu.Lock()
	defer a.mu.Unlock()
	return progress{Started: a.earlier.Started || a.spent.Started, Usage: a.earlier.Usage.Add(a.spent.Usage)}
}
