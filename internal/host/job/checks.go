package job

import (
	"context"
	"fmt"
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
	if setup.Passed() {
		return e.ws.SetupDone(ctx)
	}
	e.result.Status, e.result.Error = SetupFailed, fmt.Sprintf("setup %q %s", setup.Run, checker.Describe(setup))
	return nil
}

func (e *execution) runChecks(ctx context.Context) error {
	checker := e.checker()
	for _, check := range e.spec.Checks {
		result, err := checker.Run(ctx, check)
		if err != nil {
			return err
		}
		e.result.Checks = append(e.result.Checks, result)
	}
	return nil
}
