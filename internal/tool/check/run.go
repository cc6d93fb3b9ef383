package check

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/acceptance"
)

// reviewsAtOnce bounds memory, and lets cores share a folder of many reviews.
const reviewsAtOnce = 32

// folderRun is the artifacts of one folder, by their names in it.
type folderRun struct {
	project *project
	dir     string
	judged  []string
	context []string // read only for what the others cite
	fix     bool
}

func (p *planner) addRun(dir string, entries []fs.DirEntry, members []string) error {
	if len(members) == 0 {
		return nil
	}
	project, err := p.projects.ofListed(dir, entries)
	if err != nil {
		return err
	}
	run := folderRun{project: project, dir: dir, fix: p.Fix}
	var definitions, overflow []string
	reviews := 0
	for _, name := range members {
		kind := artifact.KindOf(name)
		if kind == artifact.KindSpec || kind == artifact.KindPlan {
			definitions = append(definitions, name)
		}
		if kind == artifact.KindReview {
			reviews++
		}
		switch {
		case !p.claim(filepath.Join(dir, name)):
			run.context = append(run.context, name)
		case kind == artifact.KindReview && reviews > reviewsAtOnce:
			overflow = append(overflow, name)
		default:
			run.judged = append(run.judged, name)
		}
	}
	p.units = append(p.units, run.check)
	for batch := range slices.Chunk(overflow, reviewsAtOnce) {
		p.units = append(p.units, folderRun{project, dir, batch, definitions, p.Fix}.check)
	}
	return nil
}

func (r folderRun) check(o *outcome) error {
	files := map[string][]byte{}
	applied := map[string][]agc.Finding{}
	repairer := project{r.project.Beside(slices.Concat(r.judged, r.context)), r.project.root}
	for i, name := range slices.Concat(r.judged, r.context) {
		file, kind := filepath.Join(r.dir, name), artifact.KindOf(name)
		raw, err := read(file, kind)
		if err == nil && r.fix && i < len(r.judged) {
			raw, applied[name], err = repairer.repair(file, kind, raw)
		}
		if err != nil {
			return err
		}
		files[name] = raw
	}
	run := artifact.ParseRun(filepath.ToSlash(r.dir), files)
	found := r.project.Run(run)
	for _, name := range r.judged {
		file := path.Join(run.Dir, name)
		switch name {
		case string(artifact.KindState):
			found[name] = r.project.File(file, files[name])
		case acceptance.FileName:
			found[name] = r.acceptance(run, file, files[name])
		}
		o.saw(file, files[name])
		o.findings = append(append(o.findings, applied[name]...), found[name]...)
	}
	return nil
}

func (r folderRun) acceptance(run *artifact.Run, file string, raw []byte) []agc.Finding {
	parsed, findings := acceptance.ParseFile(file, raw)
	if run.Spec == nil && run.Brief == nil {
		return findings
	}
	sources := acceptance.Sources{Patch: run.Spec == nil, Run: run, File: parsed, Read: r.project.reader(r.dir)}
	return append(findings, sources.Findings()...)
}

// reader returns a way to read the files that a run in dir pins. Outside a
// repository, the run's folder is taken to be runs/<slug>.
func (p *project) reader(dir string) func(string) ([]byte, bool) {
	root := p.root
	if root == "" {
		root = filepath.Join(dir, "..", "..")
	}
	return func(name string) ([]byte, bool) {
		if !filepath.IsLocal(name) {
			return nil, false
		}
		file := filepath.Join(root, name)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return nil, false
		}
		raw, err := os.ReadFile(file)
		return raw, err == nil
	}
}
