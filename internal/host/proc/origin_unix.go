//go:build unix

package proc

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func ancestorsEnvironments() (variables []string) {
	all, _ := processes() // without the list, the process's own environment and its brand remain
	for id := os.Getppid(); ; {
		at := slices.IndexFunc(all, func(p process) bool { return p.id == id })
		if at < 0 {
			return variables
		}
		variables = append(variables, strings.Split(string(all[at].environment), "\x00")...)
		id = all[at].parent
		all = slices.Delete(all, at, at+1)
	}
}

// A brand is a resource limit that is too large to limit anything, and whose value
// stands for a repository. A process keeps it when it has lost both its
// environment and its ancestors, as a daemon does on macOS.
func brandOf(gitDir string) (value uint64, ok bool) {
	var s unix.Stat_t
	err := unix.Stat(gitDir, &s)
	return 1<<62 | (uint64(s.Dev)<<40^s.Ino)%(1<<62), err == nil //nolint:unconvert // Dev's type differs between systems
}

// brand marks this process and its descendants. A limit that the user has set stays.
func brand(gitDir string) {
	var limit unix.Rlimit
	if value, ok := brandOf(gitDir); ok && unix.Getrlimit(brandResource, &limit) == nil && limit.Cur >= 1<<62 {
		limit.Cur = value
		_ = unix.Setrlimit(brandResource, &limit) // the other two marks remain
	}
}

func branded(gitDir string) bool {
	var limit unix.Rlimit
	value, ok := brandOf(gitDir)
	return ok && unix.Getrlimit(brandResource, &limit) == nil && limit.Cur == value
}
