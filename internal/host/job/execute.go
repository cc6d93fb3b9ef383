package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/secret"
	"github.com/stile/stile/internal/host/workspace"
)

// Execute runs one job to its end and returns its stored result. A job that has
// a result is not run again, one that another process runs is waited for, and
// one that died is run anew once its processes are gone.
//
// If ctx ends, the job ends as [Cancelled]. An error means a bad spec or a fault
// of this machine, such as a full disk. What an agent had done by then is kept,
// and stored by the next Execute or [Service.Wait].
func Execute(ctx context.Context, repo *git.Repo, spec Spec) (Result, error) {
	if err := spec.check(ctx); err != nil {
		return Result{}, err
	}
	return execute(ctx, repo, spec)
}

func (s Spec) check(ctx context.Context) error {
	if err := checkID(s.ID); err != nil {
		return err
	}
	if s.Agent != nil && len(s.Checks) > 0 {
		return fault.Usagef("job %s has both an agent and checks", s.ID)
	}
	return proc.CheckSandbox(ctx, s.Sandbox)
}

func execute(ctx context.Context, repo *git.Repo, spec Spec) (Result, error) {
	c, err := awaitClaim(ctx, repo, spec.ID)
	if err != nil {
		return Result{}, err
	}
	defer c.release()
	lasting := context.WithoutCancel(ctx)
	if result, err := c.inspect(lasting); !errors.Is(err, ErrUnknown) && !errors.Is(err, ErrLost) {
		return result, err
	}

	e := &execution{claim: c, spec: spec}
	if err := e.open(); err != nil {
		return Result{}, errors.Join(fmt.Errorf("start job %s: %w", spec.ID, err), c.end())
	}
	defer e.logFile.Close()
	switch err := e.work(ctx); {
	case err == nil:
	case ctx.Err() != nil:
		e.result.Status, e.result.Fault, e.result.Error = Cancelled, "", "cancelled"
	case e.result.Started:
		e.result.Status, e.result.Error = Failed, err.Error()
	default:
		if e.ws != nil {
			err = errors.Join(err, e.ws.Release())
		}
		return Result{}, errors.Join(fmt.Errorf("job %s: %w", spec.ID, err), c.end())
	}
	e.result.mask(e.secrets)
	if e.ws == nil {
		result, err := store(lasting, repo, e.result)
		return result, errors.Join(err, c.end())
	}
	_ = c.saveOutcome(e.result) // it matters only if finish fails too, which is then the error
	return c.finish(lasting, e.ws, e.result, e.secrets)
}

// execution is one run of a job.
type execution struct {
	claim   *claim
	spec    Spec
	live    Live
	result  Result
	logFile *os.File
	ws      *workspace.Workspace
	sandbox proc.Sandbox
	secrets *secret.Set
}

func (e *execution) open() error {
	repo, spec := e.claim.repo, e.spec
	commit, err := repo.Resolve(spec.Commit + "^{commit}")
	if err != nil {
		return err
	}
	tree, err := repo.Resolve(commit + "^{tree}")
	if err != nil {
		return err
	}
	e.result = Result{ID: spec.ID, Commit: commit, Base: spec.Base, Tree: tree, Status: OK}
	e.live, e.secrets = spec.live(), secret.Gather(repo, commit, spec.Copy, spec.Withheld...)
	if e.logFile, err = openLog(repo, spec.ID); err != nil {
		return err
	}
	if err := e.claim.begin(e.live); err != nil {
		return errors.Join(err, e.logFile.Close())
	}
	return nil
}

// log returns the job's log. A log that cannot be written does not fail the job.
func (e *execution) log() io.Writer { return bestEffort{e.logFile} }

type bestEffort struct{ io.Writer }

func (w bestEffort) Write(p []byte) (int, error) {
	_, _ = w.Writer.Write(p)
	return len(p), nil
}

func (e *execution) work(ctx context.Context) (err error) {
	e.ws, err = workspace.Open(ctx, e.claim.repo, workspace.Request{
		Owner: e.spec.ID, Commit: e.result.Commit, Copy: e.spec.Copy, Setup: e.spec.Setup, RunsDir: e.spec.RunsDir,
		Named: e.spec.Named, Prefer: e.spec.Prefer,
	})
	if err != nil {
		return err
	}
	if e.sandbox, err = e.ws.Sandbox(ctx, e.spec.Sandbox); err != nil {
		return err
	}
	e.sandbox.Withheld = e.spec.Withheld
	defer e.blameSandbox(ctx)
	if e.ws.NeedsSetup() {
		if err := e.setUp(ctx); err != nil || e.result.Status == SetupFailed {
			return err
		}
	}
	if e.spec.Agent != nil {
		return e.runAgent(ctx)
	}
	return e.runChecks(ctx)
}
