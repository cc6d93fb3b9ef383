// Package accept puts any AAC contract to work outside the engine: it runs the
// contract's checks in a folder, and writes a CI workflow that does the same.
package accept

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/proof"
)

const (
	gateID   = "stile-accept"
	forJudge = "a judge decides: "
)

// Request is one run of a contract's checks.
type Request struct {
	Contract agc.Document
	Dir      string   // where checks run, and to which the contract's paths are relative
	Only     []string // the criteria to check; nil is all
	// Gate is the command for a preview check that names none. Without it such
	// a check is listed as not checked.
	Gate       string
	TestReport string // a pattern for the report files that the checks write
	// Preview gives the same verdict but writes nothing: long output is cut to
	// the bounds instead of being stored.
	Preview  bool
	Timeout  time.Duration   // of each check; zero is no limit
	Bounds   evidence.Bounds // zero is the default
	Progress func(acceptance.Result)
}

// Run checks a contract's pinned files, runs its command and preview checks in
// order, and answers in AGC. An invalid contract is answered with its own
// faults, and nothing is run.
func Run(ctx context.Context, req Request) (agc.Response, error) {
	contract, err := aac.Parse(req.Contract.Data)
	if err != nil {
		return refuse(req.Contract), nil //nolint:nilerr // the response holds every fault
	}
	criteria, err := selected(contract, req.Only)
	if err != nil {
		return agc.Response{}, err
	}
	subject := agc.Subject{Kind: contract.Subject.Kind, Scope: contract.Subject.Scope}
	if subject.Fingerprint, err = fingerprintScope(ctx, req.Dir, subject.Scope); err != nil {
		return agc.Response{}, err
	}
	req.Bounds = cmp.Or(req.Bounds, evidence.DefaultBounds)
	r := run{Request: req}
	for _, c := range criteria {
		if err := r.criterion(ctx, c); err != nil {
			return agc.Response{}, fmt.Errorf("check %s: %w", c.ID, err)
		}
	}
	r.coverage.Complete = len(r.coverage.NotChecked) == 0 && len(criteria) == len(contract.Criteria)
	return agc.NewResponse(agc.Gate{ID: gateID, Version: contract.Fingerprint}, subject, r.coverage, r.findings), nil
}

func refuse(contract agc.Document) agc.Response {
	return agc.NewResponse(
		agc.Gate{ID: gateID},
		agc.Subject{Kind: agc.SubjectArtifact, Fingerprint: agc.Fingerprint(contract.Data)},
		agc.Coverage{NotChecked: []string{"every criterion, since the contract is not valid"}},
		aac.Validate(contract).Findings(aac.Rules()...))
}

func selected(contract *aac.Contract, only []string) ([]aac.Criterion, error) {
	var ids []string
	for _, c := range contract.Criteria {
		ids = append(ids, c.ID)
	}
	for _, id := range only {
		if !slices.Contains(ids, id) {
			return nil, fault.Usagef("the contract has no criterion %q%s", id, fault.Suggest(id, ids))
		}
	}
	return slices.DeleteFunc(slices.Clone(contract.Criteria), func(c aac.Criterion) bool {
		return len(only) > 0 && !slices.Contains(only, c.ID)
	}), nil
}

// run gathers the answer to a request.
type run struct {
	Request
	coverage agc.Coverage
	findings []agc.Finding
}

func (r *run) criterion(ctx context.Context, c aac.Criterion) error {
	skip := func(why string) { r.coverage.NotChecked = append(r.coverage.NotChecked, c.ID+": "+why) }
	if f, moved := r.movedFile(c); moved {
		r.findings = append(r.findings, f)
		skip("its checks prove nothing about another file than the one agreed")
		return nil
	}
	ran := 0
	for _, check := range c.Checks {
		command := acceptance.Command{ID: c.ID, Criterion: c.Class, Run: cmp.Or(check.Run, r.Gate)}
		switch {
		case check.Kind == agc.CheckCondition:
			skip(forJudge + check.Condition)
			continue
		case command.Run == "":
			skip("its preview check names no command, and no gate was given")
			continue
		}
		if ran++; ran > 1 {
			command.ID += "-" + strconv.Itoa(ran)
		}
		if err := r.command(ctx, command); err != nil {
			return err
		}
	}
	if ran > 0 {
		r.coverage.Classes = append(r.coverage.Classes, c.Class)
	}
	return nil
}

func (r *run) command(ctx context.Context, command acceptance.Command) error {
	result, err := r.execute(ctx, command)
	if err != nil {
		return err
	}
	if r.Progress != nil {
		r.Progress(result)
	}
	for _, f := range result.Blocking() {
		f.ID = "" // to be named after this gate
		r.findings = append(r.findings, f)
	}
	return nil
}

// movedFile returns a finding if the file that a criterion pins is not as pinned.
func (r *run) movedFile(c aac.Criterion) (agc.Finding, bool) {
	file := c.File()
	if file == nil {
		return agc.Finding{}, false
	}
	actual, err := fingerprintFile(filepath.Join(r.Dir, filepath.FromSlash(file.Artifact)))
	what := fmt.Sprintf("The file is now %s, but %s pins it at %s.", actual, c.ID, file.Fingerprint)
	if err != nil {
		what = fmt.Sprintf("The file that %s pins cannot be read: %v.", c.ID, err)
	}
	return agc.Finding{
		Class: c.Class, Location: file.Artifact, What: what,
		Why:      "A pinned file changes only with a new revision of the contract.",
		Severity: agc.Blocking,
		Remedy:   agc.Remedy{Kind: agc.RemedyDelegate, Role: cmp.Or(c.Owner, string(state.Architect))},
	}, actual != file.Fingerprint
}

func (r *run) execute(ctx context.Context, command acceptance.Command) (acceptance.Result, error) {
	checker := job.Checker{Dir: r.Dir, Timeout: r.Timeout}
	ran, err := checker.Run(ctx, job.Check{ID: command.ID, Run: command.Run, Report: r.TestReport})
	if err != nil {
		return acceptance.Result{}, err
	}
	result := proof.WithoutBase(command, ran)
	if result.Output != "" {
		result.Output, err = r.inline([]byte(result.Output))
	}
	return result, err
}

// inline returns what of a check's output fits the bounds.
func (r *run) inline(output []byte) (string, error) {
	if r.Preview {
		return strings.TrimSpace(r.Bounds.Excerpt(string(output))), nil
	}
	kept, err := evidence.Store{Root: r.Dir, Dir: evidence.DefaultDir, Bounds: r.Bounds}.Keep(bytes.NewReader(output))
	return strings.TrimSpace(kept.Text), err
}
