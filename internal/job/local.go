package job

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/stile/stile/internal/git"
	"github.com/stile/stile/internal/workspace"
)

// Local is the [Service] that runs jobs in this process.
type Local struct {
	repo *git.Repo

	mu   sync.Mutex
	jobs map[string]*started // those that are running, or whose error nobody has seen
}

var _ Service = (*Local)(nil)

type started struct {
	cancel context.CancelFunc
	done   chan struct{} // closed once result and err are set
	result Result
	err    error
}

func (s *started) over() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

// NewLocal returns a service for one repository. The caller must Close it.
func NewLocal(repo *git.Repo) *Local { return &Local{repo: repo, jobs: map[string]*started{}} }

// Start implements [Service]. It refuses a job whose sandbox is unavailable.
func (l *Local) Start(ctx context.Context, spec Spec) error {
	if _, stored, err := Load(l.repo, spec.ID); stored || err != nil {
		return err
	}
	if err := spec.check(ctx); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if job := l.jobs[spec.ID]; job != nil && !job.over() {
		return nil
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	job := &started{cancel: cancel, done: make(chan struct{})}
	l.jobs[spec.ID] = job
	go func() {
		defer close(job.done)
		defer cancel()
		if job.result, job.err = execute(ctx, l.repo, spec); job.err == nil {
			l.drop(spec.ID, job)
		}
	}()
	return nil
}

func (l *Local) find(id string) *started {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.jobs[id]
}

func (l *Local) drop(id string, job *started) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.jobs[id] == job {
		delete(l.jobs, id)
	}
}

// Wait implements [Service]. It also waits for a job that another process runs.
func (l *Local) Wait(ctx context.Context, id string) (Result, error) {
	if job := l.find(id); job != nil {
		select {
		case <-ctx.Done():
			return Result{}, ctx.Err()
		case <-job.done:
			l.drop(id, job)
			return job.result, job.err
		}
	}
	c, err := awaitClaim(ctx, l.repo, id)
	if err != nil {
		return Result{}, err
	}
	defer c.release()
	return c.settle(ctx)
}

// Cancel implements [Service]. It does not wait for the job to end, and cannot
// end one that another process runs.
func (l *Local) Cancel(ctx context.Context, id string) error {
	if job := l.find(id); job != nil {
		job.cancel()
		return nil
	}
	return settleIdle(ctx, l.repo, id)
}

// Recover cleans up after every job that died with its engine: it ends their
// processes, stores work that was finished and deletes the other workspaces.
// [Local.Wait] still says [ErrLost] of those.
func (l *Local) Recover(ctx context.Context) error {
	var errs []error
	for _, id := range idsIn(claimsDir(l.repo), "") {
		if l.find(id) != nil {
			continue
		}
		if err := settleIdle(ctx, l.repo, id); !errors.Is(err, errRunning) {
			errs = append(errs, err)
		}
	}
	// Not only jobs use workspaces, and nobody comes back for the others'.
	return errors.Join(append(errs, workspace.Drop(l.repo, func(owner string, held bool) bool {
		_, isJob := readLive(claimDir(l.repo, owner))
		return held && !isJob
	}))...)
}

func settleIdle(ctx context.Context, repo *git.Repo, id string) error {
	c, err := idleClaim(ctx, repo, id)
	if err != nil {
		return err
	}
	defer c.release()
	if _, err := c.settle(ctx); !errors.Is(err, ErrUnknown) && !errors.Is(err, ErrLost) {
		return err
	}
	return nil
}

// Close cancels the jobs that are running, and returns once their results are stored.
func (l *Local) Close() error {
	l.mu.Lock()
	jobs := maps.Clone(l.jobs)
	l.mu.Unlock()
	for _, job := range jobs {
		job.cancel()
	}
	var errs []error
	for id, job := range jobs {
		<-job.done
		l.drop(id, job)
		errs = append(errs, job.err)
	}
	return errors.Join(errs...)
}
