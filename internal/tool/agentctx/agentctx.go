// Package agentctx keeps a repository's instructions for agents in one place.
// AGENTS.md is the source: the manifest's register policy is spliced into it,
// each agent program's own file is compiled from it, and the terse lint guards it.
package agentctx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/terse"
)

// Source is the file that people edit.
const Source = "AGENTS.md"

// Result is the answer of [Compile], [Verify] or [Audit].
type Result struct {
	// Dir is the top of the repository, to which every path is relative.
	Dir string
	// Written lists the files that Compile changed.
	Written  []string
	Response agc.Response
}

// Compile brings the generated files of the repository that holds dir up to
// date, then lints what people wrote. A fault that would make the output wrong,
// or a hand-written file in the way, stops it before it writes anything; force
// overwrites such a file.
func Compile(ctx context.Context, dir string, force bool) (Result, error) {
	p, err := open(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	defer p.close()
	if !force {
		p.reportHandWritten()
	}
	if len(p.findings) > 0 {
		return p.result(contextRules()), nil
	}
	for _, out := range p.outputs {
		if out.current() {
			continue
		}
		if err := p.write(out); err != nil {
			return Result{Dir: p.dir, Written: p.written}, fmt.Errorf("write %s: %w", out.path, err)
		}
	}
	if err := p.lint(); err != nil {
		return Result{Dir: p.dir, Written: p.written}, err
	}
	return p.result(contextRules()), nil
}

// Verify writes nothing. It reports every file that Compile would change,
// together with all that Compile itself would report.
func Verify(ctx context.Context, dir string) (Result, error) {
	p, err := open(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	defer p.close()
	if err := p.verify(); err != nil {
		return Result{}, err
	}
	return p.result(contextRules()), nil
}

// Audit is Verify, and also holds the tracked files to the constraints in the
// repository's architecture decision records.
func Audit(ctx context.Context, dir string) (Result, error) {
	p, err := open(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	defer p.close()
	if err := p.verify(); err != nil {
		return Result{}, err
	}
	if err := p.checkConstraints(ctx); err != nil {
		return Result{}, err
	}
	return p.result(Rules()), nil
}

// project is a repository, with the files that it should have.
type project struct {
	dir      string
	root     *os.Root // no link in the repository leads a read or a write out of it
	manifest *manifest.Manifest
	layout   layout
	source   file
	hasBlock bool     // the source, as it was read, has a register block
	outputs  []output // empty if a finding prevents compiling
	written  []string
	findings []agc.Finding
}

func open(ctx context.Context, dir string) (*project, error) {
	top, err := findTop(ctx, dir)
	if err != nil {
		return nil, err
	}
	p := &project{dir: top}
	if p.manifest, err = manifest.LoadDir(top); err != nil {
		return nil, err
	}
	if p.root, err = os.OpenRoot(top); err != nil {
		return nil, err
	}
	p.checkLabels()
	if err := p.plan(); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *project) close() { p.root.Close() }

// findTop returns the top of the work tree that holds dir, or outside one, dir.
func findTop(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return filepath.Abs(dir)
	}
	if err != nil {
		return "", err
	}
	defer repo.Close()
	if repo.Bare {
		return "", fault.Usagef("a bare repository has no %s to work on", Source)
	}
	return repo.Dir, nil
}

func (p *project) checkLabels() {
	var all interface{ Unwrap() []error }
	if !errors.As(p.manifest.CheckLabels(), &all) {
		return
	}
	for _, err := range all.Unwrap() {
		place, what, _ := strings.Cut(err.Error(), ": ")
		p.report(classLabel, agc.ParseLocation(place), what)
	}
}

func (p *project) verify() error {
	p.reportHandWritten()
	for _, out := range p.outputs {
		if !out.current() && !out.handWritten {
			p.reportDrift(out)
		}
	}
	return p.lint()
}

func (p *project) result(rules []Rule) Result {
	coverage := terse.Options{MaxWords: maxSkillWords}.Coverage()
	for _, rule := range rules {
		coverage.Classes = append(coverage.Classes, rule.Class)
	}
	subject := agc.Subject{Kind: agc.SubjectArtifact, Fingerprint: agc.Fingerprint([]byte(p.source.text)), Scope: []string{Source}}
	gate := agc.Gate{ID: "stile-context", Version: terse.Gate().Version}
	return Result{Dir: p.dir, Written: p.written, Response: agc.NewResponse(gate, subject, coverage, p.findings)}
}
