package cli

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

// terseInput is a decoded file, or standard input.
type terseInput struct {
	name string
	text []byte
	size int // in bytes, before decoding
}

func (a *app) readTerseInput(path string) (terseInput, error) {
	in := terseInput{name: filepath.ToSlash(path)}
	var raw []byte
	var err error
	if path == "-" {
		if raw, err = textfile.ReadAll(a.In); err != nil {
			return in, fault.Usagef("standard input: %w", err)
		}
	} else if raw, err = textfile.Read(path); err != nil {
		return in, fault.Usagef("%w", err)
	}
	in.size = len(raw)
	if raw, err = textfile.UTF8(raw); err != nil {
		return in, fault.Usagef("%s: %w", in.name, err)
	}
	// A lone carriage return stays, for the lint to find: it can hide text on a terminal.
	in.text = bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	return in, nil
}

// tersePaths replaces each folder by the Markdown files below it, and drops
// repeats. With no argument, the input is a pipe on standard input.
func (a *app) tersePaths(args []string) ([]string, error) {
	if len(args) == 0 {
		if isTerminal(a.In) {
			return nil, fault.Usagef(`name a file or a folder, or "-" for standard input`)
		}
		return []string{"-"}, nil
	}
	var paths []string
	seen := map[string]bool{}
	for _, arg := range args {
		found := []string{arg}
		if info, err := os.Stat(arg); err == nil && info.IsDir() && arg != "-" {
			if found, err = markdownBelow(arg); err != nil {
				return nil, err
			}
		}
		for _, path := range found {
			if key := filepath.Clean(path); !seen[key] {
				seen[key], paths = true, append(paths, path)
			}
		}
	}
	return paths, nil
}

func markdownBelow(dir string) ([]string, error) {
	var paths []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch ext := strings.ToLower(filepath.Ext(name)); {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && (ext == ".md" || ext == ".markdown"):
			paths = append(paths, filepath.Join(dir, name))
		}
		return nil
	})
	if err != nil {
		return nil, fault.Usagef("%s: %w", dir, err)
	}
	if len(paths) == 0 {
		return nil, fault.Usagef("%s holds no Markdown file", dir)
	}
	return paths, nil
}
