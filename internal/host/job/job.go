// Package job runs an agent or a list of checks on a commit, and stores what
// came of it in the repository.
//
// A job is finished once its result is a commit under refs/stile/jobs/: the
// message is the [Result] as JSON, the tree is the agent's files, and the parent
// is the commit that the job ran on.
package job

import (
	"context"
	"errors"
	"time"

	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/runner"
	"github.com/stile/stile/internal/host/secret"
)

// Service is where jobs run. It is all that a fleet replaces.
type Service interface {
	// Start starts a job, unless it is running or finished. The job outlives ctx.
	Start(ctx context.Context, spec Spec) error
	// Wait returns a job's result, also one that an earlier process stored. If ctx
	// ends first, the job goes on. With [ErrLost], the result holds what is known
	// to have been spent.
	Wait(ctx context.Context, id string) (Result, error)
	// Cancel has a job end. It still stores its files, as [Cancelled].
	Cancel(ctx context.Context, id string) error
}

// Reporter is a [Service] that can say what keeps a job waiting.
type Reporter interface {
	// Report has it call a function with each such line, from any goroutine.
	Report(to func(string))
}

// What [Service.Wait] says of a job that has no result and is not running.
var (
	ErrUnknown = errors.New("the job was never started")
	ErrLost    = errors.New("the job died with its engine")
)

// Spec describes a job. A zero limit is no limit.
type Spec struct {
	ID      string   `json:"id"`             // "<slug>/<name>"
	Commit  string   `json:"commit"`         // what is checked out
	Base    string   `json:"base,omitempty"` // Commit, without the earlier work that the job continues
	Setup   string   `json:"setup,omitempty"`
	Copy    []string `json:"copy,omitempty"`
	RunsDir string   `json:"runs_dir,omitempty"` // the folder of all runs; "" means "runs"
	Sandbox string   `json:"sandbox,omitempty"`
	// Named are files that are taken from the agent even where git would ignore them.
	Named []string `json:"named,omitempty"`
	// Prefer is the folder of the workspace to use, if that one is free.
	Prefer string `json:"prefer,omitempty"`
	// Withheld names variables that hold secrets of Stile's own, which nothing in the job inherits.
	Withheld []string `json:"withheld,omitempty"`

	Timeout      time.Duration `json:"timeout,omitempty"`       // of each attempt of the agent
	CheckTimeout time.Duration `json:"check_timeout,omitempty"` // of setup, and of each run of a check
	Backoff      time.Duration `json:"backoff,omitempty"`       // the whole wait on host faults; zero tries once

	// A job has an agent or checks, never both: checks run in a clean workspace.
	// With neither it only tries Setup.
	Agent  *Agent  `json:"agent,omitempty"`
	Checks []Check `json:"checks,omitempty"`
}

// NewSpec describes a job on a commit, with the manifest's settings.
func NewSpec(m *manifest.Manifest, runsDir, id, commit string) Spec {
	return Spec{
		ID: id, Commit: commit, Base: commit, Copy: m.Copy, RunsDir: runsDir, Sandbox: m.Sandbox,
		Timeout: m.Timeout, CheckTimeout: m.CheckTimeout, Backoff: m.Backoff, Withheld: secret.Variables(m),
	}
}

// Check is a command line that passes by exiting 0.
type Check struct {
	ID   string `json:"id"`
	Run  string `json:"run"`
	Once bool   `json:"once,omitempty"` // a failure is not run again
	// Report is a pattern for the report files that the command writes (test_report).
	Report string `json:"report,omitempty"`
}

// Status says how a job ended.
type Status string

// The ways in which a job ends.
const (
	OK          Status = "ok" // the agent finished, or the checks ran, whatever they found
	Failed      Status = "failed"
	TimedOut    Status = "timed-out"
	HostFault   Status = "host-fault" // any other job would have failed too
	SetupFailed Status = "setup-failed"
	Cancelled   Status = "cancelled"
)

// Result is what came of a job. Once stored, it holds no secret.
type Result struct {
	ID     string `json:"id"`
	Commit string `json:"commit"`
	Base   string `json:"base,omitempty"`
	Tree   string `json:"tree,omitempty"` // the agent's files; if none ran, Commit's

	Status Status       `json:"status"`
	Fault  runner.Fault `json:"fault,omitempty"` // the kind of a HostFault
	Error  string       `json:"error,omitempty"` // one line for a person, unless Status is OK

	Started  bool         `json:"started,omitempty"`  // a model answered, so money may have been spent
	Attempts int          `json:"attempts,omitempty"` // more than one after a host fault or a lost worker
	Text     string       `json:"text,omitempty"`     // the agent's return
	Session  string       `json:"session,omitempty"`
	Model    string       `json:"model,omitempty"`
	Usage    runner.Usage `json:"usage,omitzero"` // of all attempts
	// Continuable is the agent's session as the job left it, or nil if it has none.
	Continuable *Session `json:"continuable,omitempty"`
	Nested      []string `json:"nested,omitempty"` // repositories inside the workspace that Tree leaves out
	// Leaks are the secrets that the agent put in files outside the record. Tree has them masked.
	Leaks []Leak `json:"leaks,omitempty"`

	Setup  *CheckResult  `json:"setup,omitempty"` // nil if there is none, or it was not repeated
	Checks []CheckResult `json:"checks,omitempty"`
}

// CheckResult is what came of a check.
type CheckResult struct {
	ID  string `json:"id"`
	Run string `json:"run"`
	// Exit is 0 exactly if the check passed, so never for one that Stile ended.
	Exit         int  `json:"exit"`
	TimedOut     bool `json:"timed_out,omitempty"`
	Flooded      bool `json:"flooded,omitempty"`
	LeftChildren bool `json:"left_children,omitempty"`
	// Flaky says that what failed at first passed when it was run again. Exit and
	// Tests are then those of the second run, and Output is that of the first.
	Flaky  bool   `json:"flaky,omitempty"`
	Output string `json:"output,omitempty"` // both streams; of a long one, the head and the tail
	// Tests is read from the whole output. It may hold failures although Exit is 0.
	Tests testrun.Report `json:"tests,omitzero"`
}

// Passed reports whether the check exited with 0.
func (c CheckResult) Passed() bool { return c.Exit == 0 }

// CannotStart reports whether a program was missing or not executable, which
// says nothing about the code that was to be checked.
func (c CheckResult) CannotStart() bool {
	return c.Exit == proc.CodeNotFound || c.Exit == proc.CodeNotExecutable
}
