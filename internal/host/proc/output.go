package proc

import (
	"context"
	"io"
	"reflect"
	"sync"
)

// meter counts a program's output, and stops the program when there is too much
// or when it cannot be kept. It goes on draining, so that nothing blocks on a
// full pipe while it is being ended.
type meter struct {
	limit int64
	stop  context.CancelCauseFunc

	mu      sync.Mutex
	written int64
	stopped bool
}

// streams wraps both writers. One writer given twice stays one, so that the
// program gets a single pipe and its lines keep their order.
func (m *meter) streams(stdout, stderr io.Writer) (io.Writer, io.Writer) {
	out := &stream{m, stdout}
	if reflect.ValueOf(stdout).Comparable() && stdout == stderr {
		return out, out
	}
	return out, &stream{m, stderr}
}

type stream struct {
	*meter
	to io.Writer
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return len(p), nil
	}
	var cause error
	kept := p
	if room := s.limit - s.written; s.limit > 0 && int64(len(p)) > room {
		kept, cause = p[:room], errFlooded
	}
	s.written += int64(len(kept))
	if s.to != nil {
		if _, err := s.to.Write(kept); err != nil {
			cause = err
		}
	}
	if cause != nil {
		s.stopped = true
		s.stop(cause)
	}
	return len(p), nil
}
