package check

import (
	"path/filepath"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

// Draft checks the content that an artifact is about to get, by the rules of
// its place. It returns the content repaired, and the repairs among the findings.
func Draft(file string, raw []byte) (fixed []byte, findings []agc.Finding, err error) {
	if len(raw) > textfile.MaxSize {
		return nil, nil, fault.Usagef("%s: larger than the limit of %d MiB", file, textfile.MaxSize>>20)
	}
	if err := mustBeText(file, raw); err != nil {
		return nil, nil, err
	}
	projects, err := newProjects(false)
	if err != nil {
		return nil, nil, err
	}
	project, err := projects.of(filepath.Dir(file))
	if err != nil {
		return nil, nil, err
	}
	name := filepath.ToSlash(file)
	kind := kindOfName(name)
	fixed, applied := project.FixAs(kind, name, raw)
	var o outcome
	err = project.checkAlone(&o, file, kind, fixed, false)
	return fixed, append(applied, o.findings...), err
}
