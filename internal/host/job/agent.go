package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/host/imports"
	"github.com/stile/stile/internal/host/runner"
)

// carryOn is all that a session is told after a host fault.
const carryOn = "Host fault interrupted last turn. Workspace unchanged since. Continue same job."

// runAgent runs the agent, and after a host fault again, on the files as it left them.
func (e *execution) runAgent(ctx context.Context) error {
	env, err := e.agentEnv()
	if err != nil {
		return err
	}
	for _, sevenths := range []time.Duration{1, 2, 4} {
		err := e.attempt(ctx, env)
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
	return e.attempt(ctx, env)
}

// allowance is what earlier attempts have left of the job's cap; zero without a cap.
func (e *execution) allowance() float64 {
	if spent := e.result.Usage.CostUSD; spent != nil && e.spec.Agent.MaxUSD > 0 {
		return e.spec.Agent.MaxUSD - *spent
	}
	return e.spec.Agent.MaxUSD
}

func (e *execution) attempt(ctx context.Context, env []string) error {
	agent, r := e.spec.Agent, &e.result
	session, prompt := agent.Session, agent.FollowUp
	if r.Continuable != nil {
		session, prompt = r.Continuable, carryOn
	}
	var resume *runner.Resume
	if session != nil && session.Dir == e.ws.Dir {
		resume = &runner.Resume{Session: session.ID, SessionUSD: session.USD, Prompt: prompt}
	}
	got, err := runner.Run(ctx, runner.Request{
		Runner: agent.Runner, Command: agent.Command, ACP: agent.ACP, Model: agent.Model, Role: agent.Role,
		Brief: agent.Brief, Resume: resume, Subscription: agent.Subscription,
		Dir: e.ws.Dir, Scratch: e.ws.Scratch, RunsDir: e.spec.RunsDir, Env: env,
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
	if got.Started && got.Session != "" {
		told := map[string]string{}
		if got.Resumed {
			maps.Copy(told, session.Told)
		}
		maps.Copy(told, agent.Tells)
		r.Continuable = &Session{ID: got.Session, Runner: agent.Runner, Model: agent.Model, Dir: e.ws.Dir, USD: got.SessionUSD, Told: told}
	}
	return err
}

// agentEnv returns the variables to add for the agent. They make the tests that
// it runs load the workspace's code, as checks do. A command is spared that, since
// it may itself be loaded from the user's checkout.
func (e *execution) agentEnv() (env []string, err error) {
	if len(e.spec.Agent.Command) == 0 {
		env, err = imports.New(e.claim.repo, e.ws.Dir, e.ws.Scratch).Env()
	}
	return slices.Concat(env, e.ws.Env(), e.pathWithStile(), e.spec.Agent.Env), err
}

// pathWithStile returns a PATH on which this very program comes first as stile,
// so that an agent can check its file by the rules that will judge it. A fleet's
// worker is another program, and leaves the PATH as it is.
func (e *execution) pathWithStile() []string {
	self, err := os.Executable()
	if err != nil || strings.HasPrefix(filepath.Base(self), "stile-fleet") {
		return nil
	}
	bin := filepath.Join(e.ws.Scratch, "bin")
	if err := errors.Join(os.MkdirAll(bin, 0o700), os.Symlink(self, filepath.Join(bin, "stile"))); err != nil {
		fmt.Fprintf(e.log(), "stile: the agent's PATH is left as it is: %v\n", err)
		return nil
	}
	return []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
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
