package repair

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/secret"
	"github.com/stile/stile/internal/run/next"
)

// bytesPerToken prices a prompt before it is sent. Code takes more tokens than
// its count of words suggests, so a limit on spending goes by size.
const bytesPerToken = 3

// PlanStatus sums up a plan.
type PlanStatus string

// A plan is blocked when any of its jobs is.
const (
	NoFailures  PlanStatus = "no-failures"
	PlanReady   PlanStatus = "ready"
	PlanBlocked PlanStatus = "blocked"
)

// JobStatus says whether a job can run.
type JobStatus string

// The statuses of a job.
const (
	JobReady            JobStatus = "ready"
	Attempted           JobStatus = "attempted"            // has had its paid call on this commit
	OverBudget          JobStatus = "over-budget"          // with the jobs before it, or for the day
	Unroutable          JobStatus = "unroutable"           // no priced model
	NothingToEdit       JobStatus = "nothing-to-edit"      // no allowed file fits the prompt
	InvalidInstructions JobStatus = "invalid-instructions" // its brief breaks the register
)

// Plan is what repairing a commit would take. Making one spends nothing.
type Plan struct {
	Status PlanStatus `json:"status"`
	Commit string     `json:"commit"`
	Task   string     `json:"task"`
	// EstimatedCostUSD is that of the jobs that are ready.
	EstimatedCostUSD float64 `json:"estimated_cost_usd"`
	MaxCostUSD       float64 `json:"max_cost_usd"`
	Jobs             []Job   `json:"jobs"`

	// baseline is nil when the failures came from a report.
	baseline *Run
	tree     []git.Entry
	secrets  *secret.Set
}

// Job is the repair of one suite's failures.
type Job struct {
	// ID is the same for the same suite and commit.
	ID     string    `json:"id"`
	Status JobStatus `json:"status"`
	Reason string    `json:"reason,omitempty"`
	Suite  string    `json:"suite"`
	Tests  []string  `json:"tests"`
	// Files are those that the model would be sent.
	Files []string `json:"files"`
	Model string   `json:"model,omitempty"`
	// EstimatedCostUSD assumes a reply of all of MaxOutputTokens.
	EstimatedCostUSD float64 `json:"estimated_cost_usd"`
	InputTokens      int64   `json:"input_tokens"`
	MaxOutputTokens  int     `json:"max_output_tokens"`

	Instructions           string               `json:"instructions"`
	InstructionsValidation *manifest.Validation `json:"instructions_validation"`
}

// Plan finds the failing tests and costs one job for each suite of them.
func (r *Repairer) Plan(ctx context.Context, opts Options) (*Plan, error) {
	r, commit, err := r.at(opts.Rev)
	if err != nil {
		return nil, err
	}
	return r.plan(ctx, commit, opts)
}

func (r *Repairer) plan(ctx context.Context, commit string, opts Options) (*Plan, error) {
	p := &Plan{Status: NoFailures, Commit: commit, Task: cmp.Or(opts.Task, r.config().Task), MaxCostUSD: r.config().MaxCostUSD, Jobs: []Job{}}
	if opts.MaxCostUSD != nil {
		p.MaxCostUSD = *opts.MaxCostUSD
	}
	if err := r.checkPlannable(opts, p.MaxCostUSD); err != nil {
		return nil, err
	}
	var err error
	if p.tree, err = r.Repo.Files(p.Commit); err != nil {
		return nil, err
	}
	report := opts.Report
	if report == nil {
		if p.baseline, err = r.baseline(ctx, p.Commit); err != nil {
			return nil, err
		}
		report = &p.baseline.Report
	}
	today, err := r.today(ctx)
	if err != nil {
		return nil, err
	}
	p.secrets = secret.ForProject(r.Repo, r.Default.Commit, r.Manifest)

	suites := map[string][]testrun.Test{}
	for _, t := range report.Failures() {
		suites[t.Suite] = append(suites[t.Suite], t)
	}
	for _, suite := range slices.Sorted(maps.Keys(suites)) {
		job, _, err := r.job(p, suites[suite])
		if err != nil {
			return nil, err
		}
		if earlier, ok := r.read(p.Commit, job.ID); ok && earlier.consumed() && !opts.Retry {
			job.Status, job.Reason = Attempted, fmt.Sprintf("ended as %s; --retry pays for another call", earlier.Status)
		}
		if why := r.overDaily(today, job); job.Status == JobReady && why != "" {
			job.Status, job.Reason = OverBudget, why
		}
		if p.add(job) {
			today.Add(next.DayUse{Day: today.Day, USD: job.EstimatedCostUSD, Jobs: 1})
		}
	}
	return p, nil
}

