//go:build linux

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// server is a running "stile ui" or "stile up", on 1,000 runs.
type server struct {
	cmd  *exec.Cmd
	link *url.URL
}

func (l *lab) serve(ctx context.Context, command string, env ...string) (*server, error) {
	dir, err := l.mixed(ctx, 1000)
	if err != nil {
		return nil, err
	}
	s := &server{cmd: l.command(ctx, dir, l.stile, command, "--port", "0", "--no-open")}
	s.cmd.Env = slices.Concat(env, l.env)
	out, err := s.cmd.StdoutPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err == nil {
		s.link, err = url.Parse(strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:]))
	}
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("%s printed no link: %w", command, err)
	}
	return s, nil
}

func (s *server) stop() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	_ = s.cmd.Wait()
}

func (s *server) get(ctx context.Context, path string) trial {
	return func() (sample, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.link.Host+path, nil)
		if err != nil {
			return sample{}, err
		}
		request.Header.Set("Authorization", "Bearer "+s.link.Query().Get("token"))
		start := time.Now()
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return sample{}, err
		}
		defer response.Body.Close()
		if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode != http.StatusOK {
			err = fmt.Errorf("GET %s: %s", path, response.Status)
		}
		return sample{wall: time.Since(start)}, err
	}
}

// The fields of /proc/PID/stat that count a process's own time, and that of the
// children it has waited for too.
const ownTime, withChildren = 2, 4

// processorTime returns what a process has used.
func processorTime(pid, counted int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	const tick = 10 * time.Millisecond
	_, fields, _ := strings.Cut(string(stat), ") ")
	var used time.Duration
	for _, field := range strings.Fields(fields)[11 : 11+counted] { // utime, stime, cutime and cstime
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		used += time.Duration(ticks) * tick
	}
	return used, nil
}

func (l *lab) web(ctx context.Context) ([]row, error) {
	s, err := l.serve(ctx, "ui")
	if err != nil {
		return nil, err
	}
	defer s.stop()
	paths := []string{"/inbox", "/runs", "/api/inbox", "/api/runs"}
	trials := []trial{l.floor(ctx, s.cmd.Dir)}
	for _, path := range paths {
		trials = append(trials, s.get(ctx, path))
	}
	samples, err := race(15, trials...)
	if err != nil {
		return nil, err
	}
	var rows []row
	for i, path := range paths {
		rows = append(rows, atMost(2, "`GET "+path+"`, 1,000 runs, warm", samples[i+1].wall, "git", samples[0].wall))
	}
	return rows, nil
}

func (l *lab) idle(ctx context.Context) ([]row, error) {
	// The runs are someone else's, so that the engine has nothing to pay for.
	s, err := l.serve(ctx, "up", "GIT_AUTHOR_EMAIL=onlooker@stile.invalid")
	if err != nil {
		return nil, err
	}
	defer s.stop()
	const settle, watch = 5 * time.Second, 20 * time.Second
	var used [2]time.Duration
	for i, wait := range []time.Duration{settle, watch} {
		time.Sleep(wait)
		if used[i], err = processorTime(s.cmd.Process.Pid, withChildren); err != nil {
			return nil, err
		}
	}
	if _, err := s.get(ctx, "/api/inbox")(); err != nil {
		return nil, fmt.Errorf("the engine did not stay up: %w", err)
	}
	percent := 100 * (used[1] - used[0]).Seconds() / watch.Seconds()
	return []row{{what: "`up`, idle over 1,000 runs", ours: fmt.Sprintf("%.2f%% of a core", percent), target: "under 1%", missed: percent >= 1}}, nil
}
