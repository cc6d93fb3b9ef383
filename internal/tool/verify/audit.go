package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// audit is the work on one run.
type audit struct {
	*verifier
	target
	Run

	s *snapshot.Snapshot
	// since is the commit whose history is not the run's, or is beyond doubt.
	since string
	// codeUnknown is set when it cannot be told what code the run brought.
	codeUnknown bool
}

// perform audits the target. It reports false for a place that holds no run,
// such as a sweep's, unless that was asked for by name.
func (a *audit) perform(ctx context.Context) (isRun bool, err error) {
	if a.place.Commit == "" {
		a.report(lint.MalformedRun, record.StateFile, "", "the pull request names this run, and this clone has no record of it; fetch the branch %s", record.RecordBranch)
		return true, nil
	}
	if err = a.load(ctx); errors.Is(err, snapshot.ErrNoState) {
		log, lookErr := a.store.Repo.Lookup(a.place.Commit + ":" + a.place.Path(record.LogFile))
		if lookErr != nil || log == "" && len(a.Slugs) == 0 {
			return false, lookErr
		}
		a.s = &snapshot.Snapshot{Problem: err.Error()}
	} else if err != nil {
		return false, err
	}
	if a.s.Problem != "" {
		a.report(lint.MalformedRun, record.StateFile, "", "%s", a.s.Problem).next("checkout " + a.Slug)
		a.skip("everything else: the record cannot be read")
		return true, nil
	}
	if err := a.checkCode(ctx); err != nil {
		return false, err
	}
	a.checkLog()
	a.checkGates()
	a.checkResolutions()
	a.checkClosure()
	a.checkBudget()
	a.checkProgress()
	if err := a.checkChains(); err != nil {
		return false, err
	}
	return true, a.replay(ctx)
}

// load reads the run with every gate held to its packet, which a snapshot of a
// run that has landed is spared.
func (a *audit) load(ctx context.Context) (err error) {
	place, onto, base := a.place, "", a.store.Default.Commit
	merged := place.Commit == base
	if !merged && base != "" {
		if merged, err = a.store.Repo.IsAncestor(ctx, place.Commit, base); err != nil {
			return err
		}
	}
	switch {
	case a.claim != nil:
	case a.proposed && a.fork != "":
		onto = a.trusted
	case a.proposed:
		a.skip(fmt.Sprintf("that the diff against %s is the one approved: this clone does not reach where they fork", a.Trust))
	case merged && place.Landed:
		return a.loadLanded(ctx)
	}
	if !merged {
		a.since = base
	}
	a.s, err = a.snapshot(ctx, a.store, place, onto)
	return err
}

func (a *audit) snapshot(ctx context.Context, store *record.Store, place record.Run, onto string) (*snapshot.Snapshot, error) {
	place.Landed = false
	return (&snapshot.Loader{Store: store, Trusted: a.trusted, Onto: onto, Audit: true}).Load(ctx, place)
}

// finding is the finding last reported, good until the next.
type finding struct{ *agc.Finding }

// report adds a blocking finding about a file of the run.
func (a *audit) report(class, file, anchor, format string, args ...any) finding {
	rules := lint.RecordRules()
	rule := rules[slices.IndexFunc(rules, func(r lint.Rule) bool { return r.Class == class })]
	a.Findings = append(a.Findings, agc.Finding{
		Class: class, Location: agc.Location{Path: a.place.Path(file), Anchor: anchor}.String(),
		What: fmt.Sprintf(format, args...), Why: rule.Why, Severity: agc.Blocking,
		Remedy: agc.Remedy{Kind: agc.RemedyDelegate, Role: "approver"},
		Check:  agc.Check{Kind: agc.CheckCommand, Run: "stile verify " + a.Slug},
	})
	return finding{&a.Findings[len(a.Findings)-1]}
}

// next names the stile command with which a person starts on the finding.
func (f finding) next(command string) finding {
	f.Remedy = agc.Remedy{Kind: agc.RemedyCommand, Run: "stile " + command}
	return f
}

func (f finding) advisoryIf(harmless bool) {
	if harmless {
		f.Severity = agc.Advisory
	}
}

func (a *audit) skip(what string) { a.NotChecked = append(a.NotChecked, what) }
