package job

import (
	"context"
	"errors"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/workspace"
)

// Local is the [Service] that runs jobs in this process.
type Local struct {
	repo *git.Repo
	jobs Tracker
}

var _ Service = (*Local)(nil)

// NewLocal returns a service for one repository. The caller must Close it.
func NewLocal(repo *git.Repo) *Local { return &Local{repo: repo} }

// Start implements [Service]. It refuses a job whose sandbox is unavailable.
func (l *Local) Start(ctx context.Context, spec Spec) error {
	if _, stored, err := Load(l.repo, spec.ID); stored || err != nil {
		return err
	}
	if err := spec.check(ctx); err != nil {
		return err
	}
	l.jobs.Go(ctx, spec.ID, func(ctx context.Context) (Result, error) { return execute(ctx, l.repo, spec) })
	return nil
}

// Wait implements [Service]. It also waits for a job that another process runs.
func (l *Local) Wait(ctx context.Context, id string) (Result, error) {
	if job := l.jobs.Find(id); job != nil {
		return job.Wait(ctx)
	}
	c, err := awaitClaim(ctx, l.repo, id)
	if err != nil {
		return Result{}, err
	}
	defer c.release()
	return c.inspect(ctx)
}

// Cancel implements [Service]. It does not wait for the job to end, and cannot
// end one that another process runs.
func (l *Local) Cancel(ctx context.Context, id string) error {
	if job := l.jobs.Find(id); job != nil {
		job.Cancel()
		return nil
	}
	return inspectIdle(ctx, l.repo, id)
}

// Recover cleans up after every job that died with its engine: it ends their
// processes, stores work that was finished and deletes the other workspaces.
// [Local.Wait] still says [ErrLost] of those.
func (l *Local) Recover(ctx context.Context) error {
	var errs []error
	for _, id := range idsIn(claimsDir(l.repo), "") {
		if l.jobs.Find(id) != nil {
			continue
		}
		if err := inspectIdle(ctx, l.repo, id); !errors.Is(err, ErrRunning) {
			errs = append(errs, err)
		}
	}
	// Not only jobs use workspaces, and nobody comes back for the others'.
	return errors.Join(append(errs, workspace.UnpinStrays(ctx, l.repo), workspace.Drop(l.repo, func(owner string, held bool) bool {
		_, isJob := readLive(claimDir(l.repo, owner))
		return held && !isJob
	}))...)
}

func inspectIdle(ctx context.Context, repo *git.Repo, id string) error {
	c, err := idleClaim(ctx, repo, id)
	if err != nil {
		return err
	}
	defer c.release()
	if _, err := c.inspect(ctx); !errors.Is(err, ErrUnknown) && !errors.Is(err, ErrLost) {
		return err
	}
	return nil
}

// Close cancels the jobs that are running, and returns once their results are stored.
func (l *Local) Close() error { return l.jobs.Close() }
