//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
)

// lab is a scratch folder with the program in it, and the data made so far.
type lab struct {
	dir, stile string
	env        []string // for what is measured: a PATH, and a HOME of its own
}

func newLab(ctx context.Context) (*lab, error) {
	dir, err := os.MkdirTemp("", "stile-bench-")
	if err != nil {
		return nil, err
	}
	home := filepath.Join(dir, "home")
	l := &lab{dir: dir, stile: filepath.Join(dir, "stile"), env: append(testenv.Vars(home), "PATH="+os.Getenv("PATH"))}
	if err = testenv.MakeHome(home); err == nil {
		_, err = goTool(ctx, "build", "-o", l.stile, "./cmd/stile")
	}
	if err != nil {
		os.RemoveAll(dir)
	}
	return l, err
}

func goTool(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	if args[0] == "build" { // as for a release
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), nil
}

// machine names the hardware and the versions that the figures depend on.
func (l *lab) machine(ctx context.Context) string {
	cpus, _ := os.ReadFile("/proc/cpuinfo")
	_, model, _ := strings.Cut(string(cpus), "model name\t: ")
	model, _, _ = strings.Cut(model, "\n")
	parts := []string{fmt.Sprintf("%d cores (%s), %s/%s", runtime.NumCPU(), model, runtime.GOOS, runtime.GOARCH), runtime.Version()}
	for _, program := range []string{"git", "rumdl", "vale"} {
		if version, err := l.command(ctx, l.dir, program, "--version").Output(); err == nil {
			parts = append(parts, strings.Replace(strings.TrimSpace(string(version)), " version", "", 1))
		}
	}
	return strings.Join(parts, ", ") + "."
}

// once returns a folder of the lab, which build fills on first use.
func (l *lab) once(name string, build func(dir string) error) (string, error) {
	dir := filepath.Join(l.dir, name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	err := os.Mkdir(dir, 0o777)
	if err == nil {
		err = build(dir)
	}
	if err != nil {
		os.RemoveAll(dir)
	}
	return dir, err
}

// notOnPath is the name of a program without which a benchmark is skipped.
type notOnPath string

func (n notOnPath) Error() string { return string(n) + " is not on PATH" }

func need(program string) error {
	if _, err := exec.LookPath(program); err != nil {
		return notOnPath(program)
	}
	return nil
}

func (l *lab) command(ctx context.Context, dir string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, l.env
	return cmd
}

// sample is the cost of doing something once.
type sample struct {
	wall   time.Duration
	memory int64 // the peak of the largest process
}

// trial does something once.
type trial func() (sample, error)

// program is a command to measure. What it prints is discarded.
type program struct {
	dir     string
	argv    []string
	stdin   string
	maxExit int // a linter exits 1 on findings
}

func (l *lab) trial(ctx context.Context, p program) trial {
	return func() (sample, error) {
		cmd := l.command(ctx, p.dir, p.argv...)
		var stderr bytes.Buffer
		cmd.Stdin, cmd.Stderr = strings.NewReader(p.stdin), &stderr
		start := time.Now()
		err := cmd.Run()
		wall := time.Since(start)
		if code := cmd.ProcessState.ExitCode(); code < 0 || code > p.maxExit {
			return sample{}, fmt.Errorf("%s: %w\n%.2000s", strings.Join(p.argv, " "), err, &stderr)
		}
		usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
		return sample{wall, usage.Maxrss << 10}, nil
	}
}

// race does the trials in turn, so that a change in the machine's speed meets
// them all. It returns each one's median time and highest memory.
func race(rounds int, trials ...trial) ([]sample, error) {
	// A child starts with its parent's peak of memory as its own, unless that is reset.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return nil, err
	}
	results, walls := make([]sample, len(trials)), make([][]time.Duration, len(trials))
	for range rounds {
		for i, do := range trials {
			s, err := do()
			if err != nil {
				return nil, err
			}
			walls[i], results[i].memory = append(walls[i], s.wall), max(results[i].memory, s.memory)
		}
	}
	for i := range results {
		slices.Sort(walls[i])
		results[i].wall = walls[i][rounds/2]
	}
	return results, nil
}
