package aac

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stile/stile/agc"
)

// ReadFunc returns the content of a file that a contract pins, if it is at hand.
// A nil ReadFunc has no files.
type ReadFunc func(path string) ([]byte, bool)

// Standing is how a finding relates to a contract.
type Standing string

// The standings.
const (
	Advisory  Standing = "advisory"  // it does not block
	Against   Standing = "against"   // a declared case fails: for the builder
	Extension Standing = "extension" // it goes beyond the contract: for the owner
)

// Classification is a finding's place under a contract.
type Classification struct {
	Standing  Standing
	Criterion *Criterion // of the finding's class; nil if there is none
	Reason    string     // why it is an extension
}

// Classifier sorts findings under one contract. It is not safe for concurrent use.
type Classifier struct {
	read    ReadFunc
	classes map[string]*Criterion
	cases   map[*Criterion]map[string]bool
}

// NewClassifier returns a classifier for a valid contract. Where read gives a
// file at its declared fingerprint, a cited row must really be in it; otherwise
// the citation is taken at its word.
func NewClassifier(c *Contract, read ReadFunc) *Classifier {
	classes := make(map[string]*Criterion, len(c.Criteria))
	for i := range c.Criteria {
		classes[c.Criteria[i].Class] = &c.Criteria[i]
	}
	return &Classifier{read: read, classes: classes, cases: map[*Criterion]map[string]bool{}}
}

// Classify says whether a finding is for the builder or for an owner.
func (k *Classifier) Classify(f agc.Finding) Classification {
	c := Classification{Standing: Against, Criterion: k.classes[f.Class]}
	switch {
	case !f.Blocks():
		c.Standing = Advisory
	case c.Criterion == nil:
		c.Reason = fmt.Sprintf("no criterion has the class %q", f.Class)
	case c.Criterion.Kind == Enumerable || c.Criterion.Kind == Bounded:
		c.Reason = k.undeclared(c.Criterion, f.Location)
	}
	if c.Reason != "" {
		c.Standing = Extension
	}
	return c
}

// undeclared says why a location is not one of a criterion's cases, or returns "".
func (k *Classifier) undeclared(c *Criterion, location string) string {
	known, file := k.declared(c), c.File()
	if file == nil {
		for rest, more := location, true; more; _, rest, more = strings.Cut(rest, "#") {
			if known[rest] {
				return ""
			}
		}
		return fmt.Sprintf("%q is not one of the cases of %s", location, c.ID)
	}
	switch row, ok := strings.CutPrefix(location, file.Locate("")); {
	case !ok || row == "":
		return fmt.Sprintf("%q is not a row of %s at %s", location, file.Artifact, file.Fingerprint)
	case known != nil && !known[row]:
		return fmt.Sprintf("%s has no row %q", file.Artifact, row)
	}
	return ""
}

// declared returns the names of a criterion's cases, or nil if they are in a
// file that is not at hand.
func (k *Classifier) declared(c *Criterion) map[string]bool {
	known, cached := k.cases[c]
	if cached {
		return known
	}
	if file := c.File(); file == nil {
		known = map[string]bool{}
		for _, id := range c.Cases.IDs {
			known[id] = true
		}
	} else if content, ok := k.read.pinned(*file); ok {
		known = map[string]bool{}
		for _, row := range Rows(content) {
			// Other tools cite any row by its line, as in "row:41".
			known[row.ID], known["row:"+strconv.Itoa(row.Line)] = true, true
		}
	}
	k.cases[c] = known
	return known
}

// pinned returns a file's content if it still has its declared fingerprint.
func (read ReadFunc) pinned(file File) ([]byte, bool) {
	if read == nil {
		return nil, false
	}
	content, ok := read(file.Artifact)
	return content, ok && agc.Fingerprint(content) == file.Fingerprint
}
