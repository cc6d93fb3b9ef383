// Package runner runs one agent on one brief in one folder, and reports what it
// said, what it used and whether a failure was the task's or the machine's.
//
// The agent is one of five known programs, whose event streams the package
// reads, a program that speaks the Agent Client Protocol, or any command that
// speaks the protocol of docs/runners.md.
package runner

import (
	"io"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/proc"
)

// Request describes one run of an agent.
type Request struct {
	Runner  string   // one of [Names], or the name given to Command or ACP
	Command []string // when set, it runs in place of any known program
	ACP     []string // likewise, and it speaks the Agent Client Protocol
	Model   string   // empty leaves the choice to the program
	Role    state.Role
	Brief   string
	// Resume continues an earlier session. If that cannot be done, the agent
	// starts afresh on Brief, which is no failure.
	Resume *Resume
	// Dir is the workspace. It must not be below a folder named .git, such as
	// .git/stile: Claude Code edits no file there, whatever it is allowed.
	Dir     string
	Scratch string   // an existing private folder outside the workspace
	RunsDir string   // the folder of the record, within Dir
	Env     []string // added to the environment

	// Subscription keeps from the agent an API key that it would bill instead.
	Subscription bool

	// MaxUSD stops an agent that reports its cost as it goes. Zero is no cap.
	MaxUSD float64
	// MaxTokens is the budget of the return, and is passed to a Command only:
	// the known programs' own limits would cut short the files they write.
	MaxTokens int
	Timeout   time.Duration // zero is no limit
	Sandbox   proc.Sandbox
	Tag       string // see [proc.Command]

	// Log receives what the agent says and does, one whole line a write.
	// Progress receives the running total whenever it changes. Either may be
	// nil, and they are never called at the same time or after Run returns.
	Log      io.Writer
	Progress func(Usage)
}

// Resume is a session to continue. It must have been held in the same Dir.
type Resume struct {
	Session    string
	SessionUSD float64 // as the session's last [Result] gave it
	Prompt     string  // sent in place of the brief
}

// Status says how an agent ended.
type Status string

// The ways in which an agent ends.
const (
	OK        Status = "ok" // it finished, which does not say that it did the work
	Failed    Status = "failed"
	HostFault Status = "host-fault" // any other task would have failed too
	TimedOut  Status = "timed-out"
)

// Fault is the kind of a [HostFault].
type Fault string

// The kinds of host fault.
const (
	FaultLogin     Fault = "login"
	FaultRateLimit Fault = "rate-limit"
	FaultMissing   Fault = "missing-program"
	FaultOther     Fault = "other"
)

// Result is what came of a [Request].
type Result struct {
	Status Status `json:"status"`
	Fault  Fault  `json:"fault,omitempty"`
	// Started is false when no model answered, so that nothing was spent.
	Started bool   `json:"started,omitempty"`
	Text    string `json:"text,omitempty"`  // the agent's last message: its return
	Error   string `json:"error,omitempty"` // one line for a person, unless Status is OK
	Session string `json:"session,omitempty"`
	Model   string `json:"model,omitempty"` // as the program reports it, else as requested
	Usage   Usage  `json:"usage,omitzero"`  // of this request alone, also in a resumed session
	Resumed bool   `json:"resumed,omitempty"`
	// SessionUSD is the whole session's cost by an ACP agent's account, from
	// which the next turn's is worked out.
	SessionUSD float64 `json:"session_usd,omitempty"`
}

// Usage is what an agent consumed, its sub-agents included. The fields mean
// the same for every program, whatever its own convention.
type Usage struct {
	TokensIn     int64    `json:"tokens_in,omitempty"`     // all input, cached or not
	TokensCached int64    `json:"tokens_cached,omitempty"` // the part of TokensIn read from a cache
	TokensOut    int64    `json:"tokens_out,omitempty"`    // reasoning included
	CostUSD      *float64 `json:"cost_usd,omitempty"`      // nil when the program gives no price
	Known        bool     `json:"known,omitempty"`         // whether tokens were reported
}
