package decision

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
)

// mergeApproved carries the diff that G2 approved onto the base, and nothing else.
func (w *draft) mergeApproved(ctx context.Context, base record.Branch) (merged record.Merged, err error) {
	run := w.s.Run
	sides, err := w.store.SidesOf(ctx, run, base.Commit)
	if err != nil || sides.Fork == "" {
		return merged, cmp.Or(err, fault.Refusedf("%s shares no history with %s; fetch more of it", run.Branch, base.Name))
	}
	// The gate is not aged while the code stays the same, but where the diff starts may have changed.
	if bound, _ := w.s.Bound(state.G2); bound.Diff() != "" {
		if diff, err := w.store.DiffDigest(ctx, sides.Fork, run.Commit); err != nil || diff != bound.Diff() {
			return merged, cmp.Or(err, fault.Refusedf(
				`%s would bring %s other changes than G2 approved; "stile show %[1]s --diff" shows them, and "stile revise %[1]s --to implement" has them reviewed`, run.Slug, base.Name))
		}
	}
	if merged, err = w.store.MergeBy(ctx, sides, w.keepBoth); err != nil {
		return merged, err
	}
	if len(merged.Conflicts) > 0 {
		return merged, fault.Refusedf(`%s conflicts with %s in %s; "stile update %[1]s" has that resolved`, run.Slug, base.Name, strings.Join(merged.Conflicts, ", "))
	}
	if sides.Fork == base.Commit {
		return merged, nil
	}
	dropped, err := w.store.OneSided(ctx, sides, merged.Tree)
	if err == nil && len(dropped) > 0 {
		err = fault.Refusedf(`%s and %s both changed %s, where a merge driver would drop one side; "stile update %[1]s" merges them, and G2 then shows the result`,
			run.Slug, base.Name, strings.Join(dropped, ", "))
	}
	return merged, err
}

// keepBoth resolves a place where both sides only added lines, with the base's
// first. That is trusted where tests will judge the result, and in prose.
func (w *draft) keepBoth(c record.Conflict) (string, bool) {
	onlyAdded := c.Fork == "" && !w.store.Layout.Guards(c.Path)
	if isProse(c.Path) {
		return joinProse(c.Theirs, c.Ours), onlyAdded
	}
	// In code even a line that both start with, such as "#[test]", belongs to each.
	return c.Theirs + c.Ours, onlyAdded && w.s.Sealed.Test != ""
}

// joinProse puts two additions one after the other. Headings that both start
// with, such as "## Unreleased", are written once.
func joinProse(first, second string) string {
	shared := 0
	for line := range strings.Lines(first) {
		if !strings.HasPrefix(second[shared:], line) || strings.TrimSpace(line) != "" && line[0] != '#' {
			break
		}
		shared += len(line)
	}
	if strings.TrimSpace(first[:shared]) == "" {
		return first + second
	}
	// Items of one list need no blank line between them.
	if rest := second[shared:]; strings.HasPrefix(rest, "- ") || strings.HasPrefix(rest, "* ") {
		end := len(strings.TrimRight(first, "\r\n"))
		first = first[:end+strings.IndexByte(first[end:], '\n')+1]
	}
	return first + second[shared:]
}

// isProse tells CHANGES.txt from requirements.txt, and HISTORY from history.py.
func isProse(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.Contains([]string{".md", ".markdown", ".rst", ".adoc", ".asciidoc", ".rdoc", ".org"}, path.Ext(name)) ||
		slices.Contains([]string{"changelog", "changes", "news", "history", "releases", "release-notes", "release_notes", "readme", "authors", "contributors", "todo"},
			strings.TrimSuffix(name, ".txt"))
}
