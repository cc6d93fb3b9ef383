package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// CallsFromJob reports whether a job of the repository with that git directory
// may have made the connection between two ports of this machine.
func CallsFromJob(gitDir string, clientPort, serverPort uint16) bool {
	socket, found := socketBetween(clientPort, serverPort)
	if !found {
		return false
	}
	if socket == closedSocket {
		return true // whoever sent the request has not stayed to be known
	}
	all, _ := processes()
	return slices.ContainsFunc(all, func(p process) bool { return p.marked(gitDir) && p.holds(socket) })
}

const closedSocket = "socket:[0]"

// socketBetween names the client's end of a connection, as a link in /proc does.
func socketBetween(clientPort, serverPort uint16) (name string, found bool) {
	const local, remote, inode = 1, 2, 9
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // a machine may have no IPv6
		for line := range strings.Lines(string(text)) {
			f := strings.Fields(line)
			if len(f) > inode && strings.HasSuffix(f[local], fmt.Sprintf(":%04X", clientPort)) && strings.HasSuffix(f[remote], fmt.Sprintf(":%04X", serverPort)) {
				return "socket:[" + f[inode] + "]", true
			}
		}
	}
	return "", false
}

// marked reports whether the process has the variable or the brand of a repository's jobs.
func (p process) marked(gitDir string) bool {
	var limit unix.Rlimit
	value, ok := brandOf(gitDir)
	return ok && unix.Prlimit(p.id, brandResource, nil, &limit) == nil && limit.Cur == value ||
		slices.Contains(strings.Split(string(p.environment), "\x00"), Origin(gitDir))
}

func (p process) holds(socket string) bool {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.id))
	return slices.ContainsFunc(files, func(file string) bool {
		target, _ := os.Readlink(file)
		return target == socket
	})
}
