package agenttest

import (
	"fmt"
	"net"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

// startLoopback brings up loopback in a new network namespace. It refuses one
// in which anything is up already, since that is not a new one.
func startLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 {
			return fmt.Errorf("not in a new network namespace: %s is up", i.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// restartAsUser starts this program again as a user who is not root. It returns only if it cannot.
func restartAsUser() error {
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return err
	}
	return unix.Exec(unshare, append([]string{unshare, "--map-user=1000", "--map-group=1000"}, os.Args...), os.Environ())
}
