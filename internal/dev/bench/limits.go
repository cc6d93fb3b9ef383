//go:build linux

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/stile/stile/internal/dev/corpus"
)

func (l *lab) limits(ctx context.Context) ([]row, error) {
	refused, accepted := corpus.Refused(), corpus.Accepted()
	beyond, err := l.worst(ctx, "refused", refused)
	if err != nil {
		return nil, err
	}
	within, err := l.worst(ctx, "accepted", accepted)
	if err != nil {
		return nil, err
	}
	return []row{
		{what: fmt.Sprintf("slowest of %d files beyond a limit", len(refused)), ours: short(beyond.wall), target: "under 1 s", missed: beyond.wall >= time.Second},
		{what: fmt.Sprintf("slowest of %d files just within the limits", len(accepted)), ours: short(within.wall), target: "none"},
		memoryUnder(512, "all of those files", max(beyond.memory, within.memory)),
	}, nil
}

// worst returns the longest time and the highest memory that any of the files takes.
func (l *lab) worst(ctx context.Context, group string, extremes []corpus.Extreme) (worst sample, err error) {
	for _, e := range extremes {
		dir, err := l.once(group+" "+e.Name, e.Write)
		if err != nil {
			return worst, err
		}
		s, err := race(1, l.trial(ctx, program{dir: dir, argv: append([]string{l.stile}, e.Args...), maxExit: 2}))
		if err != nil {
			return worst, fmt.Errorf("%s: %w", e.Name, err)
		}
		worst = sample{max(worst.wall, s[0].wall), max(worst.memory, s[0].memory)}
	}
	return worst, nil
}
