package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/runner"
)

// The methods here see one job through to its stored result. The end of their
// context, wanted, cancels the job; only the end of the service's stops them.

func (s *Service) start(wanted context.Context, spec job.Spec) (job.Result, error) {
	err := s.persist(spec.ID, func() error { return s.courier.sendOrder(s.life, spec) })
	if err == nil {
		// Checks that were forgotten run again under the id that they had.
		return s.follow(wanted, spec, enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE)
	}
	if s.life.Err() != nil {
		return job.Result{}, err
	}
	result, blankErr := s.blank(spec)
	if blankErr != nil {
		return job.Result{}, blankErr
	}
	result.Status, result.Fault, result.Error = job.HostFault, runner.FaultOther, err.Error()
	return s.store(result)
}

func (s *Service) rejoin(wanted context.Context, id string) (job.Result, error) {
	if result, stored, err := job.Load(s.courier.store.Repo, id); stored || err != nil {
		return result, err
	}
	got, err := s.fetch(id)
	switch {
	case err != nil:
		return job.Result{}, err
	case got.result != "":
		return s.collect(id, got.result)
	case got.order == "":
		return job.Result{}, job.ErrUnknown
	}
	spec, err := s.courier.readOrder(got.order, id)
	if err != nil {
		return job.Result{}, err
	}
	return s.follow(wanted, spec, enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
}

// follow takes a job whose order is on the remote.
func (s *Service) follow(wanted context.Context, spec job.Spec, reuse enums.WorkflowIdReusePolicy) (job.Result, error) {
	failure, err := s.await(wanted, spec, reuse)
	if err != nil {
		return job.Result{}, err
	}
	got, err := s.fetch(spec.ID)
	switch {
	case err != nil:
		return job.Result{}, err
	case got.result != "":
		return s.collect(spec.ID, got.result)
	case failure == nil || got.order == "":
		// Another engine that wanted the same job has taken its result.
		return job.Result{ID: spec.ID, Status: job.Cancelled, Started: spec.Agent != nil}, job.ErrLost
	}
	result, err := s.blank(spec)
	if err != nil {
		return job.Result{}, err
	}
	explain(failure, &result)
	if wanted.Err() != nil {
		result.Status, result.Fault = job.Cancelled, ""
	}
	return s.keep(result)
}

// await returns once the job's workflow has ended, with its failure if it has one.
// It starts the workflow whenever Temporal knows none: at first, after an engine
// died too early to, and after a server has lost its database.
func (s *Service) await(wanted context.Context, spec job.Spec, reuse enums.WorkflowIdReusePolicy) (failure *temporal.WorkflowExecutionError, err error) {
	mirror, err := job.NewMirror(s.life, s.courier.store.Repo, spec)
	if err != nil {
		return nil, err
	}
	defer mirror.Close()
	t := ticket{Queue: queueOf(spec), Limit: limitOf(spec), WorkerTimeout: s.workerTimeout}
	attend := func() error {
		run, err := s.client.ExecuteWorkflow(s.life, client.StartWorkflowOptions{
			ID: spec.ID, TaskQueue: workflowQueue,
			WorkflowIDReusePolicy: reuse, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, workflowName, t)
		if err != nil {
			return fmt.Errorf("start it in Temporal: %w", err)
		}
		reuse = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
		var watching sync.WaitGroup
		defer watching.Wait()
		running, over := context.WithCancel(s.life)
		defer over()
		watching.Go(func() { (&watcher{Service: s, id: spec.ID, queue: t.Queue, mirror: mirror}).watch(running, wanted) })
		if err = run.Get(s.life, nil); err != nil && !errors.As(err, &failure) {
			return fmt.Errorf("wait for it in Temporal: %w", err)
		}
		return nil
	}
	for {
		if err := s.persist(spec.ID, attend); !is[*serviceerror.NotFound](err) {
			return failure, err
		}
	}
}

func (s *Service) fetch(id string) (got parcel, err error) {
	err = s.persist(id, func() (err error) {
		got, err = s.courier.fetch(s.life, id)
		return err
	})
	return got, err
}

func (s *Service) collect(id, commit string) (job.Result, error) {
	result, err := job.Decode(s.courier.store.Repo, commit, id)
	if err != nil {
		return job.Result{}, fmt.Errorf("read %s: %w", refOf(id, resultName), err)
	}
	return s.keep(result)
}

// keep stores a result here, and only then lets the remote forget the job.
func (s *Service) keep(result job.Result) (job.Result, error) {
	result, err := s.store(result)
	if err != nil {
		return job.Result{}, err
	}
	return result, s.persist(result.ID, func() error { return s.courier.clear(s.life, result.ID) })
}

func (s *Service) store(result job.Result) (job.Result, error) {
	store := s.courier.store
	return job.Keep(s.life, store.Repo, result, store.Manifest, store.Layout.RunsDir)
}

// blank returns the result, so far, of a job that has sent none.
func (s *Service) blank(spec job.Spec) (job.Result, error) {
	commit, err := s.courier.store.Repo.Resolve(spec.Commit + "^{commit}")
	if err != nil {
		return job.Result{}, err
	}
	tree, err := s.courier.store.Repo.Resolve(commit + "^{tree}")
	return job.Result{ID: spec.ID, Commit: commit, Base: spec.Base, Tree: tree}, err
}

func (s *Service) persist(id string, step func() error) error {
	return persist(s.life, func(text string) { s.notify(id + ": " + text) }, step)
}
