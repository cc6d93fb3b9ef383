package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/manifest"
)

// maxDetailBytes bounds a detail, which may quote the provider or the model.
const maxDetailBytes = 1024

// Run plans, and attempts the first job that is ready with one model call. The
// result is nil if no job is; the plan then says why. However the attempt
// ends, that is its status and not an error.
func (r *Repairer) Run(ctx context.Context, opts Options) (*Plan, *Result, error) {
	if r.config().Provider.BaseURL == "" {
		return nil, nil, fault.Usagef("say which server to ask: set repair.provider.base_url in %s", manifest.File)
	}
	r, commit, err := r.at(opts.Rev)
	if err != nil {
		return nil, nil, err
	}
	unlock, err := r.lock()
	if err != nil {
		return nil, nil, err
	}
	defer unlock()

	plan, err := r.plan(ctx, commit, opts)
	if err != nil {
		return nil, nil, err
	}
	ready := slices.DeleteFunc(slices.Clone(plan.Jobs), func(j Job) bool { return j.Status != JobReady })
	if len(ready) == 0 {
		return plan, nil, nil
	}
	if plan.baseline == nil {
		if plan.baseline, err = r.baseline(ctx, plan.Commit); err != nil {
			return nil, nil, err
		}
	}
	// A suite that passes here must not stand in the way of one that fails.
	job := ready[max(0, slices.IndexFunc(ready, func(j Job) bool { return len(plan.baseline.failuresOf(j.Suite)) > 0 }))]

	a := &attempt{Repairer: r, plan: plan, files: map[string][]byte{}, Result: Result{
		Format: recordFormat, ID: job.ID, At: time.Now().UTC().Truncate(time.Second), Commit: plan.Commit, Suite: job.Suite,
		Task: plan.Task, Model: job.Model, Validations: validateRequest(r.Manifest, plan.Task),
	}}
	err = a.run(ctx, plan.baseline.failuresOf(job.Suite))
	if !a.note(err) && err != nil {
		return nil, nil, err
	}
	if err := a.save(); err != nil {
		return nil, nil, err
	}
	result, _ := r.read(plan.Commit, job.ID)
	return plan, &result, nil
}

// lock keeps two processes from paying for one job.
func (r *Repairer) lock() (unlock func(), err error) {
	if err := os.MkdirAll(r.root(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(r.root(), "lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock repairs: %w", err)
	}
	if !held {
		return nil, fault.Refusedf("another repair is running in this repository")
	}
	return func() { lock.Close() }, nil
}

// attempt is a job under way.
type attempt struct {
	*Repairer
	Result
	plan *Plan
	// files are kept beside the result, by name.
	files map[string][]byte
}

// note takes an [ending] for the attempt's status, and reports whether err is one.
func (a *attempt) note(err error) bool {
	e, ok := errors.AsType[*ending](err)
	if ok {
		a.Status, a.Detail = e.status, strings.ToValidUTF8(e.detail[:min(len(e.detail), maxDetailBytes)], "")
	}
	return ok
}

func (a *attempt) run(ctx context.Context, failures []testrun.Test) error {
	if len(failures) == 0 {
		return end(NotReproduced, "no test of %s fails on this commit", a.Suite)
	}
	prop, sent, err := a.propose(ctx, failures)
	if err != nil {
		return err
	}
	// What is stored holds no secret. An edit that had one is refused for its marker.
	a.plan.secrets.MaskFields(&prop)
	a.Summary = prop.Summary
	a.files[proposalFile] = compactJSON(prop)
	a.Return = validateSummary(a.Manifest, a.Task, prop.Summary)
	if err := a.Return.Err(); err != nil {
		return end(SummaryRejected, "%v", err)
	}
	c, err := a.apply(ctx, a.Commit, sent, prop.Edits)
	if err != nil {
		return err
	}
	a.ChangedFiles, a.files[unverifiedFile] = c.files, c.patch
	// What was paid for survives a crash during the tests.
	if err := a.save(); err != nil {
		return err
	}
	return a.verify(ctx, c)
}

// propose makes the call, and returns the files that the model saw.
func (a *attempt) propose(ctx context.Context, failures []testrun.Test) (proposal, []source, error) {
	// The job is made anew from the failures seen here, which may differ from
	// those of a report.
	job, input, err := a.job(a.plan, failures)
	if err != nil {
		return proposal{}, nil, err
	}
	if job.Status != JobReady || job.EstimatedCostUSD > a.plan.MaxCostUSD {
		return proposal{}, nil, fault.Refusedf("the tests fail differently here than in the report, and the job %s",
			cmp.Or(job.Reason, "would cost more than --max-cost"))
	}
	if err := errors.Join(a.Prompt.Err(), a.RequestInstructions.Err()); err != nil {
		return proposal{}, nil, err
	}
	token, err := a.token(ctx)
	if err != nil {
		return proposal{}, nil, err
	}
	if token != "" && strings.Contains(input.text, token) {
		return proposal{}, nil, fault.Refusedf("the provider's token appears in a source file or a test's output; nothing was sent")
	}
	correct, err := a.reserve(ctx, job)
	if err != nil {
		return proposal{}, nil, err
	}
	a.Status, a.Detail = Interrupted, "started and not finished"
	if err := a.save(); err != nil {
		return proposal{}, nil, err
	}

	a.say("asking " + job.Model)
	rep, prop, err := provider{a.config().Provider, token}.ask(ctx, job, input.text)
	a.Model = cmp.Or(rep.Model, job.Model)
	if u := rep.Usage; u != nil && min(u.Input, u.Output, u.Details.Cached) >= 0 {
		price, _ := a.Manifest.Price(job.Model)
		a.Usage = &Usage{u.Input, u.Output, price.Cost(u.Input, u.Details.Cached, u.Output)}
	}
	a.note(err)
	if err := correct(); err != nil {
		a.say("the day keeps this call's estimate: " + err.Error())
	}
	return prop, input.files, err
}

// retest is the proof behind a verdict on a patch.
type retest struct {
	Before Run `json:"before"`
	After  Run `json:"after"`
}

func (a *attempt) verify(ctx context.Context, c candidate) error {
	a.say("testing the patch")
	after, err := a.test(ctx, c.commit, true)
	if unreadable, ok := errors.AsType[*noResults](err); ok {
		return end(VerificationFailed, "%s", unreadable.reason)
	} else if err != nil {
		return err
	}
	before := *a.plan.baseline
	a.files[testsFile] = compactJSON(retest{Run{before.Exit, before.WithoutOutput()}, Run{after.Exit, after.WithoutOutput()}})
	if list := objections(before, *after, a.Suite); len(list) > 0 {
		return end(VerificationFailed, "%s", strings.Join(list, "; "))
	}
	delete(a.files, unverifiedFile)
	a.Status, a.Detail, a.files[patchFile] = Verified, "", c.patch
	return nil
}
