package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/run/record"
)

// newEntry opens the ledger entry of a run's nth job. The id has a random part,
// so that two engines racing to dispatch never make the same one.
func (e *Engine) newEntry(slug string, n int, role state.Role, route manifest.Route) state.Entry {
	return state.Entry{
		At: state.Timestamp(time.Now()), Role: role, Adapter: route.Runner, Model: route.Model, Engine: e.id,
		Job: fmt.Sprintf("%s/%03d-%s-%s", slug, n, role, strings.ToLower(rand.Text()[:6])),
	}
}

// newSpec describes a job on a commit, with the manifest's limits.
func (e *Engine) newSpec(id, commit string) job.Spec {
	store := e.store()
	return job.NewSpec(store.Manifest, store.Layout.RunsDir, id, commit)
}

// agentSpec describes an agent's job. Artifact is the path of the file that it owes.
func (e *Engine) agentSpec(run record.Run, entry state.Entry, route manifest.Route, brief, artifact string) job.Spec {
	spec := e.newSpec(entry.Job, run.Commit)
	spec.Agent = &job.Agent{
		Runner: route.Runner, Command: route.Command, ACP: route.ACP, Model: route.Model, Role: entry.Role,
		Brief: brief, MaxTokens: route.Register.MaxTokens, Subscription: e.store().Manifest.Billing == manifest.Subscription,
		Env: []string{
			"STILE_RUN=" + run.Slug, "STILE_RUN_DIR=" + run.Dir, "STILE_ROLE=" + string(entry.Role), "STILE_TASK=" + entry.Task,
			"STILE_ROUND=" + strconv.Itoa(max(entry.Round, 1)), "STILE_ARTIFACT=" + artifact,
		},
	}
	return spec
}

// preflight refuses to run anything without a shell, or without the sandbox that was asked for.
func (e *Engine) preflight(ctx context.Context) error {
	return errors.Join(proc.CheckShell(), proc.CheckSandbox(ctx, e.store().Manifest.Sandbox))
}

// wait returns a job's result. If the job died with an engine, lost is set and
// the result holds only what it is known to have spent.
// When ctx ends, so does the job.
func (e *Engine) wait(ctx context.Context, id string) (result job.Result, lost bool, err error) {
	if result, err = e.jobs.Wait(ctx, id); err != nil && ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
		if err = e.jobs.Cancel(ctx, id); err == nil || errors.Is(err, job.ErrUnknown) {
			result, err = e.jobs.Wait(ctx, id)
		}
	}
	if errors.Is(err, job.ErrLost) || errors.Is(err, job.ErrUnknown) {
		result.ID, result.Started = id, result.Started || errors.Is(err, job.ErrLost)
		return result, true, nil
	}
	return result, false, err
}
