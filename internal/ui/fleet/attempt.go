package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/secret"
	"github.com/stile/stile/internal/run/record"
)

// Why an attempt ends early.
var (
	errCancelled  = errors.New("the job was cancelled")
	errSuperseded = errors.New("it was silent for too long, or the job's workflow is gone")
	errStopped    = errors.New("it was stopped")
)

// attempt is one worker's try at a job.
type attempt struct {
	*Worker
	client  client.Client
	courier courier
	id      string
	info    activity.Info

	mu      sync.Mutex
	earlier progress // of the attempts before this one
	spent   progress // of this one
}

func newAttempt(task context.Context, w *Worker, c client.Client) *attempt {
	info := activity.GetInfo(task)
	a := &attempt{Worker: w, client: c, courier: courier{w.Store}, id: info.WorkflowExecution.ID, info: info}
	_ = activity.GetHeartbeatDetails(task, &a.earlier) // a first attempt has none
	return a
}

// run returns nil once the job has a result on the remote. Any error has Temporal try again.
func (a *attempt) run(ctx context.Context) error {
	wanted, end := context.WithCancelCause(ctx)
	defer end(nil)
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	var heart sync.WaitGroup
	heart.Go(func() { a.beat(beating, end) })
	err := a.work(ctx, wanted)
	stop()
	heart.Wait()
	if err == nil {
		return nil
	}
	a.say("given up: " + err.Error())
	_ = a.heartbeat(context.WithoutCancel(ctx)) // for the next attempt to count
	return temporal.NewApplicationError(fmt.Sprintf("worker %s: %v", identity(), err), "", a.total())
}

// work runs the job under wanted. Git runs under ctx, so that a cancelled job still answers.
func (a *attempt) work(ctx, wanted context.Context) error {
	// With the default branch at hand, the next job's fetch has less to bring.
	got, err := a.courier.fetch(ctx, a.id, record.Tracking(a.Store.Default.Name+"*"))
	switch {
	case err != nil || got.result != "":
		return err
	case got.order == "":
		return fmt.Errorf("its %s has no order for the job; each repository needs a Temporal namespace of its own", record.Remote)
	}
	spec, err := a.courier.readOrder(got.order, a.id)
	if err != nil {
		return err
	}
	if err := a.localize(&spec); err != nil {
		return err
	}
	a.say(fmt.Sprintf("started (attempt %d)", a.info.Attempt))
	result, err := a.execute(wanted, spec)
	if err != nil {
		return err
	}
	a.note(progress{Started: result.Started, Usage: result.Usage})
	if cause := context.Cause(wanted); result.Status == job.Cancelled && !errors.Is(cause, errCancelled) {
		if !errors.Is(cause, errSuperseded) {
			cause = errStopped
		}
		return errors.Join(cause, job.Forget(context.WithoutCancel(ctx), a.Store.Repo, a.id))
	}
	// Until it is sent, the result stays in this clone for any later attempt here.
	if err := persist(ctx, a.say, func() error { return a.courier.sendResult(ctx, a.account(result)) }); err != nil {
		return err
	}
	a.say(cmp.Or(result.Error, string(result.Status)))
	return job.Forget(context.WithoutCancel(ctx), a.Store.Repo, a.id)
}

// execute runs the job, allowing for what an earlier attempt in this clone has stored.
func (a *attempt) execute(wanted context.Context, spec job.Spec) (job.Result, error) {
	repo := a.Store.Repo
	if unsent, stored, _ := job.Load(repo, a.id); stored && unsent.Status != job.Cancelled {
		// Its heartbeats have counted what it spent, and so does its result.
		a.mu.Lock()
		a.earlier = progress{}
		a.mu.Unlock()
	}
	result, err := job.Execute(wanted, repo, spec)
	if err != nil || result.Status != job.Cancelled || wanted.Err() != nil {
		return result, err
	}
	// That was the end of the attempt which this one replaces.
	if err := job.Forget(wanted, repo, a.id); err != nil {
		return job.Result{}, err
	}
	return job.Execute(wanted, repo, spec)
}

// localize overrides the order with what is this machine's to decide. The stricter sandbox wins.
func (a *attempt) localize(spec *job.Spec) error {
	m := a.Store.Manifest
	if (proc.Sandbox{Kind: m.Sandbox}).Confines() && spec.Sandbox != proc.Bubblewrap {
		spec.Sandbox = m.Sandbox
	}
	spec.Withheld = append(spec.Withheld, secret.Variables(m)...)
	if queueOf(*spec) != a.info.TaskQueue {
		return fmt.Errorf("the order is for task queue %s, not %s", queueOf(*spec), a.info.TaskQueue)
	}
	if agent := spec.Agent; agent != nil {
		agent.Command, agent.ACP = m.Runners[agent.Runner].Command, m.Runners[agent.Runner].ACP
		if spent := a.earlier.Usage.CostUSD; spent != nil && agent.MaxUSD > 0 {
			const least = 0.01 // zero would lift the cap
			agent.MaxUSD = max(agent.MaxUSD-*spent, least)
		}
	}
	return nil
}

// account adds the attempts that were lost to this one's result.
func (a *attempt) account(result job.Result) job.Result {
	total := a.total()
	result.Started, result.Usage = total.Started, total.Usage
	result.Attempts += int(a.info.Attempt) - 1
	if result.Status == job.HostFault {
		result.Error = fmt.Sprintf("worker %s: %s", identity(), result.Error)
	}
	return result
}

func (a *attempt) say(text string) { a.Notify(a.id + ": " + text) }
