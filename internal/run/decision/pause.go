package decision

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Pause stops new jobs of a run. Those that are running are still recorded.
func (d *Desk) Pause(ctx context.Context, slug, reason string) (*snapshot.Snapshot, error) {
	return d.pause(ctx, slug, reason, false)
}

// PauseNow also has the engine end the running jobs. Their files are kept for
// the jobs that follow a resumption.
func (d *Desk) PauseNow(ctx context.Context, slug, reason string) (*snapshot.Snapshot, error) {
	return d.pause(ctx, slug, reason, true)
}

func (d *Desk) pause(ctx context.Context, slug, reason string, now bool) (*snapshot.Snapshot, error) {
	reason = cmp.Or(typed(reason), "on hold")
	return d.decide(ctx, slug, trust.Pause, func(w *draft) error {
		if err := w.allows(next.Move{}); err != nil {
			return err
		}
		w.line.Hold, w.line.Now, w.subject = reason, now, state.Subject{Verb: state.VerbPaused, Reason: reason}
		return w.hold(reason)
	})
}

// Resumption lets a run go on.
type Resumption struct {
	Slug     string
	LimitUSD *float64 // a higher budget
	JobLimit int      // a higher limit on jobs, under a subscription
}

// Resume puts a run back to work, in the phase of its first gate that is not
// approved: it cannot skip one. A higher limit also answers the escalation that
// asked for it. Of a staged run it only changes the limit, up or down.
func (d *Desk) Resume(ctx context.Context, r Resumption) (*snapshot.Snapshot, error) {
	if err := d.answerBudget(ctx, r); err != nil {
		return nil, err
	}
	return d.decide(ctx, r.Slug, trust.Resume, func(w *draft) error {
		if err := w.allows(next.Move{LimitUSD: r.LimitUSD, JobLimit: r.JobLimit}); err != nil {
			return err
		}
		w.subject.Verb, w.subject.Phase, w.updatePhase = state.VerbResumed, w.st.Phase, !w.st.Staged()
		if err := w.raise(r); err != nil {
			return err
		}
		return w.reopenGates(ctx)
	})
}

func (w *draft) raise(r Resumption) error {
	budget, mayLower := &w.st.Budget, w.s.LimitDoubt() != "" || w.st.Staged()
	if usd := r.LimitUSD; usd != nil {
		if err := validBudget(*usd); err != nil {
			return err
		}
		if budget.LimitUSD != nil && *usd <= *budget.LimitUSD && !mayLower {
			return fault.Refusedf("--budget must be above the present limit of $%g", *budget.LimitUSD)
		}
		w.subject.OldLimit, w.subject.NewLimit = budget.LimitUSD, usd
		budget.LimitUSD, w.line.LimitUSD = usd, usd
	}
	if r.JobLimit != 0 {
		if err := w.validJobLimit(r.JobLimit); err != nil {
			return err
		}
		if limit := cmp.Or(budget.JobLimit, w.store.Manifest.BudgetJobs); r.JobLimit <= limit && !mayLower {
			return fault.Refusedf("--budget-jobs must be above the present limit of %d", limit)
		}
		budget.JobLimit = r.JobLimit
	}
	if r.LimitUSD != nil || r.JobLimit != 0 {
		w.line.JobLimit = budget.JobLimit
	}
	return nil
}

func validBudget(usd float64) error {
	if !(usd > 0) || math.IsInf(usd, 0) {
		return fault.Usagef("--budget must be a number of dollars above zero")
	}
	return nil
}

// validJobLimit refuses a limit that would hold nothing. Zero is none given.
func (d *Desk) validJobLimit(jobs int) error {
	switch {
	case jobs < 0:
		return fault.Usagef("--budget-jobs must be above zero")
	case jobs > 0 && d.store.Manifest.Billing != manifest.Subscription:
		return fault.Usagef("--budget-jobs applies under billing: subscription; here the limit is --budget, in dollars")
	}
	return nil
}

// answerBudget resolves the open escalations that a higher limit answers.
func (d *Desk) answerBudget(ctx context.Context, r Resumption) error {
	for again := r.LimitUSD != nil || r.JobLimit != 0; again; {
		_, err := d.decide(ctx, r.Slug, trust.Resolve, func(w *draft) error {
			open := w.s.OpenEscalations()
			at := slices.IndexFunc(open, func(i int) bool { return next.IsBudget(w.st.Escalations[i]) })
			again = at >= 0
			if !again {
				return errNothing
			}
			trial := draft{Desk: d, s: w.s, st: w.st.Clone()}
			if err := trial.raise(r); err != nil {
				return err
			}
			return w.resolve(ctx, Resolution{Index: open[at], Note: "the limit is raised"})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// reopenGates clears the entries that are declined or do not count. A decline's
// reason goes on to a role, unless a person has changed the packet since.
func (w *draft) reopenGates(ctx context.Context) error {
	for _, gate := range w.s.Gates {
		if gate.Status != snapshot.Declined && gate.Status != snapshot.Untrusted {
			continue
		}
		entry := w.st.Gates[gate.ID]
		w.st.Gates[gate.ID], w.subject.Reopened = state.Gate{}, append(w.subject.Reopened, gate.ID)
		if w.line.Gate != "" {
			continue
		}
		w.line.Gate = gate.ID
		if gate.Status != snapshot.Declined {
			continue
		}
		parts, err := w.loader.Packet(ctx, w.s, gate.ID)
		if err != nil {
			return err
		}
		if entry.Packet == "" || entry.Packet == parts.Digest() {
			w.line.Note = cmp.Or(entry.Notes, "declined with no reason given")
		}
		if gate.Decision != nil {
			w.line.Tasks = gate.Decision.Tasks
		}
	}
	return nil
}
