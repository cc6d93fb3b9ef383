package check

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/text/textfile"
)

// addFolder plans all that is recognised in and below a folder. The artifacts
// that lie together are taken for one run.
func (p *planner) addFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var members, others, folders []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir():
			folders = append(folders, name)
		case !isFile(dir, entry):
		case artifact.KindOf(name) != "" || name == acceptance.FileName:
			members = append(members, name)
		default:
			others = append(others, name)
		}
	}
	// Other tools have a tasks folder too, so it takes an artifact beside it, or a numbered name.
	if slices.Contains(folders, "tasks") {
		items, err := workItems(dir)
		if err != nil {
			return err
		}
		if len(members) > 0 || slices.ContainsFunc(items, func(name string) bool { return isNumbered(filepath.Base(name)) }) {
			members = append(members, items...)
		}
		folders = slices.DeleteFunc(folders, func(name string) bool { return name == "tasks" })
	}
	if err := p.addRun(dir, entries, members); err != nil {
		return err
	}
	// In a recorded run, the contracts say which files are artifacts, and the rest are free.
	if slices.Contains(members, string(artifact.KindState)) {
		return p.addChains(filepath.Join(dir, acceptance.ChainsDir))
	}
	for _, name := range others {
		if err := p.addStray(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	for _, name := range folders {
		if !isSkipped(name) {
			if err := p.addFolder(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func isNumbered(name string) bool { return name[0] >= '0' && name[0] <= '9' }

// isFile leaves out pipes, devices and links to folders. A broken link stays, to be reported.
func isFile(dir string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err != nil || info.Mode().IsRegular()
}

// isSkipped names the folders that hold templates, or other people's files.
func isSkipped(name string) bool {
	return name == contractsDir || name == "node_modules" || name == "vendor" || name[0] == '.' && name != manifest.GatelineDir
}

// workItems lists the YAML files below a run's tasks folder, relative to the run's.
func workItems(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), "tasks", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && artifact.KindOf(name) != "" && entry.Name()[0] != '.' && isFile(filepath.Join(dir, filepath.Dir(name)), entry) {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// addStray plans a file that is in no run, if its name, its content or --contract says what it is.
func (p *planner) addStray(file string) error {
	ext := filepath.Ext(file)
	if ext != ".md" && ext != ".json" && ext != ".yaml" || strings.HasPrefix(filepath.Base(file), ".") {
		return nil
	}
	kind := kindOfName(filepath.ToSlash(p.projects.abs(file)))
	switch {
	case kind != "":
	case filepath.Ext(string(p.forced)) == ext:
		kind = p.forced
	case ext != ".yaml":
		// What cannot be read cannot be recognised, and a folder may hold anything.
		if raw, err := textfile.Read(file); err == nil {
			kind = kindOfContent(file, raw)
		}
	}
	if kind == "" || !p.claim(file) {
		return nil
	}
	return p.addAlone(file, kind)
}
