package agc

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Diagnostic is a broken rule of AGC or of AAC.
type Diagnostic struct {
	File      string // the document's name
	Line, Col int    // from 1
	Path      string // a JSON pointer, or "$" for the whole document
	Rule      string // such as "G7" or "A12"
	Message   string
	Warning   bool // a warning leaves the document valid
}

func (d Diagnostic) String() string {
	at := Location{Path: d.File, Line: d.Line, Col: d.Col}
	return fmt.Sprintf("%s: %s [%s]", strings.TrimPrefix(at.String(), ":"), d.Message, classOf(d.Rule))
}

// Diagnostics is what a validator found, in the order of its rules.
type Diagnostics []Diagnostic

// Err returns nil if there is nothing worse than a warning, and otherwise an
// error that tells the first fault and counts the rest.
func (ds Diagnostics) Err() error {
	faults := slices.DeleteFunc(slices.Clone(ds), func(d Diagnostic) bool { return d.Warning })
	switch len(faults) {
	case 0:
		return nil
	case 1:
		return errors.New(faults[0].String())
	}
	return fmt.Errorf("%s, and %d more", faults[0], len(faults)-1)
}

// Findings returns the diagnostics as findings for [NewResponse], each handed to
// the document's author. A finding's reason is the text of its rule, if given.
func (ds Diagnostics) Findings(rules ...Rule) []Finding {
	findings := make([]Finding, len(ds))
	for i, d := range ds {
		f := Finding{
			Class:    classOf(d.Rule),
			Location: Location{Path: d.File, Line: d.Line, Col: d.Col, Anchor: d.Path}.String(),
			What:     d.Message,
			Why:      "The document breaks rule " + d.Rule + ".",
			Severity: Blocking,
			Status:   StatusNew,
			Remedy:   Remedy{Kind: RemedyDelegate, Role: "author"},
			Check:    Check{Kind: CheckPreview},
		}
		if at := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == d.Rule }); at >= 0 {
			f.Why = rules[at].Text
		}
		if d.Warning {
			f.Severity = Advisory
		}
		findings[i] = f
	}
	return findings
}
