package snapshot

import (
	"context"
	"maps"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/run/acceptance"
)

// documents is a run's artifacts, parsed and checked.
type documents struct {
	run      *artifact.Run
	findings map[string][]agc.Finding
}

func isArtifact(name string) bool {
	kind := artifact.KindOf(name)
	return kind != "" && kind != artifact.KindState
}

// Checker returns the gate on artifacts for a run, with the contracts of its base.
func (l *Loader) Checker(ctx context.Context, base state.Base) (lint.Checker, string, error) {
	tip, err := l.Store.BaseTip(ctx, base)
	if err != nil {
		return lint.Checker{}, "", err
	}
	templates, err := l.templates.get(tip, func() (template.Set, error) { return l.Store.Templates(tip) })
	return lint.Checker{Templates: templates, Strict: l.Store.Manifest.Readability.Strict()}, tip, err
}

func (l *Loader) loadDocuments(ctx context.Context, s *Snapshot, whole bool) error {
	err := l.readDocuments(ctx, s)
	if err == nil && (whole || s.WorkPhase() == state.PhaseImplement) {
		err = l.loadUnits(s)
	}
	if fault.KindOf(err) == fault.Usage {
		*s = Snapshot{Run: s.Run, Files: s.Files, Problem: err.Error()}
		return nil
	}
	return err
}

// parseRun parses the named artifacts. A job changes one work item, and a plan
// may have hundreds, so those are remembered.
func (l *Loader) parseRun(s *Snapshot, names []string) (*artifact.Run, error) {
	raw, err := l.Read(s, names...)
	if err != nil {
		return nil, err
	}
	run := &artifact.Run{Dir: s.Run.Dir}
	for _, name := range names {
		if kind := artifact.KindOf(name); kind != artifact.KindWorkItem {
			run.Add(kind, name, raw[name])
			continue
		}
		item, _ := l.items.get(s.Files[name].ID+s.Run.Path(name), func() (*artifact.WorkItem, error) {
			item := artifact.ParseWorkItem(raw[name])
			item.Path = name
			return item, nil
		})
		run.Items = append(run.Items, item)
	}
	return run, nil
}

func (l *Loader) readDocuments(ctx context.Context, s *Snapshot) error {
	checker, base, err := l.Checker(ctx, s.State.Base)
	if err != nil {
		return err
	}
	names := s.Names(isArtifact)
	docs, err := l.documents.get(base+s.Run.Dir+s.identify(names), func() (documents, error) {
		run, err := l.parseRun(s, names)
		if err != nil {
			return documents{}, err
		}
		return documents{run, checker.Run(run)}, nil
	})
	if err != nil {
		return err
	}
	s.Checker = checker
	s.Docs, s.Findings = docs.run, map[string][]agc.Finding{}
	maps.Copy(s.Findings, docs.findings)
	s.Sources = acceptance.Sources{
		Slug: s.Run.Slug, Patch: s.State.Profile == state.Patch, Run: s.Docs, Test: s.Regression(), Requests: s.standingRequests(),
		Read: func(path string) ([]byte, bool) {
			content, err := l.Store.Repo.ReadFile(s.Run.Commit, path)
			return content, err == nil
		},
	}
	if !s.Has(AcceptanceFile) {
		return nil
	}
	parsed, err := l.criteria.get(s.Run.Dir+s.Files[AcceptanceFile].ID, func() (criteriaFile, error) {
		raw, err := l.Read(s, AcceptanceFile)
		file, findings := acceptance.ParseFile(s.Run.Path(AcceptanceFile), raw[AcceptanceFile])
		return criteriaFile{file, findings}, err
	})
	s.Sources.File, s.pinned = parsed.file, parsed.file.Pinned()
	s.Findings[AcceptanceFile] = slices.Concat(parsed.findings, s.Sources.Findings())
	return err
}

// criteriaFile is acceptance.yaml, with the faults that it has by itself.
type criteriaFile struct {
	file     *acceptance.File
	findings []agc.Finding
}
