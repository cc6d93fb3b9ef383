package agentctx

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
)

const maxLines = 300

// output is a file as it is, and the text that it should have.
type output struct {
	file
	want        string
	handWritten bool
}

func (o output) current() bool { return o.exists && o.text == o.want }

// plan works out every output, the source first.
func (p *project) plan() error {
	var err error
	if p.source, err = p.read(Source); err != nil {
		return err
	}
	o, err := p.splice()
	if err != nil {
		return fault.Usagef("%s: %w", Source, err)
	}
	if o == nil {
		return nil
	}
	p.outputs = []output{{file: p.source, want: strings.Join(o.lines, "\n")}}
	for _, v := range p.layout.vendors {
		if err := p.planFile(v.path, vendorText(v, o.forVendor(v, p.layout.vendors)), false); err != nil {
			return err
		}
	}
	p.checkBudget()
	for _, dir := range p.layout.skillDirs {
		for _, s := range skills() {
			if err := p.planFile(path.Join(dir, s.name, "SKILL.md"), s.text(), p.layout.ownsSkills); err != nil {
				return err
			}
		}
	}
	return nil
}

// splice returns the source with the manifest's block in it, or nil and a finding.
func (p *project) splice() (*outline, error) {
	text := p.source.text
	if !p.source.exists {
		text = starter(p.manifest)
	}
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

// planFile adds an output, unless the repository has chosen to supply that file
// in another way: as a link, as an import of the source, or if ownable, by hand.
func (p *project) planFile(name, want string, ownable bool) error {
	if p.isLinked(name) {
		return nil
	}
	f, err := p.read(name)
	if err != nil {
		return err
	}
	if !f.exists {
		f.crlf = p.source.crlf
	}
	text := strings.TrimSpace(f.text)
	handWritten := text != "" && !isGenerated(f.text)
	if text != "@"+Source && (!handWritten || !ownable) {
		p.outputs = append(p.outputs, output{f, want, handWritten})
	}
	return nil
}

// checkBudget reports a long source once, and not again for each copy of it.
func (p *project) checkBudget() {
	for _, out := range p.outputs {
		if n := strings.Count(out.want, "\n") + 1; n > maxLines {
			p.report(classBudget, agc.Location{Path: out.path}, fmt.Sprintf("the file would have %d lines, limit %d", n, maxLines))
			if out.path == Source {
				return
			}
		}
	}
}

func (p *project) reportHandWritten() {
	for _, out := range p.outputs {
		if out.handWritten {
			p.report(classHandWritten, agc.Location{Path: out.path}, "the file was written by hand, and stands where a generated one belongs")
		}
	}
}

func (p *project) reportDrift(out output) {
	at, what := agc.Location{Path: out.path}, "the file is missing"
	switch {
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
