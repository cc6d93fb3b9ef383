package record

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/text/textfile"
)

// loadSettings reads the manifest from where no run can have changed it.
func (s *Store) loadSettings(ctx context.Context) error {
	trusted, err := s.ManifestAt(s.Default.Commit)
	if err != nil {
		// The mistake is most likely in the checkout too, where it can be mended.
		if _, here := manifest.Load(s.checkedOut(ctx)); here != nil {
			return here
		}
		return fmt.Errorf("on branch %s: %w", s.Default.Name, err)
	}
	if s.Layout, err = s.layout(trusted); err != nil {
		return err
	}
	read, err := s.settingsReader(ctx)
	if err != nil {
		return err
	}
	if s.Manifest, err = manifest.Load(read); err != nil {
		return err
	}
	s.Manifest.Approvers, s.Manifest.Sandbox = trusted.Approvers, trusted.Sandbox
	s.Layout, err = s.layout(s.Manifest)
	return err
}

// settingsReader reads from the checkout, or from the run's base while a run's
// branch is checked out.
func (s *Store) settingsReader(ctx context.Context) (func(string) ([]byte, error), error) {
	if s.Repo.Bare {
		return s.committed(s.Default.Commit), nil
	}
	branch, err := s.Repo.CurrentBranch(ctx)
	if err != nil {
		return nil, err
	}
	slug, onRun := strings.CutPrefix(branch, s.Layout.BranchPrefix)
	if !onRun {
		return s.checkedOut(ctx), nil
	}
	base, err := s.BaseTip(ctx, s.baseOfHead(s.Layout, slug))
	if err != nil {
		return nil, err
	}
	return func(name string) ([]byte, error) {
		raw, err := s.committed(base)(name)
		if !errors.Is(err, fs.ErrNotExist) {
			return raw, err
		}
		if tracked, err := s.Repo.Lookup("HEAD:" + name); err != nil || tracked != "" {
			return nil, errors.Join(err, fs.ErrNotExist)
		}
		return s.checkedOut(ctx)(name)
	}, nil
}

// baseOfHead returns the base of the run that is checked out, or the zero one.
func (s *Store) baseOfHead(layout Layout, slug string) state.Base {
	if raw, err := s.Repo.ReadFile("HEAD", path.Join(layout.RunsDir, slug, StateFile)); err == nil {
		if st, err := state.Parse(raw); err == nil {
			return st.Base
		}
	}
	return state.Base{}
}

// checkedOut reads from the checkout. It falls back on the commit for a file that
// a sparse checkout leaves out, and on the main worktree for the untracked local manifest.
func (s *Store) checkedOut(ctx context.Context) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		raw, err := textfile.Read(filepath.Join(s.Repo.Dir, name))
		if !errors.Is(err, fs.ErrNotExist) {
			return raw, err
		}
		if main, base := filepath.Split(s.Repo.CommonDir); name == manifest.LocalFile && base == ".git" {
			return textfile.Read(filepath.Join(main, name))
		}
		if committed, absent := s.Repo.ReadFile("HEAD", name); absent == nil {
			if entry, _ := s.Repo.Run(ctx, "ls-files", "-t", "--", name); strings.HasPrefix(entry, "S ") {
				return committed, nil
			}
		}
		return nil, err
	}
}

func (s *Store) committed(commit string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		if commit == "" || name == manifest.LocalFile {
			return nil, fs.ErrNotExist
		}
		return s.Repo.ReadFile(commit, name)
	}
}

// ManifestAt returns the manifest that a commit holds.
func (s *Store) ManifestAt(commit string) (*manifest.Manifest, error) {
	return manifest.Load(s.committed(commit))
}

// Templates returns the contracts of a commit, over the built-in ones.
func (s *Store) Templates(commit string) (template.Set, error) {
	id, err := s.Repo.Lookup(commit + ":" + s.Layout.ContractsDir)
	if err != nil || id == "" || commit == "" {
		return template.Set{}, err
	}
	names := template.Names()
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = id + ":" + name
	}
	objects, err := s.Repo.Objects(paths)
	if err != nil {
		return template.Set{}, err
	}
	files := map[string][]byte{}
	for i, o := range objects {
		if o.Type != "blob" {
			continue
		}
		if _, err := textfile.UTF8(o.Data); err != nil {
			return template.Set{}, fmt.Errorf("%s/%s: %w", s.Layout.ContractsDir, names[i], err)
		}
		files[names[i]] = o.Data
	}
	return template.With(files), nil
}

// Settings identifies all that the store read on opening and that can change
// what a run's record means.
func (s *Store) Settings() string {
	return Digest(s.Manifest.Digest, fmt.Sprint(s.Manifest.Approvers, s.Manifest.Sandbox, s.Layout))
}
