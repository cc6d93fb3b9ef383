// Package manifest loads stile.yaml and answers what it decides: which runner
// and model take a role, at what price, and in which text register.
package manifest

import (
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/proc"
)

// The files that [Load] reads, relative to the top of the repository.
const (
	File          = "stile.yaml"
	LocalFile     = "stile.local.yaml"
	StandardsFile = ".standards.yaml"
	RoutingFile   = ".config/models/routing.yaml"
)

// Manifest is a repository's configuration, with defaults filled in.
type Manifest struct {
	// Runner takes every role that Roles and Routing leave open. Empty means
	// that nobody has chosen one.
	Runner  string
	Roles   map[state.Role]Role
	Runners map[string]Runner

	// Copy lists ignored paths that are copied into each workspace.
	Copy []string
	// Setup and Test are shell lines; empty means none.
	Setup, Test string
	// TestReport is a path or glob of the JUnit XML that checks write, if any.
	TestReport string

	// Notify is a shell line that is run for each new inbox item, and
	// NotifyWebhookEnv names the variable with a URL to post the item to.
	Notify, NotifyWebhookEnv string
	Land                     Landing

	Billing Billing
	// BudgetUSD and BudgetJobs are the default limits of one run.
	BudgetUSD  float64
	BudgetJobs int
	// DailyBudgetUSD and DailyJobs limit all runs together; zero is no limit.
	DailyBudgetUSD float64
	DailyJobs      int

	// Jobs is how many jobs may run at once.
	Jobs                  int
	Timeout, CheckTimeout time.Duration
	// Backoff is the total wait on a host fault before a person is asked.
	Backoff time.Duration

	// Approvers and Sandbox are to be trusted only in a manifest that was read
	// from the default branch. They never come from [LocalFile].
	Approvers []Approver
	// Sandbox is a kind of [proc.Sandbox].
	Sandbox string

	Register    Policy
	Routing     Routing
	Readability Readability
	// Schedules is keyed by [ScheduleHistorian] or [ScheduleRepair].
	Schedules map[string]Schedule
	Repair    Repair
	Push      bool
	// RunsDir and BranchPrefix are empty unless written.
	RunsDir, BranchPrefix string

	// Files names the files that contributed, in the order they were applied.
	Files []string
	// Ignored says what was written in a place where it has no effect.
	Ignored []string
	// Digest is the hex SHA-256 of the text of Files, joined by NUL.
	Digest string
}

// Role is what the manifest says about one role. Any field may be empty.
type Role struct {
	Runner, Model string
	// Task is the role's routing label, in place of its name.
	Task string
	// Instructions is a file of the repository whose text joins the role's brief.
	Instructions string
}

// Landing says how runs are merged into their base.
type Landing struct {
	Record RecordPlace
}

// RecordPlace is where a landed run's record is kept.
type RecordPlace string

// The places for a record.
const (
	RecordOnBase   RecordPlace = "base"   // merged with the code
	RecordOnBranch RecordPlace = "branch" // on a branch of its own
)

// Runner is an agent program of the repository's own. One field is set.
type Runner struct {
	Command []string // reads a brief on stdin
	ACP     []string // speaks the Agent Client Protocol
}

// Approver is a person whose signature counts.
type Approver struct {
	Name string
	// Key is an SSH public key, as in an authorized_keys file.
	Key string
	// Gates are those that the person may decide; empty means all.
	Gates []state.GateID
}

// Billing says what a run's limit counts.
type Billing string

// The kinds of billing.
const (
	Metered      Billing = "metered"      // dollars
	Subscription Billing = "subscription" // jobs
)

// Readability says how the rules that need judgment are applied.
type Readability string

const (
	readabilityDefault Readability = "default"
	readabilityStrict  Readability = "strict"
)

// Strict reports whether advisory findings block.
func (r Readability) Strict() bool { return r == readabilityStrict }

// What can be scheduled.
const (
	ScheduleHistorian = "historian"
	ScheduleRepair    = "repair"
)

// Schedule is work that recurs without a run.
type Schedule struct {
	Every time.Duration
	// CostLimitUSD limits one occurrence; zero is no limit of its own.
	CostLimitUSD float64
	Enabled      bool
}

// Default returns the manifest of a repository that has none.
func Default() *Manifest {
	return &Manifest{
		Roles:        map[state.Role]Role{},
		Runners:      map[string]Runner{},
		Billing:      Metered,
		Land:         Landing{Record: RecordOnBase},
		BudgetUSD:    20,
		BudgetJobs:   40,
		Jobs:         2,
		Timeout:      30 * time.Minute,
		CheckTimeout: 10 * time.Minute,
		Backoff:      7 * time.Second,
		Sandbox:      proc.Auto,
		Register:     defaultPolicy(),
		Routing:      defaultRouting(),
		Readability:  readabilityDefault,
		Schedules:    map[string]Schedule{},
		Repair: Repair{
			Task:          "ci_debugging",
			MaxCostUSD:    1,
			MaxPatchBytes: 64 << 10,
			Provider:      defaultProvider(),
		},
		Digest: digest(nil),
	}
}
