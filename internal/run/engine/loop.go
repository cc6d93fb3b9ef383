package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
)

// loop is one call of [Engine.Run] or [Engine.Serve]. Only its own goroutine touches its fields;
// work that takes time runs beside it and reports on the finished channel.
type loop struct {
	*Engine
	resident bool
	named    bool // the person named the runs

	due       []string
	starved   []string // runs that wait for a slot, oldest first
	active    map[string]bool
	finished  chan finish
	changes   <-chan struct{} // some branch may have moved
	outcomes  map[string]Outcome
	seen      map[string]string // the commit at which each run was last visited
	stalledAt map[string]string // the commit at which each run last failed
	halts     map[string]*halt  // by runner
	learnt    map[state.Role]float64
	today     DayMeter
	offline   error
}

// finish reports that a job has been recorded, or a check stored.
type finish struct {
	key, slug string
	entry     state.Entry
	limited   bool // the host fault was a rate or usage limit
	err       error
}

// Run drives the named runs, or with none all of the owner's, until each is
// over, needs a person or cannot go on.
func (e *Engine) Run(ctx context.Context, slugs []string) ([]Outcome, error) {
	l, release, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if l.named = len(slugs) > 0; l.named {
		for _, slug := range slugs {
			run, err := e.store().Find(ctx, slug)
			if err != nil {
				return nil, err
			}
			l.due = append(l.due, run.Slug)
		}
	} else if err := l.scan(ctx); err != nil {
		return nil, err
	}
	l.drive(ctx)
	l.tidy(ctx)
	outcomes := make([]Outcome, 0, len(l.outcomes))
	for _, slug := range slices.Sorted(maps.Keys(l.outcomes)) {
		if _, handed := l.handed.Load(slug); !handed || slices.Contains(slugs, slug) {
			outcomes = append(outcomes, l.outcomes[slug])
		}
	}
	return outcomes, nil
}

// Serve drives the owner's runs until it is drained or cancelled, waking when a
// ref moves. Ready is called once the repository is claimed.
func (e *Engine) Serve(ctx context.Context, ready func()) error {
	l, release, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer release()
	l.resident = true
	if err := l.scan(ctx); err != nil {
		return err
	}
	l.tidy(ctx)
	ready()
	l.drive(ctx)
	return nil
}

func (e *Engine) newLoop() *loop {
	return &loop{
		Engine: e, active: map[string]bool{}, finished: make(chan finish), outcomes: map[string]Outcome{},
		seen: map[string]string{}, stalledAt: map[string]string{}, halts: map[string]*halt{}, learnt: map[state.Role]float64{},
	}
}

