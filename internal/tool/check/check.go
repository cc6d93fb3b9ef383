// Package check is the gate as people and hooks call it: it finds what can be
// checked under some paths, applies the rules that each file's place calls for,
// and gives one response. It needs no repository, and runs git only for commits.
package check

import (
	"context"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/text/textfile"
)

// Stdin is the path that stands for Request.Stdin.
const Stdin = "-"

// Request says what to check. With no paths, chain or commits it is the current folder.
type Request struct {
	Paths []string
	Stdin io.Reader
	// Contract names the contract of each file that is named in Paths, and of
	// those in folders whose own names tell none.
	Contract string
	Chain    string // a folder of rounds, and of the contracts that they answer
	Commits  string // a range of revisions
	Fix      bool   // repair files in place
	Strict   bool   // every finding blocks
}

// Result is the gate's answer.
type Result struct {
	Response       agc.Response
	Files, Commits int // how many were checked

	stdin []byte
}

// Source returns the text of a file that a finding names, or nil.
func (r *Result) Source(path string) []byte {
	raw := r.stdin
	if path != stdinName {
		raw, _ = textfile.Read(filepath.FromSlash(path))
	}
	text, _, _ := textfile.Decode(raw)
	return text
}

// outcome is what came of one unit of work.
type outcome struct {
	findings []agc.Finding
	read     []fingerprint
	classes  []string // looked for, besides those of artifacts
}

type fingerprint struct{ path, digest string }

func (o *outcome) saw(path string, raw []byte) {
	o.read = append(o.read, fingerprint{path, agc.Fingerprint(raw)})
}

// unit is work that depends on no other.
type unit func(*outcome) error

// Check runs the gate. A path that cannot be read or holds nothing to check is
// an error, and never a pass.
func Check(ctx context.Context, req Request) (*Result, error) {
	if len(req.Paths) == 0 && req.Chain == "" && req.Commits == "" {
		req.Paths = []string{"."}
	}
	p, err := newPlanner(req)
	if err != nil {
		return nil, err
	}
	for _, path := range req.Paths {
		if err := p.addPath(path); err != nil {
			return nil, err
		}
	}
	if req.Chain != "" {
		if err := p.addChain(req.Chain); err != nil {
			return nil, err
		}
	}
	total, err := runAll(ctx, p.units)
	if err != nil {
		return nil, err
	}
	result := &Result{Files: len(total.read), stdin: p.stdin}
	subject := agc.Subject{Kind: agc.SubjectArtifact}
	for _, path := range slices.Concat(req.Paths, []string{req.Chain, req.Commits}) {
		if path != "" {
			subject.Scope = append(subject.Scope, filepath.ToSlash(path))
		}
	}
	if req.Commits != "" {
		if result.Commits, err = checkCommits(ctx, req.Commits, &total); err != nil {
			return nil, err
		}
		if result.Files == 0 {
			subject.Kind = agc.SubjectCommit
		}
	}
	if req.Strict { // the rules of JSON documents have warnings too
		for i := range total.findings {
			total.findings[i].Severity = agc.Blocking
		}
	}
	subject.Fingerprint = combine(total.read)
	result.Response = lint.Response(subject, total.findings, total.classes...)
	return result, nil
}

// runAll works on every core, and keeps the order of the units.
func runAll(ctx context.Context, units []unit) (outcome, error) {
	outcomes, errs := make([]outcome, len(units)), make([]error, len(units))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(units)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(units) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				errs[i] = units[i](&outcomes[i])
			}
		})
	}
	workers.Wait()
	var total outcome
	for i, o := range outcomes {
		if errs[i] != nil {
			return total, errs[i]
		}
		total.findings = append(total.findings, o.findings...)
		total.read = append(total.read, o.read...)
		for _, class := range o.classes {
			if !slices.Contains(total.classes, class) {
				total.classes = append(total.classes, class)
			}
		}
	}
	return total, ctx.Err()
}

// combine returns one file's own fingerprint, or that of a list of them.
func combine(read []fingerprint) string {
	if len(read) == 1 {
		return read[0].digest
	}
	var list strings.Builder
	for _, f := range read {
		list.WriteString(f.digest + " " + f.path + "\n")
	}
	return agc.Fingerprint([]byte(list.String()))
}

func errNothing(path, why string) error {
	return fault.Usagef("%s: nothing to check: %s", path, why)
}
