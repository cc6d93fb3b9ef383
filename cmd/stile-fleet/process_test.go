package main

import (
	"os"
	"os/exec"
	"strings"
)

// process is a program that runs until the test ends it, or ends.
type process struct {
	*world
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

func (c *clone) start(program string, args ...string) *process {
	c.Helper()
	log, err := os.CreateTemp(c.world.dir, "log-")
	c.must(err)
	defer log.Close()
	p := &process{world: c.world, cmd: c.command(program, args...), log: log.Name(), done: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	c.must(p.cmd.Start())
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // ProcessState has it
	}()
	c.Cleanup(func() {
		if p.kill(); c.Failed() {
			c.Logf("%s in %s:\n%s", p.cmd, c.dir, p.output())
		}
	})
	return p
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p *process) over() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// says waits until the program has printed a text.
func (p *process) says(text string) {
	p.Helper()
	p.until("it says "+text, func() bool {
		over, said := p.over(), strings.Contains(p.output(), text)
		if over && !said {
			p.Fatalf("%s ended without saying %q", p.cmd, text)
		}
		return said
	})
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may be over
	<-p.done
}

func (p *process) interrupt(answer string) {
	p.Helper()
	p.must(p.cmd.Process.Signal(os.Interrupt))
	p.says(answer)
}

// exits waits until the program has ended well.
func (p *process) exits() {
	p.Helper()
	if p.until("it exits", p.over); !p.cmd.ProcessState.Success() {
		p.Errorf("%s: %s", p.cmd, p.cmd.ProcessState)
	}
}

// stop drains the program.
func (p *process) stop() {
	p.Helper()
	p.interrupt("finishing the running jobs")
	p.exits()
}
