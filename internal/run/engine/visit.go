package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// visit takes a run's steps until it has to wait. Jobs end with ctx; the record
// is written under writing, which does not.
func (l *loop) visit(ctx, writing context.Context, slug string) {
	// Whoever holds the run's queue wakes the run when it is done.
	queue := l.queues.of(slug)
	if !queue.TryLock() {
		return
	}
	defer queue.Unlock()
	for l.seen[slug] != failed {
		again, err := l.step(ctx, writing, slug)
		switch {
		case errors.Is(err, record.ErrMoved):
		case errors.Is(err, snapshot.ErrNoState) && !l.named:
			return
		case err != nil:
			l.fail(slug, err)
		case !again:
			return
		}
	}
}

func (l *loop) step(ctx, writing context.Context, slug string) (again bool, err error) {
	loader := l.loader.Load()
	run, found, err := loader.Store.Locate(writing, slug)
	if err != nil || !found {
		return false, err
	}
	l.seen[slug] = run.Commit
	l.clearStall(run)
	s, err := loader.Skim(writing, run)
	if err != nil {
		return false, err
	}
	outcome := Outcome{Slug: slug, State: s.State, Step: next.Derive(s, l.policy())}
	if s.Problem == "" {
		maps.Copy(l.learnt, next.MeanCosts(s.State.Budget.Ledger))
		if mine, err := l.mine(s, outcome.Step); !mine {
			return false, err
		}
		outcome.Held = l.rejoin(ctx, s)
	}
	before := l.outcomes[slug]
	outcome.Moved = before.Slug != ""
	switch action := outcome.Step.Action; {
	case action == next.Rest || action == next.Wait:
	case l.offline != nil:
		return false, l.offline
	case action != next.Work:
		l.outcomes[slug] = outcome
		return true, l.keepBooks(writing, s, outcome.Step)
	case l.Draining():
		outcome.Held = "the engine was stopped"
	default:
		if again, outcome.Held, err = l.work(ctx, writing, s, outcome.Step); err != nil {
			return false, err
		}
	}
	l.outcomes[slug] = outcome
	if outcome.Step.Action == next.Rest && before.Step.Why != outcome.Step.Why && (before.Slug != "" || len(outcome.Step.Needs()) > 0) {
		l.observe(Event{Kind: Resting, Slug: slug, Text: outcome.Step.Why})
	} else if l.resident && outcome.Held != "" && outcome.Held != before.Held {
		l.observe(Event{Kind: Stalled, Slug: slug, Text: outcome.Held})
	}
	return again, nil
}

func (l *loop) policy() next.Policy {
	policy := next.PolicyOf(l.store().Manifest)
	policy.Learnt = l.learnt
	policy.Retry = func(e state.Entry) bool { return l.halted(e.Adapter) == nil }
	return policy
}

// mine reports whether this engine is to drive a run. Where runs are shared,
// even naming a teammate's takes --all.
func (l *loop) mine(s *snapshot.Snapshot, step next.Step) (bool, error) {
	owner := s.State.Owner
	switch {
	case l.opts.All || owner == "" || strings.EqualFold(owner, l.opts.Owner):
		return true, nil
	case !l.named:
		return false, nil
	case l.store().Manifest.Push && step.Action != next.Rest:
		return false, fault.Refusedf("%s belongs to %s; %w", s.Run.Slug, owner, errForeign)
	}
	return true, nil
}

// rejoin waits for each open job of the run that nobody is waiting for, ends
// those that a decision has overtaken, and says so if one is another engine's.
func (l *loop) rejoin(ctx context.Context, s *snapshot.Snapshot) (held string) {
	pointless := next.Pointless(s)
	for _, entry := range s.State.Budget.Ledger {
		switch {
		case !next.Live(entry):
		case entry.Engine != l.id && l.store().Manifest.Push && !l.opts.Adopt && !l.finishedHere(entry.Job):
			held = fmt.Sprintf("engine %s is running a job of it; if that engine is gone, add --adopt", entry.Engine)
		case slices.Contains(pointless, entry.Job) && l.active[entry.Job]:
			// The wait for it closes its entry either way.
			_ = l.jobs.Cancel(ctx, entry.Job)
		case ctx.Err() == nil:
			l.await(ctx, s.Run.Slug, entry.Job)
		}
	}
	return held
}

func (l *loop) await(ctx context.Context, slug, id string) {
	l.spawn(id, slug, func() finish { return l.awaitJob(ctx, slug, id) })
}
