package agentctx

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/terse"
)

// maxSkillWords limits the prose of a skill or a sub-agent.
const maxSkillWords = 600

// Lint is [terse.Check] for a file. It skips the register block, which is worded
// by the manifest and not by the file's author. In the runtime profile nothing
// is skipped.
func Lint(text string, opts terse.Options) (terse.Report, error) {
	if opts.Runtime || !strings.Contains(text, ":register:start") {
		return terse.Check(text, opts)
	}
	o, err := parseOutline(text)
	if err != nil {
		return terse.Report{}, err
	}
	from, to, _ := o.block()
	clear(o.lines[from:to])
	return terse.Check(strings.Join(o.lines, "\n"), opts)
}

// lint is the context gate. No setting turns it off.
func (p *project) lint() error {
	// After a write, the block may have moved the lines below it.
	source, err := p.read(Source)
	if err != nil {
		return err
	}
	p.source = source
	if err := p.lintSource(); err != nil {
		return fault.Usagef("%s: %w", Source, err)
	}
	for _, pattern := range []string{".agents/agents/*.md", ".agents/skills/*/SKILL.md"} {
		names, err := fs.Glob(p.root.FS(), pattern)
		if err != nil {
			return err
		}
		for _, name := range names {
			f, err := p.read(name)
			if err != nil {
				return err
			}
			report, err := terse.Check(f.text, terse.Options{MaxWords: maxSkillWords})
			if err != nil {
				return fault.Usagef("%s: %w", name, err)
			}
			p.findings = append(p.findings, terse.AGC(name, report.Findings)...)
		}
	}
	return nil
}

// lintSource judges the density of the repository's own part by itself too,
// since a long terse harness above it would dilute any prose.
func (p *project) lintSource() error {
	report, err := Lint(p.source.text, terse.Options{})
	if err != nil {
		return err
	}
	findings := report.Findings
	isDensity := func(f terse.Finding) bool { return f.Rule == terse.ArticleDensity }
	if _, own, ok := strings.Cut(p.source.text, "\n"+harnessEnd); ok && !slices.ContainsFunc(findings, isDensity) {
		if report, err = Lint(own, terse.Options{}); err != nil {
			return err
		}
		if i := slices.IndexFunc(report.Findings, isDensity); i >= 0 {
			report.Findings[i].Excerpt += ", below " + harnessEnd
			findings = append(findings, report.Findings[i])
		}
	}
	p.findings = append(p.findings, terse.AGC(Source, findings)...)
	return nil
}
