package repair

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/workspace"
)

// noResults is a test command that ran but said nothing usable.
type noResults struct {
	reason string
	// output is for the terminal alone: a test may print anything.
	output []byte
}

func (e *noResults) Error() string {
	shown := report.Safe(string(bytes.TrimSpace(evidence.Cap(e.output, maxFailureBytes))))
	return strings.TrimSpace(e.reason + "\n" + shown)
}

// testCommand returns the shell line that reports on the tests.
func (r *Repairer) testCommand() (string, error) {
	if r.config().Test != "" {
		return r.config().Test, nil
	}
	if args, ok := strings.CutPrefix(r.Manifest.Test+" ", "go test "); ok && !strings.ContainsAny(args, "&|;>\n") {
		return strings.TrimSpace("go test -json " + args), nil
	}
	return "", fault.Usagef("say how to run the tests: set repair.test in %s to a command that prints go test -json events or JUnit XML", manifest.File)
}

// baseline runs the tests on the commit to repair.
func (r *Repairer) baseline(ctx context.Context, commit string) (*Run, error) {
	r.say("testing " + commit[:12])
	run, err := r.test(ctx, commit)
	if _, ok := errors.AsType[*noResults](err); ok {
		return nil, fault.Usagef("%w", err)
	}
	if err == nil && run.Exit != 0 && len(run.Tests.failures()) == 0 {
		return nil, fault.Refusedf("the test command exited with %d, but its report has no failing test to repair", run.Exit)
	}
	return run, err
}

// test runs the tests on a commit, in a clean workspace.
func (r *Repairer) test(ctx context.Context, commit string) (run *Run, err error) {
	line, err := r.testCommand()
	if err != nil {
		return nil, err
	}
	m := r.Manifest
	ws, err := workspace.Open(ctx, r.Repo, workspace.Request{Owner: "repair", Commit: commit, Copy: m.Copy, Setup: m.Setup, RunsDir: m.RunsDir})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, ws.Release()) }()
	if ws.NeedsSetup() {
		if err := r.setUp(ctx, ws); err != nil {
			return nil, err
		}
	}
	// The root keeps a link in the workspace from leading elsewhere.
	root, err := os.OpenRoot(ws.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	reportFile := r.config().Report
	if reportFile != "" {
		// A report that was committed or copied says nothing about this run.
		if err := root.Remove(reportFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Usagef("repair.report: %w", err)
		}
	}

	out, err := r.shell(ctx, ws, "the test command", line)
	if err != nil {
		return nil, err
	}
	var source io.Reader = bytes.NewReader(out.stdout)
	if reportFile != "" {
		f, err := root.Open(reportFile)
		if err != nil {
			return nil, out.unusable("the test command exited with %d and wrote no %s", out.code, reportFile)
		}
		defer f.Close()
		source = f
	}
	report, err := ReadReport(source)
	if err != nil {
		return nil, out.unusable("the test command exited with %d: %v", out.code, err)
	}
	return &Run{out.code, report.relativeTo(ws.Dir)}, nil
}

func (r *Repairer) setUp(ctx context.Context, ws *workspace.Workspace) error {
	out, err := r.shell(ctx, ws, "setup", r.Manifest.Setup)
	if err != nil {
		return err
	}
	if out.code != 0 {
		return out.unusable("setup exited with %d", out.code)
	}
	return ws.SetupDone(ctx)
}

// output is what a command left. The streams stay apart, so that a warning
// cannot land in the middle of a report.
type output struct {
	code           int
	stdout, stderr []byte
}

func (o output) unusable(format string, args ...any) error {
	return &noResults{fmt.Sprintf(format, args...), append(o.stdout, o.stderr...)}
}

// shell runs a line as a check is run, but without the provider's token.
func (r *Repairer) shell(ctx context.Context, ws *workspace.Workspace, what, line string) (output, error) {
	sandbox, err := ws.Sandbox(ctx, r.Manifest.Sandbox)
	if err != nil {
		return output{}, err
	}
	env := ws.Env()
	if name := r.config().Provider.TokenEnv; name != "" {
		env = append(env, name+"=")
	}
	var stdout, stderr bytes.Buffer
	exit, err := proc.Run(ctx, proc.Command{
		Argv: proc.Shell(line), Dir: ws.Dir, Env: env, Stdout: &stdout, Stderr: &stderr,
		Timeout: r.Manifest.CheckTimeout, MaxOutput: maxReportBytes, Sandbox: sandbox,
	})
	out := output{exit.Code, stdout.Bytes(), stderr.Bytes()}
	switch {
	case err != nil:
		return out, err
	case exit.TimedOut:
		return out, out.unusable("%s did not finish within %s (check_timeout)", what, r.Manifest.CheckTimeout)
	case exit.Flooded:
		return out, out.unusable("%s printed more than the limit of %d MiB", what, maxReportBytes>>20)
	}
	return out, nil
}

// relativeTo takes a workspace's path out of the report, so that a test has the
// same name in every workspace.
func (r Report) relativeTo(dir string) Report {
	var pairs []string
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		pairs = append(pairs, resolved+string(filepath.Separator), "")
	}
	strip := strings.NewReplacer(append(pairs, dir+string(filepath.Separator), "")...).Replace
	for i := range r {
		t := &r[i]
		t.Suite, t.Name, t.output = strip(t.Suite), strip(t.Name), strip(t.output)
	}
	return r
}
