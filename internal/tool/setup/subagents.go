package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/text/textfile"
)

// Drift says how a sub-agent file differs from what would be written.
type Drift string

// The ways to differ.
const (
	Missing     Drift = "missing"
	OutOfDate   Drift = "out of date"
	HandWritten Drift = "written by hand"
)

// SubAgentFile is a file that is to be written.
type SubAgentFile struct {
	Path  string // from the top of the repository
	Drift Drift

	content []byte
}

// StaleSubAgents returns the files of the named programs that are not as they
// should be. With no names it looks at the programs that have such files, or
// else at all.
func StaleSubAgents(dir string, programs []string) ([]SubAgentFile, error) {
	formats, err := chooseFormats(dir, programs)
	if err != nil {
		return nil, err
	}
	var stale []SubAgentFile
	for _, format := range formats {
		for _, role := range state.Roles() {
			file, want := SubAgentFile{Path: format.path(role), Drift: OutOfDate}, format.text(role)
			raw, err := textfile.Read(filepath.Join(dir, file.Path))
			if errors.Is(err, fs.ErrNotExist) {
				file.Drift = Missing
			} else if err != nil {
				return nil, err
			}
			text, encoding, err := textfile.Decode(raw)
			if string(text) == want {
				continue
			} else if err != nil || len(text) > 0 && !strings.Contains(string(text), generatedMark) {
				file.Drift = HandWritten
			}
			file.content = encoding.Encode([]byte(want))
			stale = append(stale, file)
		}
	}
	return stale, nil
}

func chooseFormats(dir string, programs []string) ([]subAgentFormat, error) {
	var names []string
	var chosen []subAgentFormat
	for _, format := range subAgentFormats() {
		names = append(names, format.program)
		present := slices.ContainsFunc(state.Roles(), func(role state.Role) bool {
			_, err := os.Lstat(filepath.Join(dir, format.path(role)))
			return err == nil
		})
		if slices.Contains(programs, format.program) || len(programs) == 0 && present {
			chosen = append(chosen, format)
		}
	}
	for _, name := range programs {
		if !slices.Contains(names, name) {
			return nil, fault.Usagef("no agent program is named %q%s; the names are %s", name, fault.Suggest(name, names), strings.Join(names, ", "))
		}
	}
	if len(chosen) == 0 {
		return subAgentFormats(), nil
	}
	return chosen, nil
}

// WriteSubAgents writes the files, or none of them if one would replace a person's own.
func WriteSubAgents(dir string, files []SubAgentFile) error {
	if i := slices.IndexFunc(files, func(f SubAgentFile) bool { return f.Drift == HandWritten }); i >= 0 {
		return fault.Refusedf("%s was written by hand, so nothing was written; move it away first", files[i].Path)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if err := errors.Join(root.MkdirAll(path.Dir(file.Path), 0o755), root.WriteFile(file.Path, file.content, 0o644)); err != nil {
			return fmt.Errorf("write %s: %w", file.Path, err)
		}
	}
	return nil
}
