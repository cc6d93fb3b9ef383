//go:build unix

package proc

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// A keeper is a copy of this program that stands between Stile and one command.
// It adopts whatever the command orphans, so no descendant slips away by leaving
// its session or clearing its environment. It holds a pipe from Stile, the
// lifeline, and ends them all when that closes: on request, or because Stile died.
const (
	keeperVariable = "STILE_KEEPER" // set in a keeper alone, to the command's Linger
	lifelineFD     = 3
	reportFD       = 4

	grace = 2 * time.Second // between SIGTERM and SIGKILL
)

// Turning into a keeper here serves every program that links this package, tests
// included, and spares a keeper the rest of their start-up.
func init() {
	linger, err := time.ParseDuration(os.Getenv(keeperVariable))
	if err != nil || len(os.Args) < 3 {
		return
	}
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reportFD)
	_ = os.Unsetenv(keeperVariable)
	exit := keep(os.Args[1], os.Args[2:], linger)
	_ = json.NewEncoder(os.NewFile(reportFD, "report")).Encode(exit) // Stile may be gone
	syscall.Exit(0)
}

type keeper struct {
	tag       string
	childless chan struct{} // closed when there is no child left to wait for
}

func keep(tag string, argv []string, linger time.Duration) Exit {
	adoptOrphans()
	child, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 2},
		Sys: &syscall.SysProcAttr{Setpgid: true}, // its "kill 0" must spare the keeper
	})
	if err != nil {
		return Exit{Code: cannotStart(os.Stderr, argv[0], err), NotFound: true}
	}
	k := keeper{tag: tag, childless: make(chan struct{})}
	code := make(chan int, 1)
	go k.collect(child, code)
	cut := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		close(cut)
	}()

	select {
	case <-cut:
		k.endAll(child)
		return Exit{Code: <-code}
	case c := <-code:
		left := !k.alone(linger, cut)
		if left {
			k.endAll(child)
		}
		return Exit{Code: c, LeftChildren: left}
	}
}

// collect waits for every child, adopted ones too, and sends the first one's code.
func (k keeper) collect(first int, code chan<- int) {
	defer close(k.childless)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == first {
			code <- exitCode(status)
			first = 0
		} else if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

// alone waits until no descendant is left, and reports whether that came about
// within the limit and before cut was closed.
func (k keeper) alone(limit time.Duration, cut <-chan struct{}) bool {
	const poll = 20 * time.Millisecond
	childless := k.childless
	if !adoptsOrphans {
		childless = nil // here it says nothing about grandchildren
	}
	for deadline := time.Now().Add(limit); ; {
		select {
		case <-childless:
			return true
		case <-cut:
			return false
		case <-time.After(poll):
		}
		if !adoptsOrphans || time.Now().After(deadline) {
			if left, _ := family(k.tag); len(left) == 0 {
				return true
			}
		}
		if time.Now().After(deadline) {
			return false
		}
	}
}

func (k keeper) endAll(group int) {
	left, _ := family(k.tag)
	signalAll(left, syscall.SIGTERM)
	if !k.alone(grace, nil) {
		_ = Reap(k.tag) // what SIGKILL does not end, nothing does
	}
	if !adoptsOrphans {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}
