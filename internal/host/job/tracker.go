package job

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
)

// Tracker is a [Service]'s table of the jobs that it is busy with, and of those
// whose error nobody has seen. The zero value is empty.
type Tracker struct {
	mu   sync.Mutex
	jobs map[string]*Tracked
}

// Tracked is the work on one job.
type Tracked struct {
	cancel context.CancelFunc
	forget func()
	done   chan struct{} // closed once result and err are set
	result Result
	err    error
}

// Go starts work on a job, unless some is going on, and returns whichever is.
// The work outlives ctx, and must store the result if it returns no error.
func (t *Tracker) Go(ctx context.Context, id string, work func(context.Context) (Result, error)) *Tracked {
	t.mu.Lock()
	defer t.mu.Unlock()
	if job := t.jobs[id]; job != nil && !job.over() {
		return job
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	job := &Tracked{cancel: cancel, done: make(chan struct{})}
	job.forget = func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.jobs[id] == job {
			delete(t.jobs, id)
		}
	}
	if t.jobs == nil {
		t.jobs = map[string]*Tracked{}
	}
	t.jobs[id] = job
	go func() {
		defer close(job.done)
		defer cancel()
		if job.result, job.err = work(ctx); job.err == nil {
			job.forget()
		}
	}()
	return job
}

// Find returns the work on a job, or nil.
func (t *Tracker) Find(id string) *Tracked {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.jobs[id]
}

// Close cancels all work and waits for it.
func (t *Tracker) Close() error {
	t.mu.Lock()
	jobs := slices.Collect(maps.Values(t.jobs))
	t.mu.Unlock()
	for _, job := range jobs {
		job.cancel()
	}
	errs := make([]error, len(jobs))
	for i, job := range jobs {
		_, errs[i] = job.Wait(context.Background())
	}
	return errors.Join(errs...)
}

// Wait returns what came of the work. If ctx ends first, the work goes on.
func (j *Tracked) Wait(ctx context.Context) (Result, error) {
	select {
	case <-ctx.Done():
		return Result{}, ctx.Err()
	case <-j.done:
		j.forget()
		return j.result, j.err
	}
}

// Cancel ends the work's context.
func (j *Tracked) Cancel() { j.cancel() }

func (j *Tracked) over() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}
