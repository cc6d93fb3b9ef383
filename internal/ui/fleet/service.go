package fleet

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/record"
)

// Service is the [job.Service] whose jobs run on workers. It waits out outages
// of the remote and of Temporal.
type Service struct {
	courier       courier
	client        client.Client
	workflows     worker.Worker
	workerTimeout time.Duration
	listener      atomic.Pointer[func(string)]

	jobs     job.Tracker
	life     context.Context // ends with Close, which cancels no job
	end      context.CancelFunc
	sweeping sync.WaitGroup
}

var _ job.Service = (*Service)(nil)

// Connect returns the service of a store whose runs are shared. A worker that
// is silent for workerTimeout loses its job to another. The caller must Close it.
func Connect(ctx context.Context, store *record.Store, workerTimeout time.Duration) (*Service, error) {
	c, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	s := &Service{courier: courier{store}, client: c, workerTimeout: workerTimeout}
	s.workflows = worker.New(c, workflowQueue, worker.Options{
		LocalActivityWorkerOnly: true,
		// This long, Temporal keeps a job's last step for an engine that has died.
		StickyScheduleToStartTimeout: time.Second,
		OnFatalError:                 func(err error) { s.notify("Temporal has refused this engine, so no job will end: " + err.Error()) },
	})
	s.workflows.RegisterWorkflowWithOptions(jobWorkflow, workflow.RegisterOptions{Name: workflowName})
	if err := s.workflows.Start(); err != nil {
		c.Close()
		return nil, fmt.Errorf("serve task queue %s: %w", workflowQueue, err)
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.sweeping.Go(func() { hourly(s.life, s.notify, s.sweep) })
	return s, nil
}

// Report implements [job.Reporter].
func (s *Service) Report(to func(string)) { s.listener.Store(&to) }

func (s *Service) notify(text string) {
	if to := s.listener.Load(); to != nil {
		(*to)(text)
	}
}

// Start implements [job.Service]. It returns at once, and leaves errors to Wait.
func (s *Service) Start(ctx context.Context, spec job.Spec) error {
	_, stored, err := job.Load(s.courier.store.Repo, spec.ID)
	if !stored && err == nil {
		s.jobs.Go(ctx, spec.ID, func(wanted context.Context) (job.Result, error) { return s.start(wanted, spec) })
	}
	return err
}

// Wait implements [job.Service]. It rejoins a job that any engine has started.
func (s *Service) Wait(ctx context.Context, id string) (job.Result, error) {
	return s.track(ctx, id).Wait(ctx)
}

// Cancel implements [job.Service]. It does not wait for the job to end.
func (s *Service) Cancel(ctx context.Context, id string) error {
	s.track(ctx, id).Cancel()
	return nil
}

func (s *Service) track(ctx context.Context, id string) *job.Tracked {
	if tracked := s.jobs.Find(id); tracked != nil {
		return tracked
	}
	return s.jobs.Go(ctx, id, func(wanted context.Context) (job.Result, error) { return s.rejoin(wanted, id) })
}

// Close lets go of the jobs. They run on, for the next engine to rejoin.
func (s *Service) Close() {
	s.end()
	_ = s.jobs.Close() // all that they can say is that the service was closed
	s.sweeping.Wait()
	s.workflows.Stop()
	s.client.Close()
}
