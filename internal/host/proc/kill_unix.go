//go:build unix

package proc

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"
)

// process is a live process. Its environment is the one that it started with,
// each variable ended by NUL, and is empty if it may not be read.
type process struct {
	id, parent  int
	environment []byte
}

func (p process) keeper() bool { return bytes.Contains(p.environment, []byte(keeperVariable+"=")) }

// Kill kills whatever is left of the commands that had a tag, whichever process
// started them, and returns once all of it is gone.
func Kill(tag string) error {
	const patience = 10 * time.Second
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		left, err := family(tag)
		if err != nil || len(left) == 0 {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("process %d does not end", left[0].id)
		}
		// Keepers go last, for they hold on to what the others orphan.
		if others := slices.DeleteFunc(slices.Clone(left), process.keeper); len(others) > 0 {
			left = others
		}
		signalAll(left, syscall.SIGKILL)
	}
}

// family returns the processes that carry a tag and all their descendants, but
// never the caller.
func family(tag string) ([]process, error) {
	all, err := processes()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	marked := []byte(mark(tag))
	var found []process
	unmarked := map[int][]process{}
	for _, p := range all {
		if bytes.Contains(p.environment, marked) {
			found = append(found, p)
		} else {
			unmarked[p.parent] = append(unmarked[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, unmarked[found[i].id]...)
	}
	return slices.DeleteFunc(found, func(p process) bool { return p.id == os.Getpid() }), nil
}

func signalAll(list []process, signal syscall.Signal) {
	for _, p := range list {
		_ = syscall.Kill(p.id, signal) // it may have ended since it was listed
	}
}
