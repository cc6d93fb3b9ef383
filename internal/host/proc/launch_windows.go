package proc

import (
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Kill has nothing to do on Windows, which ends a command's job object, and all
// that is in it, together with the process that started the command.
func Kill(string) error { return nil }

func ancestorsEnvironments() []string { return nil }

func branded(string) bool { return false }

// run starts the program in a job object, and ends that when ctx ends.
func (l launch) run(ctx context.Context) (Exit, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return Exit{}, err
	}
	defer windows.CloseHandle(job)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return Exit{}, err
	}

	cmd := exec.Command(l.argv[0], l.argv[1:]...)
	cmd.Dir, cmd.Env = l.dir, l.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.stdin, l.stdout, l.stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	cmd.WaitDelay = l.linger + time.Second
	if err := cmd.Start(); err != nil {
		return Exit{Code: cannotStart(l.stderr, l.argv[0], err), NotFound: true}, nil
	}
	var assignErr error
	if err := cmd.Process.WithHandle(func(handle uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	}); err != nil {
		assignErr = err
	}
	if assignErr != nil {
		_ = cmd.Process.Kill()
	}
	defer context.AfterFunc(ctx, func() { _ = windows.TerminateJobObject(job, 1) })()
	err = cmd.Wait()
	if cmd.ProcessState == nil {
		return Exit{}, err
	}
	return Exit{Code: cmd.ProcessState.ExitCode(), TimedOut: timedOut(ctx), LeftChildren: errors.Is(err, exec.ErrWaitDelay)}, assignErr
}
