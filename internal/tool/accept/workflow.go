package accept

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
)

// gateVariable is the repository variable that holds the command for a preview
// check, when neither the check nor the caller gives one.
const gateVariable = "STILE_PREVIEW_GATE"

// WorkflowOptions are what a contract does not say about its CI.
type WorkflowOptions struct {
	Setup string // a command that prepares each job's checkout
	Gate  string // the command for a preview check that names none
}

// Workflow returns a GitHub Actions workflow with one job for each command or
// preview check of a contract. A job first makes sure that the file which its
// criterion pins has not moved. The jobs do not need Stile.
func Workflow(contract *aac.Contract, opts WorkflowOptions) ([]byte, error) {
	w := workflow{ids: map[string]bool{}}
	w.linef(0, "# Written by stile accept ci from revision %d, %s. Write it again for each revision.", contract.Revision, contract.Fingerprint)
	w.linef(0, "name: %s", literal("Acceptance: "+contract.ID))
	w.linef(0, "on: [push, pull_request]")
	w.linef(0, "permissions:")
	w.linef(1, "contents: read")
	w.linef(0, "defaults:")
	w.linef(1, "run:")
	w.linef(2, "shell: sh {0}") // without -e, as the checks run everywhere else
	w.linef(0, "jobs:")
	for _, c := range contract.Criteria {
		for _, check := range c.Checks {
			if check.Kind != agc.CheckCondition {
				w.job(c, check, opts)
			}
		}
	}
	if len(w.ids) == 0 {
		return nil, fault.Usagef("contract %q has only conditions, which a judge decides, so there is no job to write", contract.ID)
	}
	return w.Bytes(), nil
}

type workflow struct {
	bytes.Buffer
	ids map[string]bool
}

func (w *workflow) linef(depth int, format string, args ...any) {
	fmt.Fprintf(w, strings.Repeat("  ", depth)+format+"\n", args...)
}

func (w *workflow) step(name, run string) {
	w.linef(3, "- name: %s", literal(name))
	w.linef(4, "run: %s", literal(run))
}

func (w *workflow) job(c aac.Criterion, check agc.Check, opts WorkflowOptions) {
	id, name := w.jobID(string(check.Kind)+"-"+c.ID), c.ID
	if check.Kind == agc.CheckPreview {
		name += " (preview)"
	}
	w.linef(1, "%s:", id)
	w.linef(2, "name: %s", literal(name))
	w.linef(2, "runs-on: ubuntu-latest")
	w.linef(2, "steps:")
	w.linef(3, "- uses: actions/checkout@v5")
	w.linef(4, "with:")
	w.linef(5, "persist-credentials: false")
	if file := c.File(); file != nil {
		w.step("Pin "+file.Artifact+" at "+file.Fingerprint, fmt.Sprintf(
			`test "sha256:$(sha256sum <%s | cut -c1-12)" = %s || { echo 'The file has moved without a new revision of the contract.'; exit 1; }`,
			shellQuote(file.Artifact), file.Fingerprint))
	}
	if opts.Setup != "" {
		w.step("Set up", opts.Setup)
	}
	if run := cmp.Or(check.Run, opts.Gate); run != "" {
		w.step("Run the "+string(check.Kind)+" check", run)
		return
	}
	w.step("Run the gate in preview mode", `sh -c "${GATE:?set the repository variable `+gateVariable+` to the preview command of the gate}"`)
	w.linef(4, "env:")
	w.linef(5, "GATE: ${{ vars.%s }}", gateVariable)
}

// jobID returns an unused id in the letters that GitHub allows.
func (w *workflow) jobID(name string) string {
	const longest = 80
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	stem := strings.Join(words, "-")
	stem = stem[:min(len(stem), longest)]
	id := stem
	if w.ids[id] {
		// No stem has an underscore, and no two jobs have the same number.
		id += "_" + strconv.Itoa(len(w.ids)+1)
	}
	w.ids[id] = true
	return id
}

// literal returns text as a YAML string in which GitHub evaluates no expression.
// YAML's double-quoted escapes include all of Go's.
func literal(text string) string {
	return strconv.Quote(strings.ReplaceAll(text, "${{", "${{ '$' }}{{"))
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
