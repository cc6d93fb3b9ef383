package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/host/imports"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/workspace"
)

// SetupID is the ID of the setup command's result.
const SetupID = "setup"

func (e *execution) checker() *Checker {
	return &Checker{
		Dir: e.ws.Dir, Env: e.ws.Env(), Sandbox: e.sandbox, Timeout: e.spec.CheckTimeout,
		Tag: tag(e.claim.repo, e.spec.ID), Log: e.log(), Restore: e.ws.Restore,
	}
}

// setUp runs the setup command. Whatever that leaves running is ended at once, and
// is no failure: package managers start daemons unasked.
func (e *execution) setUp(ctx context.Context) error {
	checker := e.checker()
	setup, err := checker.command(ctx, Check{ID: SetupID, Run: e.spec.Setup}, nil, 0)
	if err != nil {
		return err
	}
	e.result.Setup = new(setup.cut())
	how := setup.Describe(checker.Timeout)
	if setup.Passed() {
		if err := e.ws.SetupDone(ctx); !errors.Is(err, workspace.ErrGone) {
			return err
		}
		how, e.result.Setup.Exit = "deleted its workspace", exitEnded
		checker.note(e.result.Setup, "the command "+how)
	}
	e.result.Status, e.result.Error = SetupFailed, fmt.Sprintf("setup %q %s", setup.Run, how)
	return nil
}

func (e *execution) runChecks(ctx context.Context) error {
	redirect := imports.New(e.claim.repo, e.ws.Dir, e.ws.Scratch)
	env, err := redirect.Env()
	if err != nil {
		return err
	}
	path, err := redirect.Path()
	if err != nil {
		return err
	}
	checker := e.checker()
	checker.Env = slices.Concat(env, []string{path}, checker.Env)
	for _, check := range e.spec.Checks {
		if why := redirect.Refusal(check.Run); why != "" {
			e.result.Checks = append(e.result.Checks, checker.refuse(check, proc.CodeNotExecutable, why))
			continue
		}
		result, err := checker.Run(ctx, check)
		if err != nil {
			return err
		}
		e.result.Checks = append(e.result.Checks, result)
	}
	return nil
}
