package proof

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/words"
)

// explain turns shortfalls into findings, each with its reason and its hunk.
// Tests that share a file and a reason share a finding.
func (k *check) explain(ctx context.Context, found []shortfall, edits []edit, s sources) ([]acceptance.TestFinding, error) {
	if len(found) == 0 {
		return nil, nil
	}
	if err := k.addTrailers(ctx); err != nil {
		return nil, err
	}
	type group struct {
		shortfall
		home, reason string
		blocks       []block
	}
	var groups []*group
	for _, f := range found {
		if f.edits == nil {
			f.edits = edits
		}
		// What a change only adds is seldom the cause, so it comes last.
		f.edits = slices.Concat(slices.DeleteFunc(slices.Clone(f.edits), edit.isNew), slices.DeleteFunc(slices.Clone(f.edits), func(e edit) bool { return !e.isNew() }))
		if len(f.tests) == 0 {
			groups = append(groups, &group{shortfall: f, reason: k.reasonFor(func(subject string) bool {
				return subject == k.ID || subject == k.Run || slices.ContainsFunc(f.edits, func(e edit) bool { return e.isNamed(subject) || e.mentions(subject) })
			})})
		}
		for _, t := range f.tests {
			g := &group{shortfall: shortfall{class: f.class, edits: f.edits}, blocks: s.before.find(t)}
			if len(g.blocks) > 0 {
				g.edits = slices.DeleteFunc(slices.Clone(f.edits), func(e edit) bool {
					return e.kind == testrun.TestFile && !slices.ContainsFunc(g.blocks, func(b block) bool { return b.file == e.path })
				})
				g.home = g.blocks[0].file
			}
			g.reason = k.reasonFor(func(subject string) bool {
				return names(subject, t) || slices.ContainsFunc(g.edits, func(e edit) bool { return e.isNamed(subject) || t.Name == "" && e.mentions(subject) })
			})
			same := slices.IndexFunc(groups, func(o *group) bool {
				return len(o.tests) > 0 && o.class == g.class && o.home == g.home && o.reason == g.reason
			})
			if same < 0 {
				groups = append(groups, g)
			} else {
				groups[same].blocks, g = append(groups[same].blocks, g.blocks...), groups[same]
			}
			g.tests = append(g.tests, t)
		}
	}
	findings := make([]acceptance.TestFinding, len(groups))
	for i, g := range groups {
		findings[i] = g.finding()
		findings[i].Reason = g.reason
		var err error
		if findings[i].Hunk, err = k.hunk(ctx, findings[i].Files, g.blocks); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

// addTrailers adds the reasons in the messages of the change's commits.
func (c *comparison) addTrailers(ctx context.Context) error {
	if c.readTrailers {
		return nil
	}
	commits, err := c.repo.Log(ctx, c.Base+".."+c.Head)
	for _, commit := range commits {
		c.Reasons = append(slices.Clip(c.Reasons), acceptance.ParseReasons(commit.Body)...)
	}
	c.readTrailers = true
	return err
}

// reasonFor returns the first reason whose subject is accepted, or "".
func (c *comparison) reasonFor(accepts func(subject string) bool) string {
	const longest = 500
	for _, reason := range c.Reasons {
		for subject, why := range reason.Readings() {
			if accepts(subject) {
				return words.Clip(why, longest)
			}
		}
	}
	return ""
}

// names reports whether a subject is a test's suite, the start of its name, as
// the group around it is, or the end of its id.
func names(subject string, t testrun.Test) bool {
	spaced := func(text string) string { return " " + strings.Join(tokens(text), " ") + " " }
	said := spaced(subject)
	group := strings.HasPrefix(spaced(t.Name), said) && !strings.HasPrefix(t.Name, subject+"_")
	plain, _, _ := strings.Cut(t.ID(), "[")
	return len(tokens(subject)) > 0 && (subject == t.Suite || group || strings.HasSuffix(spaced(t.ID()), said) || strings.HasSuffix(spaced(plain), said))
}

// isNamed reports whether a subject is the file's path or name, or a folder above it.
func (e edit) isNamed(subject string) bool {
	return subject == e.path || subject == path.Base(e.path) || strings.HasSuffix(subject, "/") && strings.HasPrefix(e.path, subject)
}

// mentions reports whether the base's version of the file holds a subject, such
// as the name of a test that the tool only counted.
func (e edit) mentions(subject string) bool {
	return len(subject) > 2 && bytes.Contains(e.before, []byte(subject))
}

// hunk returns the diff of some files. Of a file in which it touches the given
// tests, it leaves out the rest.
func (c *comparison) hunk(ctx context.Context, paths []string, tests []block) (string, error) {
	const mostFiles, mostLines, widest = 20, 60, 200
	if len(paths) == 0 {
		return "", nil
	}
	var patch bytes.Buffer
	if err := c.Store.WriteDiff(ctx, &patch, c.agreed.id, c.head.id, []string{"--unified=2", "--no-renames"}, record.Literal(paths[:min(len(paths), mostFiles)]...)...); err != nil {
		return "", err
	}
	files, _, err := gitdiff.Parse(&patch)
	var lines []string
	for _, name := range paths {
		at := slices.IndexFunc(files, func(f *gitdiff.File) bool { return f.OldName == name || f.NewName == name })
		if at < 0 {
			continue
		}
		apart := func(h *gitdiff.TextFragment) bool {
			return !slices.ContainsFunc(tests, func(b block) bool {
				return b.file == name && int64(b.from) < h.OldPosition+h.OldLines && h.OldPosition <= int64(b.to)
			})
		}
		fragments := files[at].TextFragments
		if near := slices.DeleteFunc(slices.Clone(fragments), apart); len(near) > 0 {
			fragments = near
		}
		lines = append(lines, "--- "+name)
		for _, fragment := range fragments {
			for line := range strings.Lines(fragment.String()) {
				lines = append(lines, words.Clip(strings.TrimRight(line, "\r\n"), widest))
			}
		}
	}
	if more := len(lines) - mostLines + 1; more > 1 {
		lines = append(lines[:mostLines-1], fmt.Sprintf("[%d more lines]", more))
	}
	return strings.ToValidUTF8(strings.Join(lines, "\n"), "?"), err
}
