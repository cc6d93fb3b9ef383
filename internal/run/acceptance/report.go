package acceptance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
)

// Command is one shell command that decides a criterion. It passes by exiting 0.
type Command struct {
	ID        string // unique in its list
	Criterion string
	Run       string
	Probe     bool // a judge wrote it
}

// Status is how a command ended.
type Status string

// The statuses.
const (
	Passed      Status = "passed"
	Failed      Status = "failed"
	TimedOut    Status = "timed-out"
	CannotStart Status = "cannot-start"
)

// StatusOf tells how a command ended from its shell's exit code.
func StatusOf(exit int, timedOut bool) Status {
	const notExecutable, notFound = 126, 127
	switch {
	case timedOut:
		return TimedOut
	case exit == 0:
		return Passed
	case exit == notExecutable || exit == notFound:
		return CannotStart
	}
	return Failed
}

// Result is what came of one command.
type Result struct {
	ID        string `json:"id"`
	Criterion string `json:"criterion,omitempty"`
	Run       string `json:"run"`
	Probe     bool   `json:"probe,omitempty"`
	Status    Status `json:"status"`
	Exit      int    `json:"exit"`
	Flaky     bool   `json:"flaky,omitempty"`    // it failed, then passed on the same tree
	Advisory  bool   `json:"advisory,omitempty"` // its failure stops nothing
	Output    string `json:"output,omitempty"`   // what fits the evidence bounds
	Evidence  string `json:"evidence,omitempty"` // a pointer to the rest
}

// Result returns the command's result, as yet without output.
func (c Command) Result(exit int, timedOut bool) Result {
	return Result{ID: c.ID, Criterion: c.Criterion, Run: c.Run, Probe: c.Probe, Status: StatusOf(exit, timedOut), Exit: exit}
}

// Blocks reports whether the result keeps work from landing.
func (r Result) Blocks() bool { return r.Status != Passed && !r.Advisory }

// Summary says in a clause how the command ended.
func (r Result) Summary() string {
	switch {
	case r.Status == Passed && r.Flaky:
		return "passed on a rerun (flaky)"
	case r.Status == Passed:
		return "passed"
	case r.Status == TimedOut:
		return "timed out"
	case r.Status == CannotStart:
		return fmt.Sprintf("cannot start: a program is missing or not executable (exit %d)", r.Exit)
	}
	return fmt.Sprintf("failed (exit %d)", r.Exit)
}

// Finding returns a result that did not pass as a finding for the builder.
func (r Result) Finding() agc.Finding {
	class := cmp.Or(r.Criterion, r.ID)
	f := agc.Finding{
		ID:       agc.FindingID("checks", class, agc.Location{Path: r.ID}),
		Class:    class,
		Location: r.ID,
		What:     fmt.Sprintf("`%s` %s.", oneLine(r.Run), r.Summary()),
		Why:      cmp.Or(strings.TrimSpace(r.Output+"\n"+r.Evidence), "It printed nothing."),
		Severity: agc.Blocking,
		Status:   agc.StatusNew,
		Remedy:   delegate(state.Implementer),
		Check:    agc.Check{Kind: agc.CheckCommand, Run: r.Run},
	}
	if r.Advisory {
		f.Severity = agc.Advisory
	}
	return f
}

// Report is a done report: the engine's own run of a contract's commands on one
// state of the code.
type Report struct {
	Unit     string   `json:"unit"`
	Contract string   `json:"contract"` // its fingerprint
	Revision int      `json:"revision"`
	Job      string   `json:"job,omitempty"`
	Commit   string   `json:"commit,omitempty"`
	Code     string   `json:"code,omitempty"` // digest of the code checked
	Key      string   `json:"key,omitempty"`  // digest of all that decides the results
	Setup    *Result  `json:"setup,omitempty"`
	Results  []Result `json:"results,omitempty"`
}

// all returns the results, after that of setup if it ran.
func (r Report) all() []Result {
	if r.Setup == nil {
		return r.Results
	}
	setup := *r.Setup
	setup.ID = cmp.Or(setup.ID, "setup")
	return append([]Result{setup}, r.Results...)
}

// Passed reports whether setup and every command passed, advisory ones aside.
func (r Report) Passed() bool { return !slices.ContainsFunc(r.all(), Result.Blocks) }

// Excuse makes a failed regression advisory if the same command was already red
// on the base. A nil base excuses nothing.
func (r *Report) Excuse(base *Report) {
	for i, result := range r.Results {
		if base == nil || result.ID != Regression || result.Status == Passed {
			continue
		}
		r.Results[i].Advisory = slices.ContainsFunc(base.Results, func(before Result) bool {
			return before.ID == Regression && before.Run == result.Run && before.Status != Passed
		})
	}
}

// Findings returns what the builder must mend: one finding for each result that
// blocks, with the command's output as its reason.
func (r Report) Findings() []agc.Finding {
	var findings []agc.Finding
	for _, result := range r.all() {
		if result.Blocks() {
			findings = append(findings, result.Finding())
		}
	}
	return findings
}

// Text renders the report for a brief: a line for each command, and the output
// of those that did not pass.
func (r Report) Text() string {
	var b strings.Builder
	for _, result := range r.all() {
		fmt.Fprintf(&b, "- %s: %s: `%s`", result.ID, result.Summary(), oneLine(result.Run))
		if result.Advisory && result.Status != Passed {
			b.WriteString(" (advisory: red before this work)")
		}
		b.WriteByte('\n')
		if result.Status != Passed {
			for line := range strings.Lines(strings.TrimSpace(result.Output)) {
				fmt.Fprintf(&b, "    %s\n", strings.TrimRight(line, "\r\n"))
			}
		}
		if result.Evidence != "" {
			fmt.Fprintf(&b, "  %s\n", result.Evidence)
		}
	}
	return b.String()
}

// OnlyProbesFail reports whether the judges' probes, which may be wrong, are all
// that keeps the work from passing.
func (r Report) OnlyProbesFail() bool {
	return !r.Passed() && !slices.ContainsFunc(r.all(), func(result Result) bool { return result.Blocks() && !result.Probe })
}
