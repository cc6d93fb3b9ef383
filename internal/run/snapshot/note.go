package snapshot

import (
	"encoding/json"
	"path"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/host/manifest"
)

// JobNote is what the record keeps of a job beside its ledger entry.
type JobNote struct {
	Job string `json:"job"`
	// Return is the agent's last message, cut to a bound.
	Return string `json:"return,omitempty"`
	// BriefCheck and ReturnCheck say whether each kept to its text register.
	BriefCheck  *manifest.Validation `json:"brief_validation,omitempty"`
	ReturnCheck *manifest.Validation `json:"return_validation,omitempty"`
	// LeftOut lists the paths that the agent changed and the engine did not take.
	LeftOut []string `json:"left_out,omitempty"`
	// Findings are the slips that the engine repaired, and the reasons for a bounce.
	Findings []agc.Finding `json:"findings,omitempty"`
}

// NotePath returns where a job's note is, within its run's folder.
func NotePath(job string) string { return JobsDir + path.Base(job) + ".json" }

// Note returns a job's note. One that is missing or unreadable is empty, as
// nothing is decided by it.
func (l *Loader) Note(s *Snapshot, job string) JobNote {
	note := JobNote{Job: job}
	if raw, err := l.Read(s, NotePath(job)); err == nil {
		_ = json.Unmarshal(raw[NotePath(job)], &note)
	}
	return note
}
