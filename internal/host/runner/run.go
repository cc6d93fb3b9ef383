package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/proc"
)

// maxOutput ends an agent that prints without end, before its log fills the disk.
const maxOutput = 1 << 30

// Run runs an agent to its end and leaves none of its processes behind.
//
// However the agent fares, the error is nil: it reports a bad request, a fault
// in Stile's own I/O, or that ctx ended. In the last case the result still
// holds what was spent.
func Run(ctx context.Context, req Request) (Result, error) {
	if req.Resume != nil {
		result, err := launch(ctx, req)
		if !errors.Is(err, errSessionGone) {
			return result, err
		}
		logLine(req.Log, "stile: the earlier session cannot be continued, so the agent gets the whole brief")
		req.Resume = nil
	}
	return launch(ctx, req)
}

// launch starts the agent's program once.
func launch(ctx context.Context, req Request) (Result, error) {
	p, err := choose(req)
	if err != nil {
		return Result{}, err
	}
	before, err := usageBefore(req, p)
	if err != nil {
		return Result{}, err
	}
	call, err := p.adapter.prepare(ctx, req)
	if unfit, ok := errors.AsType[unfitError](err); ok {
		return Result{Status: HostFault, Fault: FaultOther, Error: p.name + ": " + string(unfit)}, nil
	}
	if err != nil {
		return Result{}, fmt.Errorf("prepare %s: %w", p.name, err)
	}
	if req.Subscription && p.apiKey != "" {
		call.env = append(call.env, p.apiKey+"=")
		p.login, _, _ = strings.Cut(p.login, " or set ")
		p.login += " (under billing: subscription it gets no " + p.apiKey + ")"
	}

	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	t := newTranscript(req, p, stop)
	t.before = before
	attend := call.attend
	if attend == nil {
		attend = func(ctx context.Context, _ *transcript) { <-ctx.Done() }
	}
	attending, exited := context.WithCancel(ctx)
	var attendant sync.WaitGroup
	attendant.Go(func() {
		attend(attending, t)
		stop()
	})
	cmd := req.command(call.argv...)
	if call.confinesItself {
		t.log("stile: " + p.name + " runs in its own sandbox, which cannot start inside Stile's")
		cmd.Sandbox.Kind = ""
	}
	cmd.Env, cmd.Sandbox.GitHubLogin = append(call.env, cmd.Env...), call.gitHubLogin
	cmd.Stdin, cmd.Stdout, cmd.Stderr = call.stdin, t.stdout, t.stderr
	exit, err := proc.Run(running, cmd)
	stopped := running.Err() != nil
	if call.cleanUp != nil {
		call.cleanUp()
	}
	exited()
	attendant.Wait()

	result := t.close(exit, call.argv[0])
	switch {
	case ctx.Err() != nil:
		result.Status, result.Fault, result.Error = Failed, "", p.name+": cancelled"
		return result, ctx.Err()
	case err != nil && !stopped:
		return result, fmt.Errorf("run %s: %w", p.name, err)
	case t.lostSession(result):
		return result, errSessionGone
	}
	return result, nil
}

// command describes a program that runs in the workspace, within the job's limits.
func (req Request) command(argv ...string) proc.Command {
	sandbox := req.Sandbox
	sandbox.Writable = append(slices.Clip(sandbox.Writable), req.Scratch)
	return proc.Command{
		Argv: argv, Dir: req.Dir, Env: req.Env,
		Timeout: req.Timeout, MaxOutput: maxOutput, Sandbox: sandbox, Tag: req.Tag,
	}
}

// prompt is what the agent is sent.
func (req Request) prompt() string {
	if req.Resume != nil {
		return req.Resume.Prompt
	}
	return req.Brief
}

// getenv returns a variable as the agent will see it.
func (req Request) getenv(name string) string {
	for _, pair := range slices.Backward(req.Env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// home returns the folder that a variable names, or else one in the user's home.
func (req Request) home(variable, otherwise string) string {
	own, _ := os.UserHomeDir() // with no home, nothing is found there
	return cmp.Or(req.getenv(variable), filepath.Join(cmp.Or(req.getenv("HOME"), own), otherwise))
}

func choose(req Request) (program, error) {
	if len(req.ACP) > 0 {
		return program{name: cmp.Or(req.Runner, req.ACP[0]), adapter: &acpAgent{}}, nil
	}
	if len(req.Command) > 0 {
		return program{name: cmp.Or(req.Runner, req.Command[0]), adapter: &command{}}, nil
	}
	if p, ok := lookup(req.Runner); ok {
		return p, nil
	}
	return program{}, fault.Usagef("unknown runner %q: use %s, or define it under runners in stile.yaml",
		req.Runner, strings.Join(Names(), ", "))
}

// scratchFile returns the absolute path of a file in the scratch folder, and
// clears the place, so that nothing an earlier attempt left there counts again.
func scratchFile(req Request, name string) (string, error) {
	if req.Scratch == "" {
		return "", errors.New("no scratch folder")
	}
	path, err := filepath.Abs(filepath.Join(req.Scratch, name))
	if err != nil {
		return "", err
	}
	return path, os.RemoveAll(path)
}
