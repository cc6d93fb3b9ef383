package acceptance

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/text/words"
)

// Command is one shell command that decides a criterion. It passes by exiting 0.
type Command struct {
	ID        string // unique in its list
	Criterion string
	Run       string
	Probe     bool // a judge wrote it
}

// ReadsProbes reports whether the command needs the judges' files.
func (c Command) ReadsProbes() bool { return c.Probe || strings.Contains(c.Run, ProbesDir+"/") }

// Status is how a command ended.
type Status string

// The statuses.
const (
	Passed      Status = "passed"
	Altered     Status = "altered" // it passes, but its tests are not the base's, for reasons given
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
	Output    string `json:"output,omitempty"`   // of a failure, what fits the evidence bounds
	Evidence  string `json:"evidence,omitempty"` // a pointer to the rest
	Digest    string `json:"digest,omitempty"`   // of the output, where that is not kept

	// Tests is nil if no test runner was recognised, so that only the exit code is known.
	Tests *testrun.Counts `json:"tests,omitempty"`
	// EndedEarly says that the runner stopped before its last test, as after a panic.
	EndedEarly bool          `json:"ended_early,omitempty"`
	Findings   []TestFinding `json:"findings,omitempty"`
	// Excused names the tests that fail as they do on the base.
	Excused []string `json:"excused,omitempty"`
	// Deferred says that it cannot pass until the run's other tasks are built.
	Deferred bool `json:"deferred,omitempty"`
}

// Result returns the command's result, as yet without output.
func (c Command) Result(exit int, timedOut bool) Result {
	return Result{ID: c.ID, Criterion: c.Criterion, Run: c.Run, Probe: c.Probe, Status: StatusOf(exit, timedOut), Exit: exit}
}

// Fails reports whether the command or its tests failed, even if that is advisory.
func (r Result) Fails() bool { return r.Status != Passed && r.Status != Altered }

// Blocks reports whether the result keeps work from landing.
func (r Result) Blocks() bool { return r.Fails() && !r.Advisory }

// Altered reports whether the result stands only because reasons were given for its findings.
func (r Result) Altered() bool {
	return len(r.Findings) > 0 && !slices.ContainsFunc(r.Findings, TestFinding.Blocks) && !r.Blocks()
}

// Summary says in a clause how the command ended.
func (r Result) Summary() string {
	switch {
	case r.Status == Passed && r.Flaky:
		return "passed on a rerun (flaky)"
	case r.Status == Passed:
		return "passed"
	case r.Status == Altered:
		return "passes only as altered"
	case r.Status == TimedOut:
		return "timed out"
	case r.Status == CannotStart:
		return fmt.Sprintf("cannot start: a program is missing or not executable (exit %d)", r.Exit)
	case r.Exit == 0 && (r.Tests == nil || r.Tests.Failed == 0):
		return "exits 0, but is not proved"
	case r.Exit == 0:
		return "failed, although it exits 0"
	}
	return fmt.Sprintf("failed (exit %d)", r.Exit)
}

// Basis says in a clause what the result rests on: "12 tests ran, 1 skipped", or
// "by exit code only".
func (r Result) Basis() string {
	if r.Tests == nil {
		return "by exit code only"
	}
	text := words.Count(r.Tests.Ran(), "test") + " ran"
	if r.Tests.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", r.Tests.Skipped)
	}
	if r.EndedEarly {
		text += ", and the rest were never reached"
	}
	return text
}

// Excuse says in a clause why a failure stops nothing, or returns "" if it does.
func (r Result) Excuse() string {
	switch {
	case !r.Fails() || !r.Advisory:
		return ""
	case r.Deferred:
		return "it cannot pass until the other tasks are built"
	case len(r.Excused) > 0 && !slices.ContainsFunc(r.Findings, TestFinding.Blocks):
		return "already red on the base: " + Some(r.Excused)
	}
	return "it failed when G2 was approved, or before any work"
}

// Blocking returns what must be mended for the result to stop nothing: its
// findings that have no reason, or else the failure of the command itself.
func (r Result) Blocking() []agc.Finding {
	if !r.Blocks() {
		return nil
	}
	output := strings.TrimSpace(r.Output + "\n" + r.Evidence)
	var findings []agc.Finding
	for _, f := range r.Findings {
		if f.Blocks() {
			findings = append(findings, r.Finding(f, output))
			output = ""
		}
	}
	if len(findings) > 0 {
		return findings
	}
	return []agc.Finding{r.finding(cmp.Or(r.Criterion, r.ID), agc.Location{Path: r.ID},
		fmt.Sprintf("`%s` %s.", oneLine(r.Run), r.Summary()), cmp.Or(output, "It printed nothing."))}
}

