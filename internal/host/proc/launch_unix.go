//go:build unix

package proc

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// run starts the program under a keeper, and has the keeper end it when ctx ends.
func (l launch) run(ctx context.Context) (Exit, error) {
	self, err := ownProgram()
	if err != nil {
		return Exit{}, err
	}
	lifeline, hold, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer lifeline.Close()
	defer hold.Close()
	reports, report, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reports.Close()

	keeper := &exec.Cmd{
		Path: self, Args: append([]string{"stile-keeper", l.tag}, l.argv...),
		Dir: l.dir, Env: append(l.env, keeperVariable+"="+l.linger.String()),
		Stdin: l.stdin, Stdout: l.stdout, Stderr: l.stderr,
		ExtraFiles: []*os.File{lifeline, report},
		// In a session of its own a program cannot use the terminal, and a Ctrl-C
		// reaches only Stile, which decides what to end.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		// A stream may have been handed to a process that is no descendant.
		WaitDelay: 10 * time.Second,
	}
	err = keeper.Start()
	report.Close()
	if err != nil {
		return Exit{}, err
	}
	defer context.AfterFunc(ctx, func() { hold.Close() })()

	var ending ending
	killed := json.NewDecoder(reports).Decode(&ending) != nil
	if killed {
		err = Kill(l.tag)
	}
	if waitErr := keeper.Wait(); keeper.ProcessState == nil {
		return Exit{}, waitErr
	}
	if killed {
		ending.Code = exitCode(keeper.ProcessState.Sys().(syscall.WaitStatus))
	}
	ending.TimedOut = ending.Cut && timedOut(ctx)
	return ending.Exit, err
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
