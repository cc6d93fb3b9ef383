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
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/terse"
)

// Source is the file that people edit.
const Source = "AGENTS.md"

// Result is the answer of each of this package's commands.
type Result struct {
	// Dir is the top of the repository, to which every path is relative.
	Dir string
	// Written lists the files that were changed.
	Written  []string
	Response agc.Response
	// Stopped says that a finding kept anything from being written.
	Stopped bool
	// Recheck holds the commands that reproduce the lint's blocking findings, when run in Dir.
	Recheck []string

	// Notes say what [Adopt] or [Rewrite] did, and Diff how that changed the source.
	Notes []string
	Diff  string
	// Refused is the draft that Rewrite did not take. The findings are about it.
	Refused string
}

// Compile brings the generated files of the repository that holds dir up to
// date, then lints what people wrote. A fault that would make the output wrong
// stops it before it writes anything. A hand-written file is left alone, unless
// overwrite is set; text that was added to a generated file is always kept.
func Compile(ctx context.Context, dir string, overwrite bool) (Result, error) {
	p, err := open(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	defer p.close()
	p.overwrite = overwrite
	return p.compile(ctx)
}

func (p *project) compile(ctx context.Context) (Result, error) {
	if err := p.plan(ctx); err != nil {
		return Result{}, err
	}
	if slices.ContainsFunc(p.findings, agc.Finding.Blocks) {
		result := p.result(contextRules())
		result.Stopped = true
		return result, nil
	}
	// The source is first, so adopted text is safe before its file is replaced.
	for _, out := range p.outputs {
		if out.current() {
			continue
		}
		if err := p.write(out); err != nil {
			return Result{Dir: p.dir, Written: p.written}, fmt.Errorf("write %s: %w", out.path, err)
		}
		p.reportMoved(out)
	}
	if err := p.lint(); err != nil {
		return Result{Dir: p.dir, Written: p.written}, err
	}
	return p.result(contextRules()), nil
}

// Verify writes nothing. It reports every file that Compile would change,
// together with all that Compile itself would report.
func Verify(ctx context.Context, dir string) (Result, error) { return inspect(ctx, dir, false) }

// Audit is Verify, and also holds the tracked files to the constraints in the
// repository's architecture decision records.
func Audit(ctx context.Context, dir string) (Result, error) { return inspect(ctx, dir, true) }

func inspect(ctx context.Context, dir string, withConstraints bool) (Result, error) {
	p, err := open(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	defer p.close()
	if err := p.verify(ctx); err != nil {
		return Result{}, err
	}
	if !withConstraints {
		return p.result(contextRules()), nil
	}
	if err := p.checkConstraints(ctx); err != nil {
		return Result{}, err
	}
	return p.result(Rules()), nil
}

// project is a repository, with the files that it should have.
type project struct {
	dir      string
	repo     *git.Repo // nil outside one
	root     *os.Root  // no link in the repository leads a read or a write out of it
	manifest *manifest.Manifest
	source   file
	history  []string // see earlierSources

	// What to compile.
	draft          string // the source's next text, before the register block is spliced in
	needsStarter   bool   // there is no draft
	overwrite      bool   // hand-written files are replaced
	keptBlockEdits bool   // the draft has a copy of what was added to its register block
	// remains holds, by path, what is left of each file whose text went into the draft.
	remains map[string]string

	layout   layout
	hasBlock bool     // the draft has a register block
	outputs  []output // empty if a finding prevents compiling
	written  []string
	findings []agc.Finding
	recheck  []string
	notes    []string
}

// open works at the top of the work tree that holds dir, or outside one, in dir.
func open(ctx context.Context, dir string) (_ *project, err error) {
	p := &project{}
	defer func() {
		if err != nil {
			p.close()
		}
	}()
	p.repo, err = git.Open(ctx, dir)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		p.dir, err = filepath.Abs(dir)
	case err == nil && p.repo.Bare:
		err = fault.Usagef("a bare repository has no %s to work on", Source)
	case err == nil:
		p.dir = p.repo.Dir
	}
	if err != nil {
		return nil, err
	}
	if p.manifest, err = manifest.LoadDir(p.dir); err != nil {
		return nil, err
	}
	if p.root, err = os.OpenRoot(p.dir); err != nil {
		return nil, err
	}
	if p.source, err = p.read(Source); err != nil {
		return nil, err
	}
	p.draft, p.needsStarter = p.source.text, !p.source.exists
	p.checkLabels()
	return p, nil
}

func (p *project) close() {
	if p.root != nil {
		p.root.Close()
	}
	if p.repo != nil {
		p.repo.Close()
	}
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

func (p *project) verify(ctx context.Context) error {
	if err := p.plan(ctx); err != nil {
		return err
	}
	for _, out := range p.outputs {
		p.reportDrift(out)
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
	return Result{Dir: p.dir, Written: p.written, Recheck: p.recheck, Response: agc.NewResponse(gate, subject, coverage, p.findings)}
}
