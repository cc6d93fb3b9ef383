package agentctx

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// checkConstraints holds the tracked files to every record under docs/adr.
func (p *project) checkConstraints(ctx context.Context) error {
	names, err := fs.Glob(p.root.FS(), "docs/adr/*.md")
	if err != nil {
		return err
	}
	var constraints []constraint
	for _, name := range names {
		record, err := p.read(name)
		if err != nil {
			return err
		}
		found, err := p.readConstraints(record)
		if err != nil {
			return err
		}
		constraints = append(constraints, found...)
	}
	if len(constraints) == 0 {
		return nil
	}
	listing, err := git.Exec(ctx, git.Cmd{Args: []string{"ls-files", "-z"}, Dir: p.dir})
	if err != nil {
		return fault.Usagef("list the tracked files, which %s constrains: %w", constraints[0].at.Path, err)
	}
	tracked := strings.Split(string(listing), "\x00")
	ignores, err := p.readIgnoreFiles(tracked)
	if err != nil {
		return err
	}
	for _, c := range constraints {
		for _, pattern := range c.forbids {
			if c.kind == classForbiddenPath {
				p.checkForbiddenPath(c, pattern, tracked)
			} else {
				p.checkUniversalScope(c, pattern, ignores)
			}
		}
	}
	return nil
}

func (p *project) readIgnoreFiles(tracked []string) ([]file, error) {
	var files []file
	for _, name := range []string{".gitignore", ".semgrepignore", ".eslintignore", ".prettierignore", ".dockerignore", ".npmignore"} {
		if !slices.Contains(tracked, name) {
			continue
		}
		f, err := p.read(name)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

func (p *project) checkForbiddenPath(c constraint, pattern string, tracked []string) {
	first, count := "", 0
	for _, name := range tracked {
		if name != "" && matchesPath(pattern, name) {
			if count++; count == 1 {
				first = name
			}
		}
	}
	if count == 0 {
		return
	}
	if count > 1 {
		first += fmt.Sprintf(" and %d more", count-1)
	}
	at := c.at
	at.Anchor = c.id
	p.report(classForbiddenPath, at, fmt.Sprintf("%s forbids %q, but git tracks %s", c.id, pattern, first)).Why = c.rationale
}

func (p *project) checkUniversalScope(c constraint, pattern string, ignores []file) {
	for _, f := range ignores {
		for i, line := range strings.Split(f.text, "\n") {
			// A line that opens with "!" takes a path back into scope.
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' || line[0] == '!' || !matchesPath(pattern, strings.Trim(line, "/")+"/") {
				continue
			}
			at := agc.Location{Path: f.path, Line: i + 1, Anchor: c.id}
			p.report(classUniversalScope, at, fmt.Sprintf("%s in %s forbids exempting %q", c.id, c.at.Path, pattern)).Why = c.rationale
		}
	}
}

// matchesPath reports whether a pattern names a path or a folder above it. It
// matches whole segments, at any depth unless it opens with a slash: "a/b" hits
// "x/a/b/c" but not "data/bin". With a slash at its end it names only folders.
func matchesPath(pattern, name string) bool {
	pattern, anchored := strings.CutPrefix(strings.TrimPrefix(pattern, "./"), "/")
	pattern, folderOnly := strings.CutSuffix(pattern, "/")
	if !strings.ContainsAny(pattern, `*?[{\`) && !strings.Contains(name, pattern) {
		return false
	}
	if !anchored {
		pattern = "**/" + pattern
	}
	for at := range len(name) {
		if name[at] == '/' && doublestar.MatchUnvalidated(pattern, name[:at]) {
			return true
		}
	}
	return !folderOnly && doublestar.MatchUnvalidated(pattern, name)
}
