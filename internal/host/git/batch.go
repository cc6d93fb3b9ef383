package git

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os/exec"
	"strings"
	"sync"
)

// batch is a git process that answers requests on its standard streams. It
// starts on first use, and again after any failure. It ends by itself when its
// input closes, so a crash of Stile leaves none behind.
type batch struct {
	cmd Cmd

	mu      sync.Mutex
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  bytes.Buffer
}

// ask sends a request and lets read consume the whole answer.
func (b *batch) ask(request []byte, read func(*bufio.Reader) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process == nil {
		if err := b.start(); err != nil {
			return err
		}
	}
	// A write that fails shows as a short read. One larger than a pipe must not
	// wait for itself, as git may answer before it has read everything.
	const pipeSize = 4096
	var writing sync.WaitGroup
	write := func() { _, _ = b.in.Write(request) }
	if len(request) <= pipeSize {
		write()
	} else {
		writing.Go(write)
	}
	err := read(b.out)
	if err != nil {
		if stopped := b.stop(); stopped != nil {
			err = stopped
		}
	}
	writing.Wait()
	return err
}

// askLine is ask for an answer of one line.
func (b *batch) askLine(request []byte) (line string, err error) {
	err = b.ask(request, func(out *bufio.Reader) error {
		line, err = out.ReadString('\n')
		return err
	})
	return strings.TrimSuffix(line, "\n"), err
}

func (b *batch) start() error {
	cmd := command(context.Background(), b.cmd)
	b.stderr.Reset()
	cmd.Stderr = &b.stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return explain(b.cmd, err, "")
	}
	b.process, b.in, b.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	return nil
}

func (b *batch) stop() error {
	b.in.Close()
	_, _ = io.Copy(io.Discard, b.out)
	err := b.process.Wait()
	b.process = nil
	return explain(b.cmd, err, b.stderr.String())
}

func (b *batch) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process == nil {
		return nil
	}
	return b.stop()
}
