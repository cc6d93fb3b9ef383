package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// turn is one job of an unfinished sweep, from its dispatch to its metering.
type turn struct {
	Sweep
	errands engine.Errands
	store   *record.Store
	learnt  map[state.Role]float64
	checker lint.Checker
}

// take dispatches a job, unless one is open, and lands it. It says why, if the
// sweep can go no further for now.
func (t *turn) take(ctx, writing context.Context) (held string, err error) {
	// The role cannot change the contracts, so the branch has those that it began with.
	templates, err := t.store.Templates(t.Place.Commit)
	if err != nil {
		return "", err
	}
	t.checker = lint.Checker{Templates: templates, Strict: t.store.Manifest.Readability.Strict()}
	if n := len(t.Ledger); n == 0 || !t.Ledger[n-1].Open() {
		if held, err := t.dispatch(writing); held != "" || err != nil {
			return held, err
		}
	} else if open := t.Ledger[n-1]; t.errands.Foreign(open) && !t.overdue(open) {
		return fmt.Sprintf("its job is running on %s", open.Engine), nil
	}
	return t.settle(ctx, writing)
}

// overdue reports whether a job must have ended by now, wherever it ran.
func (t *turn) overdue(entry state.Entry) bool {
	at, _ := time.Parse(time.RFC3339, entry.At) // with no time it is overdue
	return time.Since(at) > 2*t.store.Manifest.Timeout
}

// dispatch commits a job's ledger entry and only then starts it, so that no job
// is paid for that the record does not know.
func (t *turn) dispatch(ctx context.Context) (held string, err error) {
	if t.errands.Draining() {
		return "it was stopped", nil
	}
	errand, err := t.errands.Prepare(ctx, t.Slug, len(t.Ledger)+1, t.Role)
	if err != nil {
		return "", err
	}
	if why := t.overLimit(); why != "" {
		return "", fault.Refusedf("%s; raise it with --budget, or in stile.yaml", why)
	}
	today, err := usedToday(ctx, t.store)
	if err != nil {
		return "", err
	}
	if why := today.Forbids(t.store.Manifest, t.estimate()); why != "" {
		return why, nil
	}
	findings, written, err := t.blocking(t.Place.Commit)
	if err != nil {
		return "", err
	}
	if len(findings) > 0 {
		errand.Entry.Cause = next.CauseBounce
	}
	text, maxUSD := brief.Build(t.briefing(errand, findings, written)).Text, t.allowance(today)
	t.Ledger = append(t.Ledger, errand.Entry)
	if err := t.write(ctx, state.Subject{Verb: state.VerbDispatched}, record.Change{}); err != nil {
		return "", err
	}
	if t.Every != "" {
		stamp(t.store, string(t.Role))
	}
	if err := t.errands.Start(ctx, t.Place, errand, text, t.Artifact(), maxUSD); err != nil {
		// Waiting for a job that never started closes its entry, at no cost.
		_, closing := t.settle(ctx, ctx)
		return "", errors.Join(err, closing)
	}
	return "", nil
}

func (t *turn) briefing(errand engine.Errand, findings []agc.Finding, written bool) brief.Input {
	route := errand.Route
	in := brief.Input{
		Role: t.Role, Run: t.Slug, RunDir: t.Place.Dir, Artifact: t.Artifact(),
		Inputs: []string{t.Place.Path(state.SweepFile)}, Scope: []string{t.Artifact(), t.Place.Path(snapshot.EvidenceDir)},
		Templates: []*template.Contract{t.checker.Templates.Get(path.Base(t.Artifact()))},
		Label:     route.Label, Directive: route.Register.Directive(), MaxTokens: route.Register.MaxTokens,
		Amend: written, Findings: findings, LeftOut: t.LeftOut,
	}
	if record.IsObjectID(t.Since) {
		in.DiffBase = t.Since
	}
	if t.Role == state.Historian {
		in.Scope = append(in.Scope, documentationScope)
	}
	return in
}

// blocking returns what is wrong with the artifact in a commit, and whether it is there.
func (t *turn) blocking(commit string) (findings []agc.Finding, written bool, err error) {
	raw, err := t.store.Repo.ReadFile(commit, t.Artifact())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	return agc.Response{Findings: t.checker.File(t.Artifact(), raw)}.Blocking(), true, nil
}

func (t *turn) estimate() float64 { return next.Estimate(t.Ledger, t.Role, t.learnt) }

// write commits the sweep's record, and a change with it, under a subject about its last job.
func (t *turn) write(ctx context.Context, subject state.Subject, change record.Change) (err error) {
	subject.Slug, subject.Sweep, subject.Jobs = t.Slug, true, []state.Job{{Role: t.Role}}
	change.Message, change.Author = subject.String(), record.Bot()
	change.Put(t.Place.Path(state.SweepFile), t.Encode())
	t.Place, err = t.store.Write(ctx, t.Place, change)
	return err
}
