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
	p, err := choose(req)
	if err != nil {
		return Result{}, err
	}
	argv, env, err := p.adapter.prepare(req)
	if unfit, ok := errors.AsType[unfitError](err); ok {
		return Result{Status: HostFault, Fault: FaultOther, Error: p.name + ": " + string(unfit)}, nil
	}
	if err != nil {
		return Result{}, fmt.Errorf("prepare %s: %w", p.name, err)
	}

	sandbox := req.Sandbox
	sandbox.Writable = append(slices.Clip(sandbox.Writable), req.Scratch)

	running, stop := context.WithCancel(ctx)
	defer stop()
	t := newTranscript(req, p, stop)
	exit, err := proc.Run(running, proc.Command{
		Argv: argv, Dir: req.Dir, Env: append(env, req.Env...),
		Stdin: strings.NewReader(req.Brief), Stdout: t.stdout, Stderr: t.stderr,
		Timeout: req.Timeout, MaxOutput: maxOutput, Sandbox: sandbox, Tag: req.Tag,
	})
	result := t.close(exit, argv[0])
	switch {
	case ctx.Err() != nil:
		result.Status, result.Fault, result.Error = Failed, "", p.name+": cancelled"
		return result, ctx.Err()
	case err != nil && running.Err() == nil:
		return result, fmt.Errorf("run %s: %w", p.name, err)
	}
	return result, nil
}

func choose(req Request) (program, error) {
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
