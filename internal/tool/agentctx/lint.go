package agentctx

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/terse"
)

// maxSkillWords limits the prose of a skill or a sub-agent.
const maxSkillWords = 600

// Lint is [terse.Check] for a file. It skips the register block, which is worded
// by the manifest and not by the file's author. It also judges the density of the
// repository's own part by itself, since a long terse harness above it would
// dilute any prose. The runtime profile does neither.
func Lint(text string, opts terse.Options) (terse.Report, error) {
	if opts.Runtime {
		return terse.Check(text, opts)
	}
	if strings.Contains(text, ":register:start") {
		o, err := parseOutline(text)
		if err != nil {
			return terse.Report{}, err
		}
		from, to, _ := o.block()
		clear(o.lines[from:to])
		text = strings.Join(o.lines, "\n")
	}
	report, err := terse.Check(text, opts)
	isDensity := func(f terse.Finding) bool { return f.Rule == terse.ArticleDensity }
	_, own, hasHarness := strings.Cut(text, "\n"+harnessEnd)
	if err != nil || !hasHarness || slices.ContainsFunc(report.Findings, isDensity) {
		return report, err
	}
	alone, err := terse.Check(own, opts)
	if i := slices.IndexFunc(alone.Findings, isDensity); i >= 0 {
		alone.Findings[i].Excerpt += ", below " + harnessEnd
		report.Findings = slices.Insert(report.Findings, 0, alone.Findings[i])
	}
	return report, err
}

// lint is the context gate. No setting turns it off.
func (p *project) lint() error {
	// After a write, the block may have moved the lines below it.
	source, err := p.read(Source)
	if err != nil {
		return err
	}
	p.source = source
	if err := p.lintFile(source, 0, agc.Blocking); err != nil {
		return err
	}
	// Skills are mostly installed from elsewhere, and an agent reads one only when it needs it.
	severity := agc.Advisory
	if p.layout.ownsSkills {
		severity = agc.Blocking
	}
	for _, pattern := range []string{".agents/agents/*.md", ".agents/skills/*/SKILL.md"} {
		names, err := fs.Glob(p.root.FS(), pattern)
		if err != nil {
			return err
		}
		for _, name := range names {
			f, err := p.read(name)
			if err == nil {
				err = p.lintFile(f, maxSkillWords, severity)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// lintFile adds a file's findings, each with the command that reproduces it.
func (p *project) lintFile(f file, maxWords int, severity agc.Severity) error {
	report, err := Lint(f.visible, terse.Options{MaxWords: maxWords})
	if err != nil {
		return fault.Usagef("%s: %w", f.path, err)
	}
	command := "stile terse check --kind context " + f.path
	if maxWords > 0 {
		command += " --max-words " + strconv.Itoa(maxWords)
	}
	for _, finding := range terse.AGC(f.path, report.Findings) {
		finding.Severity = severity
		finding.Check = agc.Check{Kind: agc.CheckCommand, Run: command}
		p.findings = append(p.findings, finding)
	}
	if !report.Passed() && severity == agc.Blocking {
		p.recheck = append(p.recheck, command)
	}
	return nil
}
