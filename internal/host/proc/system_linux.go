package proc

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	adoptsOrphans = true
	brandResource = unix.RLIMIT_LOCKS // which Linux does not enforce
)

// adoptOrphans makes this process, not init, the parent of its orphaned descendants.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// ownProgram names the running program even after an upgrade has replaced its file.
func ownProgram() (string, error) {
	const self = "/proc/self/exe"
	_, err := os.Stat(self)
	return self, err
}

func processes() ([]process, error) {
	entries, err := os.ReadDir("/proc")
	var list []process
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "id (name) state parent …", and a name can hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		const state, parent, threads = 0, 1, 17
		if len(fields) <= threads || string(fields[state]) == "Z" && string(fields[threads]) == "1" {
			continue
		}
		p := process{id: id}
		p.parent, _ = strconv.Atoi(string(fields[parent]))
		p.environment, _ = os.ReadFile("/proc/" + entry.Name() + "/environ")
		list = append(list, p)
	}
	return list, err
}
