package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/secret"
	"github.com/stile/stile/internal/host/workspace"
)

// finish takes the agent's files, stores the result and lets go of the workspace.
// If that fails the workspace stays, for inspect to try again.
func (c *claim) finish(ctx context.Context, ws *workspace.Workspace, result Result, secrets *secret.Set) (_ Result, err error) {
	if result.Attempts > 0 {
		var taken workspace.Taken
		switch taken, err = ws.Take(ctx); {
		case errors.Is(err, workspace.ErrGone):
			result.Status, result.Error, err = Failed, "the agent deleted its workspace", nil
		case err == nil:
			result.Tree, result.Nested = taken.Tree, taken.Nested
			err = result.maskFiles(ctx, c.repo, secrets, ws.Request().RunsDir)
		}
	}
	if err == nil {
		result, err = store(ctx, c.repo, result)
	}
	if err != nil {
		ws.Leave()
		err = cmp.Or(c.repo.CheckPresent(), err)
		return Result{}, fmt.Errorf("store the result of job %s (its files stay in %s until the next try): %w", c.id, ws.Dir, err)
	}
	return result, errors.Join(ws.Release(), c.end())
}

// inspect finds out what became of a job that nobody runs. It ends what a crash left
// running, and stores the result of work that was over by then.
func (c *claim) inspect(ctx context.Context) (Result, error) {
	result, stored, err := Load(c.repo, c.id)
	if err != nil {
		return Result{}, err
	}
	live, started := readLive(c.dir)
	switch {
	case stored && started:
		return result, errors.Join(c.clear(), c.end())
	case stored:
		return result, nil
	case !started:
		return Result{}, ErrUnknown
	}
	if result, over := c.outcome(); over {
		if result, err := c.salvage(ctx, result); !errors.Is(err, workspace.ErrGone) {
			return result, err
		}
	}
	if err := c.clear(); err != nil {
		return Result{}, err
	}
	return Result{ID: c.id, Started: live.Usage.Known || live.Usage.CostUSD != nil, Usage: live.Usage}, ErrLost
}

func (c *claim) salvage(ctx context.Context, result Result) (Result, error) {
	ws, err := workspace.Reopen(ctx, c.repo, c.id)
	if err != nil {
		return Result{}, err
	}
	return c.finish(ctx, ws, result, secret.Gather(c.repo, result.Commit, ws.Request().Copy))
}

// clear ends the job's processes and deletes the workspace that it died in.
func (c *claim) clear() error {
	if err := proc.Kill(tag(c.repo, c.id)); err != nil {
		return err
	}
	return workspace.Drop(c.repo, func(owner string, held bool) bool { return held && owner == c.id })
}
