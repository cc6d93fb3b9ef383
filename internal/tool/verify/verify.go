// Package verify audits the record of runs. It checks what a run's files say
// against its decision log, which survives a rebase or a squash, and replays as
// much of its history as there is. It runs nothing and writes nothing.
package verify

import (
	"context"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/run/record"
)

const (
	gateID = "stile-verify"
	// gateVersion changes whenever a rule does.
	gateVersion = "1"
)

// Request says what to verify.
type Request struct {
	// Slugs name the runs. With none, it is those that a checked-out pull request
	// brings to Trust, or else all.
	Slugs []string
	// Trust is the ref that approvers are taken from; "" is the default branch.
	Trust       string
	RequireDone bool
	// InHead leaves out the runs that are only on other branches, so that work in
	// flight cannot fail the check of a commit that does not hold it.
	InHead bool
}

// Result is the one answer about all the runs, and a line about each.
type Result struct {
	Response agc.Response
	Runs     []Run
}

// Run is what was established of one run.
type Run struct {
	Slug, Commit string
	Replayed     int // commits to the state or the log
	Decisions    int
	Signed       int
	Findings     []agc.Finding
	NotChecked   []string
}

// Passed reports whether none of the run's findings blocks.
func (r Run) Passed() bool { return !slices.ContainsFunc(r.Findings, agc.Finding.Blocks) }

// Verify audits runs. An error means that the audit could not be made.
func Verify(ctx context.Context, store *record.Store, req Request) (*Result, error) {
	v, err := newVerifier(ctx, store, req)
	if err != nil {
		return nil, err
	}
	targets, err := v.targets(ctx)
	if err != nil {
		return nil, err
	}
	var runs []Run
	for _, t := range targets {
		a := audit{verifier: v, target: t, Run: Run{Slug: t.place.Slug, Commit: t.place.Commit}}
		if isRun, err := a.perform(ctx); err != nil {
			return nil, err
		} else if isRun {
			runs = append(runs, a.Run)
		}
	}
	return &Result{v.respond(runs), runs}, nil
}

func (v *verifier) respond(runs []Run) agc.Response {
	coverage := agc.Coverage{Complete: true}
	for _, rule := range lint.RecordRules() {
		coverage.Classes = append(coverage.Classes, rule.Class)
	}
	for _, rule := range chainRules() {
		coverage.Classes = append(coverage.Classes, rule.Class())
	}
	if len(v.store.Manifest.Approvers) == 0 {
		coverage.NotChecked = []string{"who made each decision: no approvers are set, so any name and any key count"}
	}
	subject, audited := agc.Subject{Kind: agc.SubjectCommit}, v.trusted
	var findings []agc.Finding
	for _, run := range runs {
		findings, audited = append(findings, run.Findings...), audited+"\n"+run.Slug+" "+run.Commit
		subject.Scope = append(subject.Scope, v.store.At(run.Slug, "").Dir)
		for _, gap := range run.NotChecked {
			coverage.NotChecked = append(coverage.NotChecked, run.Slug+": "+gap)
		}
	}
	subject.Fingerprint, subject.Scope = agc.Fingerprint([]byte(audited)), slices.Compact(subject.Scope)
	return agc.NewResponse(agc.Gate{ID: gateID, Version: gateVersion}, subject, coverage, findings)
}
