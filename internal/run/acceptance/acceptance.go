// Package acceptance holds builder and judge to one standard. It compiles a
// run's criteria into AAC contracts, turns a judge's review into an AGC round,
// and applies an owner's answer to a finding that goes beyond the contract.
//
// It is pure: the caller reads files, runs commands and commits what is to be
// stored. A unit of work is a task, named by its id, or [RunUnit].
package acceptance

import (
	"fmt"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
)

// RunUnit is the unit that stands for the whole run.
const RunUnit = "run"

// Names inside a run's folder.
const (
	FileName  = "acceptance.yaml"
	ChainsDir = "acceptance"
	ProbesDir = "probes"
)

// The criteria that no spec declares. Each id is also the criterion's class.
const (
	Regression = "regression" // the manifest's test command passes
	Defect     = "defect"     // the changed code has no concrete defect
	Intent     = "intent"     // in a patch run, the brief is met
)

// Undeclared is the class of a blocking finding that no criterion covers.
const Undeclared = "undeclared"

// commandCase is the one case of a criterion that is nothing but a command.
const commandCase = "command"

// slip returns a blocking finding that hands a file back to the role that wrote it.
func slip(class string, at agc.Location, role state.Role, why, format string, args ...any) agc.Finding {
	return agc.Finding{
		ID:       agc.FindingID("acceptance", class, at),
		Class:    class,
		Location: at.String(),
		What:     fmt.Sprintf(format, args...),
		Why:      why,
		Severity: agc.Blocking,
		Status:   agc.StatusNew,
		Remedy:   delegate(role),
		Check:    agc.Check{Kind: agc.CheckPreview},
	}
}

func delegate(role state.Role) agc.Remedy {
	return agc.Remedy{Kind: agc.RemedyDelegate, Role: string(role)}
}
