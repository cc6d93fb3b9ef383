//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// tame has a cancelled git end by SIGTERM, on which it removes its lock files.
func tame(cmd *exec.Cmd, interactive bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !interactive}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
}
