package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// queues keeps the writers of a run from losing race after race to each other,
// which with many jobs would cost more than the jobs' own recording.
type queues struct{ bySlug sync.Map }

func (q *queues) of(slug string) *sync.Mutex {
	queue, _ := q.bySlug.LoadOrStore(slug, new(sync.Mutex))
	return queue.(*sync.Mutex)
}

// draftWrite is a write to a run that is worked out, and yet to be made.
type draftWrite struct {
	on      *snapshot.Snapshot
	subject state.Subject
	change  record.Change
	done    Event // to report once it is written; none if it has no text or job
}

// commit works a write out on the run's tip, and makes it. Working it out may
// run checks, so the first time that is done beside the run's other writers. If
// one of them has moved the run meanwhile, it is done again in the run's queue,
// when the checks' results are known. A nil draft writes nothing.
func (e *Engine) commit(ctx context.Context, slug string, workOut func(*snapshot.Snapshot) (*draftWrite, error)) error {
	writing := context.WithoutCancel(ctx)
	afresh := func() (*draftWrite, error) {
		s, err := e.load(writing, slug)
		if err != nil {
			return nil, err
		}
		return workOut(s)
	}
	w, err := afresh()
	queue := e.queues.of(slug)
	queue.Lock()
	defer queue.Unlock()
	for ; w != nil && err == nil; w, err = afresh() {
		if run, found, _ := e.store().Locate(writing, slug); found && run.Commit != w.on.Run.Commit {
			continue
		}
		_, err := e.write(writing, w.on, w.subject, w.change)
		if err == nil && w.done.Text+w.done.Job != "" {
			e.observe(w.done)
		}
		if !errors.Is(err, record.ErrMoved) {
			return err
		}
	}
	return err
}
