package repair

import (
	"fmt"
	"time"
)

// Status is how an attempt ended.
type Status string

// The statuses that an attempt can store.
const (
	Verified           Status = "verified"            // patch.diff makes the tests pass
	VerificationFailed Status = "verification-failed" // the patch does not
	NotReproduced      Status = "not-reproduced"      // the reported tests pass on the commit
	SummaryRejected    Status = "summary-rejected"    // the summary breaks its register
	EditRejected       Status = "edit-rejected"       // an edit is not allowed
	Unreachable        Status = "unreachable"         // no connection to the provider
	Unauthorized       Status = "unauthorized"        // HTTP 401 or 403
	RateLimited        Status = "rate-limited"        // HTTP 429
	Truncated          Status = "truncated"           // the reply is incomplete
	TimedOut           Status = "timeout"             // no reply in time
	ProviderFailed     Status = "provider-failed"     // any other unusable reply
	// Interrupted is stored before the call, and stays if nothing replaces it.
	Interrupted Status = "interrupted"
)

// The statuses that only reading back gives.
const (
	Stale   Status = "stale"   // checked under another manifest, prompt or checker
	Invalid Status = "invalid" // its proof is missing or does not match
)

// recordFormat is raised when the texts that a record vouches for change, which makes older records [Stale].
const recordFormat = 2

// Result is the record of one attempt at a job.
type Result struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	Status Status `json:"status"`
	// Detail says why, unless the status is [Verified].
	Detail string    `json:"detail,omitempty"`
	At     time.Time `json:"at"`
	Commit string    `json:"commit"`
	Suite  string    `json:"suite"`
	Task   string    `json:"task"`
	// Model is the one that the provider says it used, else the one asked for.
	Model string `json:"model"`
	// Usage is nil when the provider reported none.
	Usage        *Usage   `json:"usage,omitempty"`
	Summary      string   `json:"summary,omitempty"`
	ChangedFiles []string `json:"changed_files,omitempty"`
	// Proofs maps each of the attempt's other files to its SHA-256.
	Proofs map[string]string `json:"proofs,omitempty"`
	Validations

	// Dir is the attempt's folder, and Patch the path of its verified patch.
	// They are filled in on reading, so the repository can move.
	Dir   string `json:"dir,omitempty"`
	Patch string `json:"patch,omitempty"`
}

// Usage is what the call took.
type Usage struct {
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
}

// Sound reports whether the record could be read back and proved.
func (r Result) Sound() bool { return r.Status != Stale && r.Status != Invalid }

// consumed reports whether a call may have been paid for, with nothing new
// known since.
func (r Result) consumed() bool {
	switch r.Status {
	case NotReproduced, Unreachable, Unauthorized, RateLimited, Stale:
		return false
	}
	return true
}

// ending is an error that ends an attempt with a status, as against a fault of
// the machine.
type ending struct {
	status Status
	detail string
}

func (e *ending) Error() string { return e.detail }

func end(status Status, format string, args ...any) error {
	return &ending{status, fmt.Sprintf(format, args...)}
}
