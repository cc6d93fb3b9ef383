package check

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/text/textfile"
)

// read returns the bytes of a text file that is within its kind's limit.
func read(file string, kind artifact.Kind) ([]byte, error) {
	readFile := textfile.Read
	if kind == artifact.KindState {
		readFile = readState
	}
	raw, err := readFile(file)
	if err != nil {
		return nil, err
	}
	return raw, mustBeText(file, raw)
}

func readState(file string) ([]byte, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil || info.Size() <= textfile.MaxSize:
		return textfile.Read(file)
	case info.Size() > state.MaxSize:
		return nil, fault.Usagef("%s: larger than the limit of %d MiB", file, state.MaxSize>>20)
	}
	return os.ReadFile(file)
}

func mustBeText(file string, raw []byte) error {
	if _, _, err := textfile.Decode(raw); err != nil {
		return fault.Usagef("%s: %w", file, err)
	}
	return nil
}

// checkAlone checks a file without the rest of its run.
func (p *project) checkAlone(o *outcome, file string, kind artifact.Kind, raw []byte, fix bool) error {
	name := filepath.ToSlash(file)
	if fix && kind != kindJSON {
		var err error
		if raw, o.findings, err = p.repair(file, kind, raw); err != nil {
			return err
		}
	}
	o.saw(name, raw)
	switch kind {
	case kindJSON:
		checkJSON(o, agc.Document{Name: name, Data: raw})
	case kindAcceptance:
		_, o.findings = acceptance.ParseFile(name, raw)
	default:
		o.findings = append(o.findings, p.FileAs(kind, name, raw)...)
	}
	return nil
}

// repair applies what can be repaired, on disk too.
func (p *project) repair(file string, kind artifact.Kind, raw []byte) ([]byte, []agc.Finding, error) {
	fixed, applied := p.FixAs(kind, filepath.ToSlash(file), raw)
	if len(applied) == 0 {
		return raw, nil, nil
	}
	if err := textfile.Replace(file, fixed, 0o644); err != nil {
		return nil, nil, fmt.Errorf("repair %s: %w", file, err)
	}
	return fixed, applied, nil
}