func (e *Engine) begin(ctx context.Context) (*loop, func(), error) {
	unlock, err := Lock(ctx, e.store().Repo, lockName)
	if errors.Is(err, ErrLocked) {
		err = fault.Refusedf(`%w; "stile status" shows what it is doing`, ErrBusy)
	}
	if err != nil {
		return nil, nil, err
	}
	watching, stop := context.WithCancel(ctx)
	release := func() {
		stop()
		unlock()
	}
	l := e.newLoop()
	l.changes = e.store().Watch(watching)
	if local, ok := e.jobs.(interface{ Recover(context.Context) error }); ok {
		err = local.Recover(ctx)
	}
	if err == nil {
		if err = e.refresh(ctx); errors.Is(err, record.ErrUnreachable) {
			l.offline, err = err, nil
		}
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return l, release, nil
}

func (l *loop) drive(ctx context.Context) {
	// What a cancelled engine has started must still be recorded.
	writing := context.WithoutCancel(ctx)
	drain, cancelled := l.drain, ctx.Done()
	var heartbeat <-chan time.Time
	if l.resident {
		ticker := time.NewTicker(l.pulse())
		defer ticker.Stop()
		heartbeat = ticker.C
	}
	handovers := time.Tick(handoverPulse)
	for {
		l.takeHandovers()
		for slug, ok := l.pop(); ok; slug, ok = l.pop() {
			l.visit(ctx, writing, slug)
		}
		lift := l.nextLift()
		if len(l.active) == 0 && (l.Draining() || !l.resident && lift == nil) {
			return
		}
		select {
		case f := <-l.finished:
			l.finish(f)
		case <-drain:
			drain = nil
		case <-cancelled:
			cancelled = nil
			l.Drain()
		case <-lift:
			l.liftHalts()
		case <-l.changes:
			l.refsMoved(ctx)
		case <-heartbeat:
			l.rescan(ctx, true)
			l.tidy(ctx)
		case <-handovers:
		}
	}
}

// refsMoved looks for what people have decided. An engine that is not resident
// keeps to the runs that it has, where a decision may end a job or start one.
func (l *loop) refsMoved(ctx context.Context) {
	if l.resident {
		l.rescan(ctx, false)
		return
	}
	for slug := range l.outcomes {
		if run, found, _ := l.store().Locate(ctx, slug); found && l.seen[slug] != run.Commit {
			l.wake(slug)
		}
	}
}

// pulse is how often a resident engine looks for what no ref announces.
func (l *loop) pulse() time.Duration {
	if l.store().Manifest.Push {
		return 3 * time.Second
	}
	return 30 * time.Second
}

// spawn runs work beside the loop, unless the same work is running already.
func (l *loop) spawn(key, slug string, work func() finish) {
	if l.active[key] {
		return
	}
	l.active[key] = true
	go func() {
		f := work()
		f.key, f.slug = key, slug
		l.finished <- f
	}()
}

func (e *Engine) slots() int { return cmp.Or(e.opts.Slots, e.store().Manifest.Jobs) }

func (l *loop) freeSlots() int { return l.slots() - len(l.active) }

func (l *loop) finish(f finish) {
	delete(l.active, f.key)
	l.noteHost(f)
	if f.err != nil && !errors.Is(f.err, context.Canceled) {
		l.fail(f.slug, f.err)
	}
	l.wake(f.slug)
}

func (l *loop) wake(slug string) {
	if !slices.Contains(l.due, slug) {
		l.due = append(l.due, slug)
	}
}

// pop returns the next run to visit. One that has just moved goes before those
// that wait for a slot, so that runs are finished before more are begun.
func (l *loop) pop() (slug string, ok bool) {
	switch {
	case len(l.due) > 0:
		slug, l.due = l.due[0], l.due[1:]
	case len(l.starved) > 0 && l.freeSlots() > 0:
		slug, l.starved = l.starved[0], l.starved[1:]
	}
	return slug, slug != ""
}

// fail leaves a run alone until something changes, or the next heartbeat.
func (l *loop) fail(slug string, err error) {
	outcome := l.outcomes[slug]
	if l.resident && (outcome.Err == nil || outcome.Err.Error() != err.Error()) {
		l.observe(Event{Kind: Stalled, Slug: slug, Text: err.Error()})
	}
	l.noteStall(slug, err)
	outcome.Slug, outcome.Err = slug, err
	l.outcomes[slug] = outcome
	l.seen[slug] = failed
}

// failed stands in seen for a run that must not be visited before the next scan.
const failed = "failed"

// scan makes due each run whose branch has moved since it was visited.
func (l *loop) scan(ctx context.Context) error {
	runs, err := l.store().List(ctx)
	for _, run := range runs {
		if seen := l.seen[run.Slug]; run.HasBranch() && seen != run.Commit && seen != failed {
			l.due = append(l.due, run.Slug)
		}
	}
	return err
}

// rescan reads the settings again before it scans. A heartbeat also fetches,
// and gives another try to the runs that were held or had failed.
func (l *loop) rescan(ctx context.Context, heartbeat bool) {
	before := l.store()
	for slug, outcome := range l.outcomes {
		// A commit is how a dirty checkout usually becomes clean.
		if heartbeat && (outcome.Err != nil || outcome.Held != "") || errors.Is(outcome.Err, record.ErrDirty) {
			delete(l.seen, slug)
		}
	}
	var err error
	if heartbeat {
		err = l.refresh(ctx)
	} else {
		err = l.reload(ctx)
	}
	// Settings that cannot be read start nothing, rather than the old ones going on.
	if err != nil && (l.offline == nil || l.offline.Error() != err.Error()) {
		l.observe(Event{Kind: Stalled, Text: err.Error()})
	}
	if err != nil || heartbeat {
		l.offline = err
	}
	if l.store().Settings() != before.Settings() {
		clear(l.seen)
	}
	if err := l.scan(ctx); err != nil && ctx.Err() == nil {
		l.observe(Event{Kind: Stalled, Text: err.Error()})
	}
}
