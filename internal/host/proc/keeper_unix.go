//go:build unix

package proc

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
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
	cut := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		close(cut)
	}()
	adoptOrphans()
	brand(os.Getenv(originVariable))
	k := keeper{tag: os.Args[1], adopts: adoptsOrphans}
	_ = json.NewEncoder(os.NewFile(reportFD, "report")).Encode(k.keep(os.Args[2:], linger, cut)) // Stile may be gone
	syscall.Exit(0)
}

// ending is a keeper's report.
type ending struct {
	Exit
	Cut bool // the program was still running when the lifeline closed
}

type keeper struct {
	tag       string
	adopts    bool          // orphaned descendants become its children
	group     int           // the command's process group
	childless chan struct{} // closed when there is no child left to wait for
}

func (k keeper) keep(argv []string, linger time.Duration, cut <-chan struct{}) ending {
	child, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 2},
		Sys: &syscall.SysProcAttr{Setpgid: true}, // its "kill 0" must spare the keeper
	})
	if err != nil {
		return ending{Exit: Exit{Code: cannotStart(os.Stderr, argv[0], err), NotFound: true}}
	}
	k.group, k.childless = child, make(chan struct{})
	code := make(chan int, 1)
	go k.collect(child, code)
	// Not every process shows its mark: macOS hides the environment of its own programs.
	defer func() { _ = syscall.Kill(-k.group, syscall.SIGKILL) }()

	select {
	case <-cut:
		k.endAll()
		return ending{Exit{Code: <-code}, true}
	case c := <-code:
		left := !k.alone(linger, cut)
		if left {
			k.endAll()
		}
		return ending{Exit: Exit{Code: c, LeftChildren: left}}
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
	if !k.adopts {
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
		if !k.adopts || time.Now().After(deadline) {
			if left, _ := family(k.tag); len(left) == 0 && syscall.Kill(-k.group, 0) != nil {
				return true
			}
		}
		if time.Now().After(deadline) {
			return false
		}
	}
}

func (k keeper) endAll() {
	left, _ := family(k.tag)
	// A second SIGTERM would cut short what a program does on the first.
	signalAll(slices.DeleteFunc(left, func(p process) bool {
		group, _ := syscall.Getpgid(p.id)
		return group == k.group
	}), syscall.SIGTERM)
	_ = syscall.Kill(-k.group, syscall.SIGTERM)
	if !k.alone(grace, nil) {
		_ = syscall.Kill(-k.group, syscall.SIGKILL)
		_ = Kill(k.tag) // what SIGKILL does not end, nothing does
	}
}
