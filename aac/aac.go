// Package aac implements the Agent Acceptance Contract, version 0.1: the list of
// criteria that builder and judge share before work starts.
package aac

import "github.com/stile/stile/agc"

// Version is the version of the contract format.
const Version = "0.1"

// Contract is one revision of the criteria for one piece of work.
type Contract struct {
	AAC       string `json:"aac" oneof:"0.1"`
	Identity  `json:"contract"`
	Subject   Subject     `json:"subject"`
	Authority Authority   `json:"authority"`
	Criteria  []Criterion `json:"criteria" min:"1"`
	Budget    Budget      `json:"budget"`
}

// Identity names a revision. ID stays the same across revisions, and
// Fingerprint covers the criteria alone.
type Identity struct {
	ID          string `json:"id"`
	Revision    int    `json:"revision"`
	Fingerprint string `json:"fingerprint"`
}

// Subject is what the criteria are about.
type Subject struct {
	Kind  agc.SubjectKind `json:"kind" oneof:"tool-call diff commit artifact pull-request session"`
	Scope []string        `json:"scope" min:"1"`
}

// Authority is the document from which the statements come.
type Authority struct {
	Kind AuthorityKind `json:"kind" oneof:"spec plan ticket other"`
	Ref  string        `json:"ref"`
}

// AuthorityKind is a sort of document.
type AuthorityKind string

// The kinds of authority.
const (
	AuthoritySpec   AuthorityKind = "spec"
	AuthorityPlan   AuthorityKind = "plan"
	AuthorityTicket AuthorityKind = "ticket"
	AuthorityOther  AuthorityKind = "other"
)

// Budget says how many rounds with an extension one revision may have.
type Budget struct {
	Extensions int `json:"extensions"`
}

// Criterion is one claim and the way to decide it.
type Criterion struct {
	ID           string        `json:"id"`
	Statement    string        `json:"statement"`
	Authority    string        `json:"authority,omitempty"`
	Kind         Kind          `json:"kind" oneof:"enumerable bounded structural judgment"`
	Class        string        `json:"class"`                  // of the AGC findings against it
	Cases        *Cases        `json:"cases,omitempty"`        // enumerable only
	Domain       *Domain       `json:"domain,omitempty"`       // bounded only
	Construction *Construction `json:"construction,omitempty"` // structural only
	Checks       []agc.Check   `json:"checks" min:"1"`
	Owner        string        `json:"owner,omitempty"` // who may extend it
}

// Kind is the shape of a claim.
type Kind string

// The kinds of criterion.
const (
	Enumerable Kind = "enumerable" // a finite list of cases
	Bounded    Kind = "bounded"    // a universal claim, limited to a corpus
	Structural Kind = "structural" // a closed list and an invariant over it
	Judgment   Kind = "judgment"   // decided by reading
)

// Kinds returns the four kinds.
func Kinds() []Kind { return []Kind{Enumerable, Bounded, Structural, Judgment} }

// File is a file at a known content.
type File struct {
	Artifact    string `json:"artifact,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Locate returns the location of a finding at one of the file's rows.
func (f File) Locate(row string) string { return f.Artifact + "@" + f.Fingerprint + "#" + row }

// Cases are an enumerable criterion's cases: either IDs or a file.
type Cases struct {
	IDs []string `json:"ids,omitempty" min:"1" unique:"true"`
	File
}

// Domain is the corpus to which a bounded criterion is limited.
type Domain struct {
	File
	Row string `json:"row"` // what a row is, and how to add one
}

// Construction is a structural criterion's closed list and its invariant.
type Construction struct {
	List      File   `json:"list"`
	Invariant string `json:"invariant"`
}

// File returns the file that the criterion pins, or nil if it has none.
func (c *Criterion) File() *File {
	switch {
	case c.Domain != nil:
		return &c.Domain.File
	case c.Construction != nil:
		return &c.Construction.List
	case c.Cases != nil && c.Cases.Artifact != "":
		return &c.Cases.File
	}
	return nil
}

// ByClass returns the criterion whose failures have the class, or nil.
func (c *Contract) ByClass(class string) *Criterion {
	for i := range c.Criteria {
		if c.Criteria[i].Class == class {
			return &c.Criteria[i]
		}
	}
	return nil
}

// Classes returns the class of each criterion, in order.
func (c *Contract) Classes() []string {
	classes := make([]string, len(c.Criteria))
	for i, criterion := range c.Criteria {
		classes[i] = criterion.Class
	}
	return classes
}
