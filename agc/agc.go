// Package agc implements the Agent Gate Contract, versions 0.1 and 0.2: the one
// JSON shape in which a gate tells an agent what it found and how to mend it.
package agc

import "encoding/json"

// Response is a gate's answer about one subject.
type Response struct {
	AGC      string    `json:"agc" oneof:"0.1 0.2"`
	ID       string    `json:"id,omitempty"`                // 0.2 only
	Related  []Link    `json:"related,omitempty" rule:"G4"` // 0.2 only
	Gate     Gate      `json:"gate"`
	Subject  Subject   `json:"subject"`
	Verdict  Verdict   `json:"verdict" oneof:"allow repaired block escalate"`
	Findings []Finding `json:"findings,omitempty"`
	Coverage Coverage  `json:"coverage"`
	Attempt  Attempt   `json:"attempt"`
	Carried  []string  `json:"carried,omitempty" unique:"true"` // ids of earlier findings, now closed
}

// Link points from a response to something related. It never affects the verdict.
type Link struct {
	Rel  string `json:"rel"`
	Type string `json:"type"`
	ID   string `json:"id"`
	Href string `json:"href,omitempty"`
}

// Gate names who answered. Its version changes with its rules.
type Gate struct {
	ID      string   `json:"id"`
	Kind    GateKind `json:"kind" oneof:"deterministic judgment"`
	Version string   `json:"version,omitempty"`
}

// GateKind says whether a gate computes or judges.
type GateKind string

// The kinds of gate.
const (
	Deterministic GateKind = "deterministic"
	Judgment      GateKind = "judgment"
)

// Subject is what was judged.
type Subject struct {
	Kind        SubjectKind `json:"kind" oneof:"tool-call diff commit artifact pull-request session"`
	Fingerprint string      `json:"fingerprint" min:"8"`
	Scope       []string    `json:"scope,omitempty"`
}

// SubjectKind is the sort of thing judged.
type SubjectKind string

// The kinds of subject.
const (
	SubjectToolCall    SubjectKind = "tool-call"
	SubjectDiff        SubjectKind = "diff"
	SubjectCommit      SubjectKind = "commit"
	SubjectArtifact    SubjectKind = "artifact"
	SubjectPullRequest SubjectKind = "pull-request"
	SubjectSession     SubjectKind = "session"
)

// Verdict is what happens to the subject.
type Verdict string

// The verdicts.
const (
	Allow    Verdict = "allow"
	Repaired Verdict = "repaired"
	Block    Verdict = "block"
	Escalate Verdict = "escalate"
)

// Finding is one violation. The same violation always has the same ID.
type Finding struct {
	ID       string   `json:"id"`
	Class    string   `json:"class"`
	Location string   `json:"location"`
	What     string   `json:"what"`
	Why      string   `json:"why"`
	Severity Severity `json:"severity" oneof:"blocking advisory"`
	Status   Status   `json:"status" oneof:"new still-open regressed"`
	Remedy   Remedy   `json:"remedy"`
	Check    Check    `json:"check"`
	// Criterion is the id of the AAC criterion that the finding is against. 0.2 only.
	Criterion string `json:"criterion,omitempty"`
}

// Severity says whether a finding stops the subject.
type Severity string

// The severities.
const (
	Blocking Severity = "blocking"
	Advisory Severity = "advisory"
)

// Status places a finding in its chain of rounds.
type Status string

// The statuses.
const (
	StatusNew       Status = "new"
	StatusStillOpen Status = "still-open"
	StatusRegressed Status = "regressed"
)

// Remedy says how to mend a finding. Kind decides which other fields it needs.
type Remedy struct {
	Kind      RemedyKind      `json:"kind" oneof:"rewrite generate patch command delegate decide"`
	Applied   bool            `json:"applied,omitempty"`         // the gate itself has applied it
	Input     json.RawMessage `json:"input,omitempty"`           // rewrite
	Tool      string          `json:"tool,omitempty"`            // generate
	Edits     []Edit          `json:"edits,omitempty" min:"1"`   // patch
	Run       string          `json:"run,omitempty"`             // command
	Role      string          `json:"role,omitempty"`            // delegate
	Authority string          `json:"authority,omitempty"`       // delegate
	Ask       string          `json:"ask,omitempty"`             // decide
	Options   []string        `json:"options,omitempty" min:"2"` // decide
}

// RemedyKind is a way of mending.
type RemedyKind string

// The kinds of remedy, strongest first.
const (
	RemedyRewrite  RemedyKind = "rewrite"
	RemedyGenerate RemedyKind = "generate"
	RemedyPatch    RemedyKind = "patch"
	RemedyCommand  RemedyKind = "command"
	RemedyDelegate RemedyKind = "delegate"
	RemedyDecide   RemedyKind = "decide"
)

// Edit replaces text in a file.
type Edit struct {
	Path    string `json:"path"`
	Find    string `json:"find"`
	Replace string `json:"replace" min:"0"`
}

// Check says how to tell that a finding is mended.
type Check struct {
	Kind      CheckKind `json:"kind" oneof:"command preview condition"`
	Run       string    `json:"run,omitempty"` // exits 0 once mended
	Condition string    `json:"condition,omitempty"`
}

// CheckKind is a way of checking.
type CheckKind string

// The kinds of check.
const (
	CheckCommand   CheckKind = "command"
	CheckPreview   CheckKind = "preview"
	CheckCondition CheckKind = "condition"
)

// Coverage says which classes the gate looked for, and what it left undecided.
type Coverage struct {
	Complete   bool     `json:"complete"`
	Classes    []string `json:"classes"`
	NotChecked []string `json:"not_checked,omitempty"`
}

// Attempt numbers a round, and says how many one scope may have.
type Attempt struct {
	N      int `json:"n"`
	Budget int `json:"budget"`
}