func (r *Repairer) checkPlannable(opts Options, maxCost float64) error {
	switch {
	case !(maxCost >= 0 && maxCost <= 1e9):
		return fault.Usagef("--max-cost must be dollars, from 0 up")
	case len(r.config().AllowedFiles) == 0:
		return fault.Usagef("say which files a repair may change: set repair.allowed_files in %s", manifest.File)
	}
	if labels := r.Manifest.Routing.Labels(); opts.Task != "" && !slices.Contains(labels, opts.Task) {
		return fault.Usagef("--task: routing declares no label %q%s", opts.Task, fault.Suggest(opts.Task, labels))
	}
	return r.Manifest.CheckLabels()
}

// add reports whether the job is ready.
func (p *Plan) add(job Job) bool {
	if total := p.EstimatedCostUSD + job.EstimatedCostUSD; job.Status == JobReady && total > p.MaxCostUSD {
		job.Status = OverBudget
		job.Reason = fmt.Sprintf("would bring the cost to $%.4f, above the limit of $%.4f; raise it with --max-cost", total, p.MaxCostUSD)
	}
	if job.Status == JobReady {
		p.EstimatedCostUSD += job.EstimatedCostUSD
	}
	if job.Status != JobReady && job.Status != Attempted {
		p.Status = PlanBlocked
	} else if p.Status == NoFailures {
		p.Status = PlanReady
	}
	p.Jobs = append(p.Jobs, job)
	return job.Status == JobReady
}

// job prepares the call that would repair the failures of one suite.
func (r *Repairer) job(p *Plan, failures []testrun.Test) (Job, prompt, error) {
	input, err := r.prompt(p, failures)
	if err != nil {
		return Job{}, prompt{}, err
	}
	provider, suite := r.config().Provider, failures[0].Suite
	budget := r.Manifest.Resolve(manifest.SurfaceAgent, p.Task).MaxTokens
	job := Job{
		ID: jobID(p.Commit, suite), Status: JobReady, Suite: suite, Files: []string{},
		InputTokens:            int64((len(input.text) + len(requestInstructions) + len(replySchema)) / bytesPerToken),
		MaxOutputTokens:        min(provider.MaxOutputTokens, cmp.Or(budget, provider.MaxOutputTokens)),
		Instructions:           jobInstructions(r.Manifest, p.Task),
		InstructionsValidation: validateRequest(r.Manifest, p.Task).JobInstructions,
	}
	for _, t := range failures {
		job.Tests = append(job.Tests, t.ID())
	}
	for _, f := range input.files {
		job.Files = append(job.Files, f.Path)
	}
	if err := job.InstructionsValidation.Err(); err != nil {
		job.Status, job.Reason = InvalidInstructions, err.Error()
	} else if !input.hasEditable() {
		job.Status, job.Reason = NothingToEdit, "repair.allowed_files holds no committed UTF-8 file, other than tests, that fits repair.provider.max_input_bytes"
	} else if err := r.route(&job, p.Task); err != nil {
		job.Status, job.Reason = Unroutable, err.Error()
	}
	return job, input, nil
}

// route gives a job its model and its cost.
func (r *Repairer) route(job *Job, task string) error {
	output := int64(job.MaxOutputTokens)
	if job.Model = r.config().Provider.Model; job.Model == "" {
		choice, err := r.Manifest.Select(manifest.Request{Task: task, InputTokens: job.InputTokens, OutputTokens: output})
		job.Model, job.EstimatedCostUSD = choice.Model, choice.EstimatedCost
		return err
	}
	price, ok := r.Manifest.Price(job.Model)
	if !ok {
		return fmt.Errorf("%s has no price: add it under routing.tiers in %s", job.Model, manifest.File)
	}
	job.EstimatedCostUSD = price.Cost(job.InputTokens, 0, output)
	return nil
}

func jobID(commit, suite string) string { return digest([]byte(commit + ":" + suite))[:12] }
