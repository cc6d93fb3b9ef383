package engine

import (
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/next"
)

// halt keeps jobs from a runner that the host has stopped, so that one outage
// is not found out again by every task of every run.
type halt struct {
	reason string
	wait   time.Duration
	until  time.Time // zero holds until the engine stops
	lifted bool
}

func (l *loop) halted(runner string) *halt {
	if h := l.halts[runner]; h != nil && !h.lifted {
		return h
	}
	return nil
}

// noteHost halts a runner after a host fault, and forgets its faults once it has worked.
func (l *loop) noteHost(f finish) {
	if runner := f.entry.Adapter; f.entry.Outcome == state.OutcomeHostFault {
		l.halt(runner, f.entry.Note, f.limited)
	} else if l.halted(runner) == nil && !f.entry.Refused {
		delete(l.halts, runner)
	}
}

// halt stops a runner. A resident engine tries it again later, and so does any
// engine that is to wait out a subscription's limit.
func (l *loop) halt(runner, reason string, limited bool) {
	const first, longest = time.Minute, 30 * time.Minute
	if l.halted(runner) != nil {
		return
	}
	h := &halt{reason: reason, wait: first}
	if last := l.halts[runner]; last != nil {
		h.wait = min(2*last.wait, longest)
	}
	if l.resident || limited && l.store().Manifest.Billing == manifest.Subscription {
		h.until = time.Now().Add(h.wait)
		l.observe(Event{Kind: Stalled, Text: next.HostFault(reason) + "; trying again in " + h.wait.String()})
	}
	l.halts[runner] = h
}

// nextLift fires when the first halt ends. It is nil if none will.
func (l *loop) nextLift() <-chan time.Time {
	var first time.Time
	for _, h := range l.halts {
		if !h.lifted && !h.until.IsZero() && (first.IsZero() || h.until.Before(first)) {
			first = h.until
		}
	}
	if first.IsZero() {
		return nil
	}
	return time.After(time.Until(first))
}

func (l *loop) liftHalts() {
	for _, h := range l.halts {
		h.lifted = h.lifted || !h.until.IsZero() && !time.Now().Before(h.until)
	}
	for slug, outcome := range l.outcomes {
		if outcome.Held != "" || len(outcome.Step.Items) > 0 {
			l.wake(slug)
		}
	}
}
