package check

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/text/textfile"
)

// stdinName is what findings call standard input.
const stdinName = "stdin"

// The files that are checked besides the ten artifacts.
const (
	kindAcceptance artifact.Kind = acceptance.FileName
	kindJSON       artifact.Kind = "json" // an AGC response or an AAC contract
)

// planner turns paths into units of work.
type planner struct {
	Request
	forced   artifact.Kind
	projects projects
	units    []unit
	planned  map[string]bool // absolute paths, so that no file is checked, or repaired, twice at once
	found    int             // files recognised, planned before or not
	stdin    []byte
}

func newPlanner(req Request) (*planner, error) {
	p := &planner{Request: req, forced: artifact.Kind(req.Contract), planned: map[string]bool{}}
	known := append(template.Names(), acceptance.FileName)
	if req.Contract != "" && !slices.Contains(known, req.Contract) {
		return nil, fault.Usagef("--contract: no contract is named %q%s; the names are %s",
			req.Contract, fault.Suggest(req.Contract, known), strings.Join(known, ", "))
	}
	var err error
	p.projects, err = newProjects(req.Strict)
	return p, err
}

// claim reports whether a file is yet to be planned.
func (p *planner) claim(file string) bool {
	p.found++
	key := p.projects.abs(file)
	if p.planned[key] {
		return false
	}
	p.planned[key] = true
	return true
}

func (p *planner) addPath(name string) error {
	if name == Stdin {
		return p.addStdin()
	}
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Usagef("%s: no such file or folder", name)
	} else if err != nil {
		return err
	}
	if !info.IsDir() {
		return p.addFile(filepath.Clean(name))
	}
	before := p.found
	if err := p.addFolder(filepath.Clean(name)); err != nil {
		return err
	}
	if p.found == before {
		return errNothing(name, "the folder holds no artifact, AGC response or AAC contract")
	}
	return nil
}

func (p *planner) addStdin() error {
	if p.Fix {
		return fault.Usagef("--fix repairs files in place, so it cannot take standard input")
	}
	if !p.claim(Stdin) {
		return nil
	}
	raw, err := textfile.ReadAll(p.Stdin)
	if err != nil {
		return fault.Usagef("%s: %w", stdinName, err)
	}
	p.stdin = raw
	return p.addContent(stdinName, ".", p.forced, raw)
}

// addFile plans a file that was named, and so must be something to check.
func (p *planner) addFile(file string) error {
	if !p.claim(file) {
		return nil
	}
	kind := p.forced
	if kind == "" {
		kind = kindOfName(filepath.ToSlash(p.projects.abs(file)))
	}
	if kind != "" {
		return p.addAlone(file, kind)
	}
	raw, err := textfile.Read(file)
	if err != nil {
		return err
	}
	return p.addContent(file, filepath.Dir(file), "", raw)
}

// addContent plans bytes that have been read, as a pipe can be only once.
func (p *planner) addContent(file, dir string, kind artifact.Kind, raw []byte) error {
	if err := mustBeText(file, raw); err != nil {
		return err
	}
	if kind == "" {
		kind = kindOfContent(file, raw)
	}
	if kind == "" && filepath.Ext(file) == ".json" && mayBeResponse(raw) {
		kind = kindJSON
	}
	if kind == "" {
		return errNothing(file, "neither its name nor its title is an artifact's (name its contract with --contract)")
	}
	project, err := p.projects.of(dir)
	if err != nil {
		return err
	}
	p.units = append(p.units, func(o *outcome) error { return project.checkAlone(o, file, kind, raw, p.Fix) })
	return nil
}

// addAlone plans a file that is checked without the rest of a run.
func (p *planner) addAlone(file string, kind artifact.Kind) error {
	project, err := p.projects.of(filepath.Dir(file))
	if err != nil {
		return err
	}
	p.units = append(p.units, func(o *outcome) error {
		raw, err := read(file, kind)
		if err != nil {
			return err
		}
		return project.checkAlone(o, file, kind, raw, p.Fix)
	})
	return nil
}

func kindOfName(file string) artifact.Kind {
	if path.Base(file) == acceptance.FileName {
		return kindAcceptance
	}
	return lint.KindOf(file)
}

// kindOfContent recognises a Markdown artifact by its title, and the JSON documents by their version key.
func kindOfContent(file string, raw []byte) artifact.Kind {
	text, _, err := textfile.Decode(raw)
	switch {
	case err != nil:
		return ""
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		if declaresJSON(text) {
			return kindJSON
		}
		return ""
	case filepath.Ext(file) == ".json":
		return ""
	}
	const titleWithin = 4 << 10
	for _, p := range artifact.ParseDocument(bytes.ToValidUTF8(text[:min(len(text), titleWithin)], nil)).Passages {
		if p.Level == 1 && strings.Contains(p.Name, ":") {
			return artifact.KindOfTitle(p.Name)
		}
	}
	return ""
}
