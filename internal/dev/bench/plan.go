//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// asAgent is the argument with which this program plays the scripted agent.
const asAgent = "--agent"

// plan is a standard run of independent tasks.
type plan struct {
	tasks, jobs  int
	agent, suite string // seconds that each takes
}

// build takes a plan from G1 to G2, and returns the time that took and the
// engine's own processor time.
func (l *lab) build(ctx context.Context, p plan) (wall, processor time.Duration, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, 0, err
	}
	var tasks []string
	for i := range p.tasks {
		tasks = append(tasks, fmt.Sprintf("%03d-part%[1]d", i+1))
	}
	agent := fmt.Sprintf(`case $STILE_ROLE in implementer|reviewer) sleep %s;; esac; AGENT_TASKS='%s' exec %s %s`, p.agent, strings.Join(tasks, " "), self, asAgent)
	manifest := fmt.Sprintf("runner: a\nrunners: {a: {command: [sh, -c, %q]}}\ntest: sleep %s\njobs: %d\nbudget_usd: 1000\n", agent, p.suite, p.jobs)
	dir, err := l.once(fmt.Sprint("plan-", p.tasks, "-", p.jobs), func(dir string) error {
		const upToG1 = `cat >stile.yaml && git init -q && git add . && git commit -qm Start && "$0" new files --slug p --profile standard && "$0" arm p &&
			{ "$0" run p; "$0" approve p G0; } && { "$0" run p; "$0" approve p G1; }`
		_, err := l.trial(ctx, program{dir: dir, argv: []string{"sh", "-c", upToG1, l.stile}, stdin: manifest})()
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	var out bytes.Buffer
	cmd, start := l.command(ctx, dir, l.stile, "run", "p"), time.Now()
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		return 0, 0, err
	}
	// Once the process has been waited for, its own time cannot be told from its children's.
	if err = unix.Waitid(unix.P_PID, cmd.Process.Pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil); err == nil {
		wall = time.Since(start)
		processor, err = processorTime(cmd.Process.Pid, ownTime)
	}
	_ = cmd.Wait() // it stops for a person, which is not exit 0
	if !strings.Contains(out.String(), "stile approve p G2") {
		err = fmt.Errorf("the run does not reach G2:\n%.2000s", &out)
	}
	return wall, processor, err
}

func (l *lab) parallel(ctx context.Context) ([]row, error) {
	one, _, err := l.build(ctx, plan{8, 1, "10", "2"})
	if err != nil {
		return nil, err
	}
	eight, _, err := l.build(ctx, plan{8, 8, "10", "2"})
	return []row{faster(3, "8 independent tasks, `jobs: 8`", eight, "`jobs: 1`", one)}, err
}

func (l *lab) tasks(ctx context.Context) ([]row, error) {
	_, few, err := l.build(ctx, plan{10, 8, "0", "0"})
	if err != nil {
		return nil, err
	}
	_, many, err := l.build(ctx, plan{100, 8, "0", "0"})
	return []row{atMost(13, "the engine's processor time, 100 tasks", many, "10 tasks", few)}, err
}
