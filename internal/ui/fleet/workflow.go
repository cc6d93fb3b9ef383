package fleet

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/runner"
)

// Running jobs outlive an upgrade, so these names and the JSON below must not change.
const (
	workflowName = "StileJob"
	activityName = "Execute"
)

// maxAttempts bounds what a job that kills its workers can cost.
const maxAttempts = 3

// ticket is all that Temporal is told of a job, beside its id.
type ticket struct {
	Queue         string        `json:"queue"`
	Limit         time.Duration `json:"limit"` // of an attempt
	WorkerTimeout time.Duration `json:"worker_timeout"`
}

// progress is what a job's attempts have used, as their heartbeats tell it.
type progress struct {
	Started bool         `json:"started,omitempty"` // an agent has been launched
	Usage   runner.Usage `json:"usage,omitzero"`
}

func jobWorkflow(ctx workflow.Context, t ticket) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: t.Queue, StartToCloseTimeout: t.Limit, HeartbeatTimeout: t.WorkerTimeout,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: maxAttempts},
		// A cancelled job still sends its files.
		WaitForCancellation: true,
	})
	return workflow.ExecuteActivity(ctx, activityName).Get(ctx, nil)
}

// limitOf is a time that no sound attempt reaches. The job's own limits come
// first, as the worker then keeps the agent's files.
func limitOf(spec job.Spec) time.Duration {
	const (
		agentTries, checkTries = 4, 2
		transfers              = time.Hour
		unlimited              = 365 * 24 * time.Hour
	)
	if spec.Timeout == 0 || spec.CheckTimeout == 0 {
		return unlimited
	}
	limit := transfers + time.Duration(1+checkTries*len(spec.Checks))*spec.CheckTimeout
	if spec.Agent != nil {
		limit += agentTries*spec.Timeout + spec.Backoff
	}
	return limit
}

// explain says how a job ended whose workflow failed before any result was sent.
func explain(failure error, result *job.Result) {
	var spent progress
	timeout, silent := errors.AsType[*temporal.TimeoutError](failure)
	cause, refused := errors.AsType[*temporal.ApplicationError](failure)
	switch {
	case silent:
		_ = timeout.LastHeartbeatDetails(&spent) // there may have been no heartbeat
		result.Status, result.Error = job.Failed, "its worker stopped answering"
	case refused:
		_ = cause.Details(&spent) // a panic has none
		result.Status, result.Fault, result.Error = job.HostFault, runner.FaultOther, cause.Message()
	default:
		result.Status, result.Error = job.Cancelled, "cancelled"
		// Nothing says how far a job had come whose workflow was terminated.
		spent.Started = temporal.IsTerminatedError(failure)
	}
	if last, ok := errors.AsType[*temporal.ActivityError](failure); ok && last.RetryState() == enums.RETRY_STATE_MAXIMUM_ATTEMPTS_REACHED {
		result.Attempts, result.Error = maxAttempts, fmt.Sprintf("%s (attempt %d of %[2]d)", result.Error, maxAttempts)
	}
	result.Started, result.Usage = spent.Started, spent.Usage
}
