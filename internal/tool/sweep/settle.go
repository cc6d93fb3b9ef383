package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
)

// A malformed or missing artifact goes back twice, and a job that failed or was
// lost is tried once more.
const (
	maxBounces = 2
	maxRetries = 1
)

// settle waits for the open job and lands it: its files, its ledger entry and
// the sweep's result, in one commit.
func (t *turn) settle(ctx, writing context.Context) (held string, err error) {
	id := t.Ledger[len(t.Ledger)-1].Job
	result, lost, err := t.errands.Wait(ctx, id)
	if err != nil {
		return "", err
	}
	for races := 0; ; races++ {
		entry, err := t.land(writing, id, result, lost)
		switch {
		case errors.Is(err, record.ErrMoved) && races < maxRaces:
			continue
		case err != nil:
			return "", err
		}
		// The branch has all that matters of the result, so a ref left behind is only litter.
		_ = job.Forget(writing, t.store.Repo, id)
		if t.Result == "" && (entry.Outcome == state.OutcomeHostFault || entry.Outcome == state.OutcomeCancelled) {
			return entry.Note, nil
		}
		return "", nil
	}
}

// land records a finished job on the branch as it is now, which a person may have moved.
func (t *turn) land(ctx context.Context, id string, result job.Result, lost bool) (state.Entry, error) {
	place, found, err := t.store.Locate(ctx, t.Slug)
	if err != nil {
		return state.Entry{}, err
	}
	if !found || !place.HasBranch() {
		return state.Entry{}, fault.Refusedf("%s was deleted while its job ran", t.Place.Branch)
	}
	now, err := t.store.Sweep(place)
	if err != nil {
		return state.Entry{}, fmt.Errorf("%s: %w", place.Branch, err)
	}
	now.Slug, now.Role, now.LimitUSD = t.Slug, t.Role, t.LimitUSD
	t.Sweep = Sweep{now, place}
	at := slices.IndexFunc(t.Ledger, func(e state.Entry) bool { return e.Job == id && e.Open() })
	if at < 0 {
		return state.Entry{}, nil
	}
	entry := &t.Ledger[at]
	var change record.Change
	switch {
	case lost:
		entry.Outcome, entry.Note = state.OutcomeLost, "Stile stopped before the job ended"
	case result.Status == job.HostFault:
		entry.Outcome, entry.Note = state.OutcomeHostFault, result.Error
	case result.Status == job.Cancelled:
		entry.Outcome, entry.Note = state.OutcomeCancelled, "ended by a person"
	case result.Status != job.OK:
		entry.Outcome, entry.Note = state.OutcomeFailed, cmp.Or(result.Error, string(result.Status))
	default:
		if change, err = t.weigh(ctx, entry, result); err != nil {
			return state.Entry{}, err
		}
	}
	entry.Note = shorten(entry.Note)
	engine.Meter(entry, result, t.store.Manifest, t.estimate())
	t.Result, t.Reason = t.conclude(*entry)
	subject := state.Subject{Verb: state.VerbMetered, CostUSD: *entry.CostUSD, Failed: entry.Failed, Refused: entry.Refused, Text: entry.Note}
	if err := t.write(ctx, subject, change); err != nil {
		return state.Entry{}, err
	}
	t.errands.Observe(engine.Event{Kind: engine.JobEnded, Slug: t.Slug, Job: id, Entry: *entry, Text: entry.Note})
	return *entry, nil
}

// weigh takes a job's files and decides its outcome. A malformed artifact lands
// too, for the role or a person to mend.
func (t *turn) weigh(ctx context.Context, entry *state.Entry, result job.Result) (record.Change, error) {
	h, err := t.reap(result)
	if err != nil {
		return record.Change{}, err
	}
	change := record.Change{Entries: h.taken, Author: record.Bot(), Message: "Work to be checked"}
	draft, err := t.store.Prepare(ctx, t.Place, change)
	if err != nil {
		return change, err
	}
	findings, written, err := t.blocking(draft.Commit)
	if err != nil {
		return change, err
	}
	t.Changed, t.LeftOut = union(t.Changed, h.documents), union(t.LeftOut, h.leftOut)
	t.LeftOut = t.LeftOut[:min(len(t.LeftOut), maxLeftOut)]
	switch ret := brief.ParseReturn(result.Text); {
	case ret.Escalates():
		entry.Outcome, entry.Note = state.OutcomeEscalated, cmp.Or(ret.Open, ret.Verdict)
	case !written:
		entry.Outcome, entry.Note = state.OutcomeEmpty, "it did not write "+t.Artifact()
	case len(findings) > 0:
		entry.Outcome, entry.Note = state.OutcomeBounced, t.Artifact()+" is malformed: "+classes(findings)
	case len(h.repairs) > 0:
		entry.Outcome, entry.Note = state.OutcomeLanded, "repaired: "+strings.Join(h.repairs, ", ")
	default:
		entry.Outcome = state.OutcomeLanded
	}
	return change, nil
}

// conclude returns the sweep's result after its last job, or none if it is to go on.
func (t *turn) conclude(last state.Entry) (state.SweepResult, string) {
	var bounces, failures int
	for _, e := range t.Ledger {
		switch e.Outcome {
		case state.OutcomeBounced, state.OutcomeEmpty:
			bounces++
		case state.OutcomeFailed, state.OutcomeLost:
			failures++
		default:
		}
	}
	switch {
	case last.Outcome == state.OutcomeLanded:
		return state.SweepReady, ""
	case last.Outcome == state.OutcomeEscalated:
		return state.SweepEscalated, last.Note
	case bounces > maxBounces || failures > maxRetries:
		return state.SweepFailed, fmt.Sprintf("after %d jobs, %s", len(t.Ledger), last.Note)
	case t.overLimit() != "":
		return state.SweepFailed, last.Note + "; " + t.overLimit()
	}
	return "", ""
}

// shorten puts a note on one line of a length that the record can keep.
func shorten(note string) string {
	const longest = 300
	runes := []rune(report.Line(note))
	if len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return string(runes)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
