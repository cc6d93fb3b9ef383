package job

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stile/stile/internal/host/runner"
)

// runAgent runs the agent, and after a host fault again, on the files as it left them.
func (e *execution) runAgent(ctx context.Context) error {
	for _, sevenths := range []time.Duration{1, 2, 4} {
		err := e.attempt(ctx)
		if err != nil || e.result.Status != HostFault || e.spec.Backoff <= 0 || e.spec.Agent.MaxUSD > 0 && e.allowance() <= 0 {
			return err
		}
		pause := e.spec.Backoff * sevenths / 7
		fmt.Fprintf(e.log(), "stile: %s; trying again in %s\n", e.result.Error, pause.Round(time.Millisecond))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
	return e.attempt(ctx)
}

// allowance is what earlier attempts have left of the job's cap; zero without a cap.
func (e *execution) allowance() float64 {
	if spent := e.result.Usage.CostUSD; spent != nil && e.spec.Agent.MaxUSD > 0 {
		return e.spec.Agent.MaxUSD - *spent
	}
	return e.spec.Agent.MaxUSD
}

func (e *execution) attempt(ctx context.Context) error {
	agent, r := e.spec.Agent, &e.result
	got, err := runner.Run(ctx, runner.Request{
		Runner: agent.Runner, Command: agent.Command, Model: agent.Model, Role: agent.Role, Brief: agent.Brief,
		Dir: e.ws.Dir, Scratch: e.ws.Scratch, Env: append(e.ws.Env(), agent.Env...),
		MaxUSD: e.allowance(), MaxTokens: agent.MaxTokens, Timeout: e.spec.Timeout,
		Sandbox: e.sandbox, Tag: tag(e.claim.repo, e.spec.ID), Log: e.log(),
		Progress: func(usage runner.Usage) {
			e.live.Usage = r.Usage.Add(usage)
			_ = e.claim.publish(e.live) // the result will have the figure
		},
	})
	r.Attempts++
	r.Status, r.Fault, r.Error, r.Text = statusOf(got.Status), got.Fault, got.Error, got.Text
	r.Session, r.Model = cmp.Or(got.Session, r.Session), cmp.Or(got.Model, r.Model)
	r.Started, r.Usage = r.Started || got.Started, r.Usage.Add(got.Usage)
	return err
}

func statusOf(status runner.Status) Status {
	switch status {
	case runner.OK:
		return OK
	case runner.HostFault:
		return HostFault
	case runner.TimedOut:
		return TimedOut
	default:
		return Failed
	}
}
