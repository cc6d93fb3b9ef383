package agentctx

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/words"
)

// Adopt brings into the source what the repository's other context files say and
// it does not, then compiles. With force it also writes Stile's own part of the
// source afresh: the register block, and the text above a harness marker.
func Adopt(ctx context.Context, dir string, force bool) (Result, error) {
	p, err := open(ctx, dir)
	if err != nil {
		return Result{}, err
	}
	defer p.close()
	before := p.source.text
	if err := p.adopt(ctx, force); err != nil {
		return Result{}, err
	}
	result, err := p.compile(ctx)
	if len(result.Written) > 0 {
		result.Notes = p.notes
	}
	if err == nil && force && before != "" {
		result.Diff, err = diff(ctx, before, p.source.text)
	}
	return result, err
}

func (p *project) adopt(ctx context.Context, force bool) error {
	o, err := parseOutline(p.source.text)
	if err != nil {
		return fault.Usagef("%s: %w", Source, err)
	}
	p.layout, p.remains = o.layout(), map[string]string{}
	text, known := p.source.text, knowledge{}
	if err := known.learn(text); err != nil {
		return fault.Usagef("%s: %w", Source, err)
	}
	if !force {
		text = paragraphs(text, strings.Join(o.addedToBlock(), "\n"))
		p.keptBlockEdits = true
	} else if at := o.find(harnessEnd); len(at) > 0 {
		text = starter(p.manifest, nil) + "\n" + strings.Join(o.lines[at[0]:], "\n")
	}
	files, err := p.otherFiles(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		addition, err := p.take(ctx, f, known)
		if err != nil {
			return fault.Usagef("%s: %w", f.path, err)
		}
		text = paragraphs(withoutPointerTo(f.path, text), addition)
	}
	p.draft = ""
	if text = paragraphs(text); text != "" {
		p.draft = text + "\n"
	}
	p.needsStarter = p.draft == ""
	return nil
}

// otherFiles returns the context files beside the source that apply to the whole
// repository. One that git ignores is private, and must not reach a shared file.
func (p *project) otherFiles(ctx context.Context) ([]file, error) {
	var names []string
	for _, v := range slices.Concat(p.layout.vendors, stileLayout().vendors, praetorLayout().vendors) {
		names = append(names, v.path)
	}
	names = append(names, ".claude/CLAUDE.md", "claude.md", "Claude.md", "agents.md", "AGENT.md",
		".cursorrules", ".cursor/rules", ".clinerules", ".roorules", ".rules", ".junie/guidelines.md")
	rules, err := fs.Glob(p.root.FS(), ".cursor/rules/*.mdc")
	if err != nil {
		return nil, err
	}
	names = append(names, rules...)
	var files []file
	for i, name := range names {
		if slices.Contains(names[:i], name) || p.isLinked(name) {
			continue
		}
		f, err := p.read(name)
		if err != nil && !errors.Is(err, errNoFile) {
			return nil, err
		}
		front, _ := cutFrontMatter(f.text)
		switch {
		case strings.TrimSpace(f.text) == "":
		case strings.HasSuffix(name, ".mdc") && !strings.Contains(front, "alwaysApply: true"):
		case p.isIgnored(ctx, name):
			p.notes = append(p.notes, name+": left alone, since git ignores it")
		default:
			files = append(files, f)
		}
	}
	return files, nil
}

func (p *project) isIgnored(ctx context.Context, name string) bool {
	if p.repo == nil {
		return false
	}
	_, err := p.repo.Run(ctx, "check-ignore", "--quiet", "--", name)
	return err == nil
}

// take returns what a file adds to the source, and notes what is to remain of the file.
func (p *project) take(ctx context.Context, f file, known knowledge) (string, error) {
	remains, text := cutFrontMatter(f.text)
	if g, ok := parseGenerated(text); ok {
		inside, err := p.addedInside(ctx, g, p.source.text)
		if err != nil {
			return "", err
		}
		text = paragraphs(g.before, inside, g.after)
	} else if importsSource(text) {
		lines := slices.Collect(strings.Lines(text))
		remains += strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !importsSource(line) }), "")
		text = strings.Join(slices.DeleteFunc(lines, importsSource), "")
	}
	// A file that Stile does not generate stays as it is. The receipt keeps it from
	// being adopted again once its text has been reworded.
	receipt, fate := "", ""
	if slices.ContainsFunc(p.layout.vendors, func(v vendor) bool { return v.path == f.path }) {
		p.remains[f.path] = remains
	} else {
		receipt, fate = fmt.Sprintf("<!-- adopted: %s %s -->", f.path, digest(text)), "; Stile does not keep this file up to date, so you may delete it"
		if strings.Contains(p.source.text, receipt) {
			return "", nil
		}
	}
	news, err := known.news(text)
	if news == "" || err != nil {
		return "", err
	}
	if err := known.learn(text); err != nil {
		return "", err
	}
	p.notes = append(p.notes, fmt.Sprintf("%s: brought %s into %s%s", f.path, words.Count(countLines(news), "line"), Source, fate))
	news, err = p.shared(f.path, news)
	return paragraphs(news, receipt), err
}

// shared returns a file's text so that at the end of the source it reaches every
// program: it opens a section, and has none that is private to another program.
func (p *project) shared(name, text string) (string, error) {
	o, err := parseOutline(text + "\n\n# End")
	if err != nil {
		return "", err
	}
	last := len(o.headings) - 1
	if last < 0 || o.headings[last].line != len(o.lines)-1 {
		p.report(classSource, agc.Location{Path: name}, "the file ends inside a code fence or a comment, which would swallow what follows it in "+Source)
		return "", nil
	}
	for _, h := range o.headings {
		if v, private := h.privateTo(p.layout.vendors); private && v.path != name {
			o.lines[h.line] += " (from " + name + ")"
		}
	}
	text = strings.Join(o.lines[:len(o.lines)-2], "\n")
	if o.headings[0].line != 0 {
		text = "## From " + name + "\n\n" + text
	}
	return text, nil
}

// cutFrontMatter splits off the settings at the top of a file, which are its program's.
func cutFrontMatter(text string) (front, rest string) {
	if inner, ok := strings.CutPrefix(text, "---\n"); ok {
		settings, rest, closed := strings.Cut(inner, "\n---\n")
		// Cursor's globs are often not valid YAML.
		if span := markdown.Parse(text).FrontMatter; closed && (span.End > span.Start || strings.Contains(settings, "alwaysApply:")) {
			return "---\n" + settings + "\n---\n\n", rest
		}
	}
	return "", text
}

// withoutPointerTo removes the lines that only send a reader to a file, whose text is now at hand.
func withoutPointerTo(name, text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return line == pointerTo(name) || line == "@"+name
	}), "\n")
}
