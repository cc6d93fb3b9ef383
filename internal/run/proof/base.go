package proof

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/text/words"
)

// Baseline runs the checks before any work: the criteria with the pinned files,
// and the repository's own tests without. If those give no verdict the report
// says why, unless they are a criterion too, which the work has to make pass.
func (p *Prover) Baseline(ctx context.Context, change Change) (acceptance.Report, error) {
	c, err := p.begin(change)
	if err != nil {
		return acceptance.Report{}, err
	}
	first := c.Commands
	if c.agreed.id != c.base.id {
		first = slices.DeleteFunc(slices.Clone(first), func(command acceptance.Command) bool { return command.ID == acceptance.Regression })
	}
	baseline, _, err := c.start(ctx, c.agreed, first)
	if err != nil || baseline.Setup != nil {
		return baseline, err
	}
	for _, command := range c.Commands {
		t := c.agreed
		if command.ID == acceptance.Regression {
			t = c.base
		}
		o, err := c.runOne(ctx, t, command, false)
		asked := slices.ContainsFunc(c.Commands, func(other acceptance.Command) bool { return other.ID != command.ID && other.Run == command.Run })
		if err == nil && command.ID == acceptance.Regression && !asked && c.whyNoVerdict(command.Run, o) != "" {
			o, err = c.confirm(ctx, t, command, o)
			baseline.NoVerdict = c.whyNoVerdict(command.Run, o)
		}
		if err != nil {
			return baseline, err
		}
		baseline.Results = append(baseline.Results, plain(command, o.CheckResult))
	}
	return baseline, nil
}

// whyNoVerdict says why an outcome on the base gives nothing to compare with,
// how its output ends, and the likely mend. It returns "" if there is a verdict.
func (p *Prover) whyNoVerdict(test string, o outcome) string {
	var what, mend string
	switch odd := strings.IndexFunc(test, func(r rune) bool { return r > unicode.MaxASCII && !unicode.IsPrint(r) }); {
	case o.SetupFailed:
		test, what, mend = p.Setup, "fails", "mend `setup` in stile.yaml"
	case o.CannotStart() && odd >= 0:
		what, mend = "cannot start", fmt.Sprintf("retype `test` in stile.yaml, which holds the invisible character %U", []rune(test[odd:])[0])
	case o.CannotStart():
		what, mend = "cannot start", "install the missing program, or give stile.yaml a `setup` that does: a clean workspace has only the committed files"
	case o.TimedOut:
		what, mend = "does not end in time", "raise `check_timeout` in stile.yaml, or switch the runner's watch mode off"
	case o.LeftChildren:
		what, mend = "leaves processes running", "have `test` stop what it starts, as --no-daemon does for Gradle"
	case o.Flooded:
		what, mend = "prints too much", "make `test` quieter"
	case !o.green() && (!o.explained() || ran(o.Tests) == 0):
		what = fmt.Sprintf("fails (exit %d) and names no failed test", o.Exit)
		mend = "mend the base, or give stile.yaml a `setup` for missing dependencies or a `test_report` that names the tests"
	default:
		return ""
	}
	return fmt.Sprintf("%s %s%s; %s", report.Code(test), what, ending(o.Output), mend)
}

// ending quotes the last lines of some output.
func ending(output string) string {
	const lines, widest = 4, 120
	var last []string
	for line := range strings.Lines(output) {
		if line = report.Line(line); line != "" {
			last = append(last, words.Clip(line, widest))
		}
	}
	if len(last) == 0 {
		return ", with no output"
	}
	return ", ending “" + strings.Join(last[max(len(last)-lines, 0):], " / ") + "”"
}
