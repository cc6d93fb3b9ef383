//go:build unix

package terminal

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardInput drops what has been typed and not yet read.
func discardInput(in *os.File) {
	fd := int(in.Fd())
	for buffer := make([]byte, 256); ; {
		var readable unix.FdSet
		readable.Set(fd)
		if n, err := unix.Select(fd+1, &readable, nil, nil, &unix.Timeval{}); n <= 0 || err != nil {
			return
		}
		if n, _ := in.Read(buffer); n == 0 {
			return
		}
	}
}
