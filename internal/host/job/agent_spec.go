package job

import "github.com/stile/stile/internal/format/state"

// Agent is the part of a [runner.Request] that does not depend on the workspace.
type Agent struct {
	Runner       string     `json:"runner,omitempty"`
	Command      []string   `json:"command,omitempty"`
	ACP          []string   `json:"acp,omitempty"`
	Model        string     `json:"model,omitempty"`
	Role         state.Role `json:"role,omitempty"`
	Brief        string     `json:"brief,omitempty"`
	Env          []string   `json:"env,omitempty"`
	MaxUSD       float64    `json:"max_usd,omitempty"` // over all attempts
	MaxTokens    int        `json:"max_tokens,omitempty"`
	Subscription bool       `json:"subscription,omitempty"`

	// Tells has a digest of each part of Brief that need not be said twice, by name.
	Tells map[string]string `json:"tells,omitempty"`
	// Session is continued with FollowUp in place of Brief, if the job gets its
	// workspace and the program still has it.
	Session  *Session `json:"session,omitempty"`
	FollowUp string   `json:"follow_up,omitempty"`
}

// Session is a conversation that an agent's program keeps on this machine.
type Session struct {
	ID     string `json:"id"`
	Runner string `json:"runner"`
	Model  string `json:"model,omitempty"` // as it was asked for
	// Dir is its workspace. Continued elsewhere, the agent would use the paths
	// that it remembers, which by then may be another job's.
	Dir  string            `json:"dir"`
	USD  float64           `json:"usd,omitempty"`  // see [runner.Result.SessionUSD]
	Told map[string]string `json:"told,omitempty"` // the Tells of its jobs so far
}
