//go:build linux

package main

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

func (l *lab) hook(ctx context.Context) ([]row, error) {
	source, empty := filepath.Join(l.dir, "empty.go"), filepath.Join(l.dir, "empty")
	if err := os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o666); err != nil {
		return nil, err
	}
	if _, err := goTool(ctx, "build", "-o", empty, source); err != nil {
		return nil, err
	}
	const event = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}`
	s, err := race(301,
		l.trial(ctx, program{dir: l.dir, argv: []string{l.stile, "hook", "claude"}, stdin: event}),
		l.trial(ctx, program{dir: l.dir, argv: []string{empty}, stdin: event}))
	if err != nil {
		return nil, err
	}
	const limit = 10 * time.Millisecond
	r := atMost(0, "`hook`, an unrelated tool call", s[0].wall, "an empty Go program", s[1].wall)
	r.target, r.missed = "under "+short(limit), s[0].wall >= limit
	return []row{r}, nil
}
