package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// terminal is a program on a real pseudo-terminal.
type terminal struct {
	*person
	cmd    *exec.Cmd
	master *os.File
	screen []byte // all that it has printed
	seen   int    // how much of that has been matched
}

// sit starts a line of shell on a terminal of 100 columns.
func (p *person) sit(line string) *terminal {
	p.t.Helper()
	check := func(err error) {
		if err != nil {
			p.t.Fatal(err)
		}
	}
	// Without O_NONBLOCK the file would take no deadline.
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	check(err)
	master := os.NewFile(uintptr(fd), "ptmx")
	p.t.Cleanup(func() { master.Close() })
	check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 100}))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	check(err)
	slave, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	check(err)
	defer slave.Close()
	cmd := p.command("exec env TERM=xterm " + line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(cmd.Start())
	return &terminal{person: p, cmd: cmd, master: master}
}

func (t *terminal) read() error {
	buffer := make([]byte, 4096)
	if err := t.master.SetReadDeadline(time.Now().Add(2 * time.Minute)); err != nil {
		return err
	}
	n, err := t.master.Read(buffer)
	t.screen = append(t.screen, buffer[:n]...)
	return err
}

// see waits for each pattern in turn, in what has been printed since the last.
func (t *terminal) see(patterns ...string) {
	t.t.Helper()
	for _, pattern := range patterns {
		wanted := regexp.MustCompile(pattern)
		for !wanted.Match(t.screen[t.seen:]) {
			if err := t.read(); err != nil {
				t.t.Fatalf("no match for %q (%v) in:\n%s", pattern, err, t.screen[t.seen:])
			}
		}
		t.seen += wanted.FindIndex(t.screen[t.seen:])[1]
	}
}

// answer waits for a prompt, and types.
func (t *terminal) answer(prompt, keys string) {
	t.t.Helper()
	t.see(prompt)
	t.press(keys)
}

func (t *terminal) press(keys string) {
	t.t.Helper()
	if _, err := t.master.WriteString(keys); err != nil {
		t.t.Fatal(err)
	}
}

// exit waits for the program's end, and requires its exit code.
func (t *terminal) exit(code int) {
	t.t.Helper()
	for open := true; open; {
		open = t.read() == nil
	}
	t.master.Close()
	if _ = t.cmd.Wait(); t.cmd.ProcessState.ExitCode() != code {
		t.t.Fatalf("%v, want exit code %d, after:\n%s", t.cmd.ProcessState, code, t.screen[t.seen:])
	}
}
