//go:build linux

package main

import (
	"context"
	"path/filepath"

	"github.com/stile/stile/internal/dev/corpus"
)

func (l *lab) artifacts() (string, error) {
	return l.once("artifacts", func(dir string) error {
		_, err := corpus.Write(dir, 1000)
		return err
	})
}

func (l *lab) check(ctx context.Context) ([]row, error) {
	if err := need("rumdl"); err != nil {
		return nil, err
	}
	dir, err := l.artifacts()
	if err != nil {
		return nil, err
	}
	both := func(rounds int, path string) ([]sample, error) {
		return race(rounds,
			l.trial(ctx, program{dir: dir, argv: []string{l.stile, "check", path}}),
			l.trial(ctx, program{dir: dir, argv: []string{"rumdl", "check", "--no-cache", path}, maxExit: 1}))
	}
	all, err := both(5, "runs")
	if err != nil {
		return nil, err
	}
	one, err := both(41, "runs/run-0000/spec.md")
	if err != nil {
		return nil, err
	}
	return []row{
		faster(4, "`check`, 1,000 artifacts", all[0].wall, "rumdl", all[1].wall),
		memoryUnder(100, "`check`, 1,000 artifacts", all[0].memory),
		atMost(0.6, "`check`, one artifact", one[0].wall, "rumdl", one[1].wall),
	}, nil
}

func (l *lab) terse(ctx context.Context) ([]row, error) {
	if err := need("vale"); err != nil {
		return nil, err
	}
	dir, err := l.artifacts()
	if err != nil {
		return nil, err
	}
	config, err := filepath.Abs("internal/dev/bench/vale/vale.ini")
	if err != nil {
		return nil, err
	}
	all, err := race(9,
		l.trial(ctx, program{dir: dir, argv: []string{l.stile, "terse", "check", "runs"}, maxExit: 1}),
		l.trial(ctx, program{dir: dir, argv: []string{l.stile, "terse", "check", "--kind", "context", "runs"}, maxExit: 1}),
		l.trial(ctx, program{dir: dir, argv: []string{"vale", "--config", config, "--output", "line", "runs"}, maxExit: 1}))
	if err != nil {
		return nil, err
	}
	return []row{
		faster(0, "`terse check`, 1,000 files", all[0].wall, "Vale", all[2].wall),
		faster(20, "`terse check --kind context`, 1,000 files", all[1].wall, "Vale", all[2].wall),
	}, nil
}
