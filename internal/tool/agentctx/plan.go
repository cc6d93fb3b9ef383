package agentctx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
)

const maxLines = 300

// plan works out every output, the source first.
func (p *project) plan(ctx context.Context) error {
	if p.needsStarter {
		others, err := p.handWritten(ctx)
		if err != nil {
			return err
		}
		p.draft = starter(p.manifest, others)
	}
	o, err := p.splice()
	if err != nil {
		return fault.Usagef("%s: %w", Source, err)
	}
	if o == nil {
		return nil
	}
	p.outputs = []output{{file: p.source, want: strings.Join(o.lines, "\n")}}
	if len(o.lines) > maxLines {
		p.report(classBudget, agc.Location{Path: Source}, fmt.Sprintf("the file has %d lines with its register block, budget %d", len(o.lines), maxLines))
	}
	var targets []target
	for _, v := range p.layout.vendors {
		targets = append(targets, target{
			path: v.path, header: v.header, body: o.forVendor(v, p.layout.vendors),
			advice: "change " + Source + ", then run it again.", origin: p.source.text,
		})
	}
	for _, dir := range p.layout.skillDirs {
		for _, s := range skills() {
			targets = append(targets, s.target(dir, p.layout.ownsSkills))
		}
	}
	for _, t := range targets {
		if err := p.planTarget(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// handWritten names the context files that will stay as people wrote them. Some
// programs read those only while there is no source, so a starter points to them.
func (p *project) handWritten(ctx context.Context) ([]string, error) {
	if p.overwrite || p.remains != nil {
		return nil, nil
	}
	files, err := p.otherFiles(ctx)
	var names []string
	for _, f := range files {
		if _, isGenerated := parseGenerated(f.text); !isGenerated && !importsSource(f.text) {
			names = append(names, f.path)
		}
	}
	return names, err
}

// splice returns the draft with the manifest's block in it, or nil and a finding.
func (p *project) splice() (*outline, error) {
	text := p.draft
	if strings.TrimSpace(text) == "" {
		p.report(classSource, agc.Location{Path: Source}, "the file is empty; delete it to get a starter")
		return nil, nil
	}
	o, err := parseOutline(text)
	if err != nil {
		return nil, err
	}
	p.layout = o.layout()
	from, to, unpaired := o.block()
	if unpaired != nil {
		p.report(classSource, agc.Location{Path: Source, Line: unpaired.line}, unpaired.what)
		return nil, nil
	}
	if added := o.addedToBlock(); len(added) > 0 && !p.keptBlockEdits {
		p.report(classAdded, agc.Location{Path: Source, Line: from + 1},
			fmt.Sprintf("the register block is written from the manifest, which replaces this text in it: %q", strings.Join(added, "\n")))
	}
	block := renderBlock(p.manifest.Register, p.layout)
	if p.hasBlock = from < to; p.hasBlock {
		text = strings.Join(slices.Concat(o.lines[:from], block, o.lines[to:]), "\n")
	} else {
		text = strings.TrimRight(text, "\n") + "\n\n" + blockHeading + "\n\n" + strings.Join(block, "\n") + "\n"
	}
	if o, err = parseOutline(text); err != nil {
		return nil, err
	}
	if from, to, _ = o.block(); from == to {
		p.report(classSource, agc.Location{Path: Source}, "the file ends inside a code fence or a comment, which would swallow the register block")
		return nil, nil
	}
	return o, nil
}
