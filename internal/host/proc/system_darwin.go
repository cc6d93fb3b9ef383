package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// macOS gives every orphan to launchd, so one is known only by its mark or its group.
const adoptsOrphans = false

const brandResource = unix.RLIMIT_FSIZE

func adoptOrphans() {}

func ownProgram() (string, error) { return os.Executable() }

func processes() ([]process, error) {
	const zombie = 5
	entries, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var list []process
	for _, entry := range entries {
		if entry.Proc.P_stat != zombie {
			p := process{id: int(entry.Proc.P_pid), parent: int(entry.Eproc.Ppid)}
			p.environment, _ = unix.SysctlRaw("kern.procargs2", p.id)
			list = append(list, p)
		}
	}
	return list, err
}
