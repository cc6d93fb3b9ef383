package agentctx

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/words"
)

// output is a file as it is, and the text that it should have.
type output struct {
	file
	want string
	// moved is what somebody added to its generated part, which want has below that part.
	moved string
}

func (o output) current() bool { return o.exists && o.text == o.want }

// target is a file to generate.
type target struct {
	path, header, body string
	advice             string // for whoever is about to edit it
	// origin is the text that its body is made from.
	origin string
	// ownable says that the repository is welcome to write it by hand.
	ownable bool
}

// planTarget adds an output, unless the repository supplies that file in another
// way: as a link, as an import of the source, or by hand.
func (p *project) planTarget(ctx context.Context, t target) error {
	if p.isLinked(t.path) {
		return nil
	}
	f, err := p.read(t.path)
	if errors.Is(err, errNoFile) {
		p.report(classHandWritten, agc.Location{Path: t.path}, "not generated: "+err.Error())
		return nil
	} else if err != nil {
		return err
	}
	if !f.exists {
		f.crlf = p.source.crlf
	}
	text, adopted := p.remains[t.path]
	if !adopted {
		text = f.text
	}
	out := output{file: f}
	g, isGenerated := parseGenerated(text)
	switch {
	case isGenerated:
		if out.moved, err = p.addedInside(ctx, g, t.origin); err != nil {
			return fault.Usagef("%s: %w", t.path, err)
		}
	case importsSource(text):
		if adopted {
			p.outputs = append(p.outputs, output{file: f, want: text})
		}
		return nil
	case adopted:
		g.before = text
	case strings.TrimSpace(text) == "" || p.overwrite && !t.ownable:
	case t.ownable:
		return nil
	default:
		p.report(classHandWritten, agc.Location{Path: t.path}, "the file was written by hand, so it is left alone and not kept up to date")
		return nil
	}
	if strings.TrimSpace(g.before) == "" {
		g.before = t.header
	}
	g.body, g.after = t.body, paragraphs(out.moved, g.after)
	out.want = g.text(t.advice)
	p.outputs = append(p.outputs, out)
	return nil
}

// importsSource reports whether a file has its program load the source. Where git
// cannot make a symbolic link, it writes the link's target as the file's text.
func importsSource(text string) bool {
	return strings.TrimLeft(strings.TrimSpace(text), "./") == Source || slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		path, ok := strings.CutPrefix(word, "@")
		return ok && strings.Trim(path, "./,;:") == Source
	})
}

// addedInside returns what Stile did not write in a file's generated part. That
// is whatever neither its origin nor an earlier version of the source has.
func (p *project) addedInside(ctx context.Context, g generated, origin string) (string, error) {
	if g.intact {
		return "", nil
	}
	known := knowledge{}
	if err := known.learn(origin); err != nil {
		return "", err
	}
	if added, err := known.news(g.body); added == "" || err != nil {
		return "", err
	}
	for _, earlier := range p.earlierSources(ctx) {
		_ = known.learn(earlier) // what cannot be read explains nothing, so more is kept
	}
	return known.news(g.body)
}

// earlierSources returns the source's last committed versions, on any branch.
func (p *project) earlierSources(ctx context.Context) []string {
	if p.repo == nil || p.history != nil {
		return p.history
	}
	p.history = []string{}
	commits, _ := p.repo.Run(ctx, "rev-list", "--all", "--max-count=50", "--", Source) // with no history, more is kept
	for commit := range strings.FieldsSeq(commits) {
		if raw, err := p.repo.ReadFile(commit, Source); err == nil {
			p.history = append(p.history, strings.ReplaceAll(string(raw), "\r\n", "\n"))
		}
	}
	return p.history
}

func (p *project) reportMoved(out output) {
	if out.moved != "" {
		p.report(classAdded, agc.Location{Path: out.path},
			fmt.Sprintf("kept %s added to the generated part, now below that part", words.Count(countLines(out.moved), "line")))
	}
}

func (p *project) reportDrift(out output) {
	at, what := agc.Location{Path: out.path}, "the file is missing"
	switch {
	case out.current() || out.exists && out.path != Source && saysTheSame(out.text, out.want):
		return
	case !out.exists:
	case out.path != Source:
		at.Line, what = firstDifference(out.text, out.want), "the file differs from what would be generated"
	case !p.hasBlock:
		what = "the register block is missing"
	default:
		at.Line, what = firstDifference(out.text, out.want), "the register block differs from the manifest"
	}
	p.report(classDrift, at, what).Remedy = agc.Remedy{Kind: agc.RemedyCommand, Run: "stile compile-context"}
}

// firstDifference returns the number of the first line on which two texts differ.
func firstDifference(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return strings.Count(a[:n], "\n") + 1
}

func countLines(text string) int { return strings.Count(text, "\n") + 1 }

// paragraphs joins the texts that are not blank, with a blank line between them.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if strings.TrimSpace(text) != "" {
			kept = append(kept, strings.Trim(text, "\n"))
		}
	}
	return strings.Join(kept, "\n\n")
}
