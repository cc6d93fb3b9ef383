package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

// Every file is committed to the run, so these stop a whole repository that
// happens to hold a spec.md from being copied into it.
const (
	maxFiles = 500
	maxBytes = 32 << 20
)

// folder is a specification's files, by slash-separated relative path.
type folder struct {
	dir, name string
	layout    Layout
	files     map[string][]byte
	skipped   []Remark
}

func readFolder(path string) (*folder, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Usagef("%s does not exist; %s", path, accepted())
	} else if err != nil {
		return nil, fault.Usagef("%w", err)
	}
	dir := filepath.Clean(path)
	if !info.IsDir() {
		dir = filepath.Dir(path)
	}
	layout, ok := detect(dir)
	if !ok || !info.IsDir() && !slices.Contains(layout.mains, info.Name()) {
		return nil, fault.Usagef("%s is not recognised; %s%s", path, accepted(), hintBelow(path))
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	in := &folder{dir: dir, name: filepath.Base(absolute), layout: layout, files: map[string][]byte{}}
	if err := in.load(); err != nil {
		return nil, fault.Usagef("%s: %w", dir, err)
	}
	return in, nil
}

// load reads the files. It follows no link, and takes no hidden file but the
// tools' own, so that nothing private is committed by accident.
func (in *folder) load() error {
	total := 0
	return fs.WalkDir(os.DirFS(in.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		skip := func(why string) {
			in.skipped = append(in.skipped, Remark{File: name, What: "not copied: " + why})
		}
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") && name != ".openspec.yaml" && name != ".config.kiro":
			skip("it is hidden")
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case !entry.Type().IsRegular():
			if slices.Contains(in.layout.mains, name) {
				return fmt.Errorf("%s is a link or a special file, which import does not read", name)
			}
			skip("it is a link or a special file")
		default:
			raw, err := textfile.Read(filepath.Join(in.dir, name))
			if err != nil {
				return err
			}
			in.files[name] = raw
			if total += len(raw); total > maxBytes || len(in.files) > maxFiles {
				return fmt.Errorf("the folder is over the limit of %d files or %d MiB", maxFiles, maxBytes>>20)
			}
		}
		return nil
	})
}