// Finding returns one of the result's findings in AGC, with output as part of its why.
func (r Result) Finding(f TestFinding, output string) agc.Finding {
	at := agc.Location{Path: r.ID}
	if len(f.Files) > 0 {
		at.Path = f.Files[0]
	}
	if len(f.Tests) > 0 {
		at.Anchor = f.Tests[0]
	}
	why := "Reason given: " + f.Reason
	switch {
	case f.Class == TestFailed:
		why = fmt.Sprintf("`%s` %s.", oneLine(r.Run), r.Summary())
	case f.Blocks():
		why = fmt.Sprintf("Restore it and mend the code. If the change is right, give the reason in a line of your notes or commit message: `%s: %s — why`.", f.Class, f.subject(r.ID))
	}
	finding := r.finding(string(f.Class), at, f.What, strings.TrimSpace(why+"\n"+output))
	if f.Class != TestFailed {
		// The command passes as it is, so running it shows nothing.
		finding.Check = agc.Check{Kind: agc.CheckPreview}
	}
	if !f.Blocks() {
		finding.Severity = agc.Advisory
	}
	return finding
}

func (r Result) finding(class string, at agc.Location, what, why string) agc.Finding {
	return agc.Finding{
		ID: agc.FindingID("checks", class, at), Class: class, Location: at.String(), What: what, Why: why,
		Severity: agc.Blocking, Status: agc.StatusNew, Remedy: delegate(state.Implementer),
		Check: agc.Check{Kind: agc.CheckCommand, Run: r.Run},
	}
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
	// Tested is nil unless the checks passed on a whole change to the code, and some check runs tests.
	Tested *Tested `json:"tested,omitempty"`
	// NoVerdict says why the test command, run on the base, gives nothing to compare with.
	NoVerdict string `json:"no_verdict,omitempty"`

	// Own is like Key, but leaves out the files of the run's other tasks.
	Own string `json:"own,omitempty"`
	// Apart says that the task was checked without the work that others landed while it was built.
	Apart bool `json:"apart,omitempty"`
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

// Each yields the results for a caller to change, after that of setup if it failed.
func (r *Report) Each() iter.Seq[*Result] {
	return func(yield func(*Result) bool) {
		more := r.Setup == nil || yield(r.Setup)
		for i := 0; more && i < len(r.Results); i++ {
			more = yield(&r.Results[i])
		}
	}
}

// Passed reports whether setup and every command passed, advisory ones aside.
func (r Report) Passed() bool { return !slices.ContainsFunc(r.all(), Result.Blocks) }

// Accept makes advisory each failure that the person who approved an earlier
// report saw there: the same command, with no test or finding that is new.
func (r *Report) Accept(approved Report) {
	for i, result := range r.Results {
		at := slices.IndexFunc(approved.Results, func(seen Result) bool { return seen.Run == result.Run && seen.Fails() })
		if !result.Blocks() || at < 0 {
			continue
		}
		seen := approved.Results[at]
		// An excuse holds only as long as the base fails too. An early release excused a command without naming tests.
		if seen.Advisory && (len(seen.Excused) > 0 || r.NoVerdict == "") {
			continue
		}
		named := len(seen.Findings) > 0
		r.Results[i].Advisory = !named && seen.Tests == nil || named == (len(result.Findings) > 0) &&
			!slices.ContainsFunc(result.Findings, func(f TestFinding) bool { return f.Blocks() && !slices.ContainsFunc(seen.Findings, f.within) })
	}
}

// Findings returns what the builder must mend. A finding that several checks share is listed once.
func (r Report) Findings() []agc.Finding {
	var findings []agc.Finding
	for _, result := range r.all() {
		for _, f := range result.Blocking() {
			if !slices.ContainsFunc(findings, func(g agc.Finding) bool { return g.ID == f.ID && g.What == f.What }) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// Text renders the report for a brief: a line for each command with the output
// of those that failed, then each finding with its reason and hunk.
func (r Report) Text() string {
	var b strings.Builder
	indent := func(text string) {
		for line := range strings.Lines(strings.Trim(text, "\r\n")) {
			fmt.Fprintf(&b, "    %s\n", strings.TrimRight(line, "\r\n"))
		}
	}
	for _, result := range r.all() {
		fmt.Fprintf(&b, "- %s: %s: `%s`", result.ID, result.Summary(), oneLine(result.Run))
		if result.Tests != nil {
			fmt.Fprintf(&b, " (%s)", result.Basis())
		}
		if excuse := result.Excuse(); excuse != "" {
			fmt.Fprintf(&b, " (advisory: %s)", excuse)
		}
		b.WriteByte('\n')
		if result.Fails() {
			indent(result.Output)
		}
		if result.Evidence != "" {
			fmt.Fprintf(&b, "  %s\n", result.Evidence)
		}
	}
	for _, f := range r.TestFindings() {
		fmt.Fprintf(&b, "- %s: %s\n", f.Class, f.What)
		if !f.Blocks() {
			fmt.Fprintf(&b, "  reason given: %s\n", f.Reason)
		}
		indent(f.Hunk)
	}
	if r.NoVerdict != "" {
		fmt.Fprintf(&b, "- nothing can be excused, as the base gives no verdict: %s\n", r.NoVerdict)
	}
	if r.Tested != nil {
		fmt.Fprintf(&b, "- %s\n", r.Tested.Summary())
	}
	return b.String()
}

// OnlyProbesFail reports whether the judges' probes, which may be wrong, are all
// that keeps the work from passing.
func (r Report) OnlyProbesFail() bool {
	return !r.Passed() && !slices.ContainsFunc(r.all(), func(result Result) bool { return result.Blocks() && !result.Probe })
}
