package accept

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/textfile"
)

// Finder finds a repository's contracts by the words that name them.
type Finder struct {
	store *record.Store
	runs  []record.Run
	// loaded has nil for a place that holds no run.
	loaded map[string]*snapshot.Snapshot
}

// NewFinder returns a finder for the runs as they stand.
func NewFinder(ctx context.Context, store *record.Store) (*Finder, error) {
	runs, err := store.List(ctx)
	return &Finder{store, runs, map[string]*snapshot.Snapshot{}}, err
}

// Find is [Finder.Find] for a reference that must name a contract.
func Find(ctx context.Context, store *record.Store, ref string) (*Standard, error) {
	finder, err := NewFinder(ctx, store)
	if err != nil {
		return nil, err
	}
	standard, err := finder.Find(ctx, ref)
	if err == nil && standard == nil {
		err = fault.Usagef("%q names no contract: give SLUG/TASK, SLUG/%s, or the path of a valid AAC contract in the repository", ref, acceptance.RunUnit)
	}
	return standard, err
}

// Find returns the latest revision of the contract that a word names, or nil if it
// names none. The word is an id, SLUG/UNIT, or the path of any revision.
func (f *Finder) Find(ctx context.Context, word string) (*Standard, error) {
	if filepath.IsAbs(word) {
		if resolved, err := filepath.EvalSymlinks(word); err == nil {
			word = resolved
		}
		word, _ = filepath.Rel(f.store.Repo.Dir, word)
	}
	word = path.Clean(filepath.ToSlash(word))
	slug, unit, _ := strings.Cut(word, "/")
	if unit == "" && path.Ext(word) != ".json" {
		return nil, nil
	}
	if file, inRuns := strings.CutPrefix(word, f.store.Layout.RunsDir+"/"); inRuns && path.Ext(word) == ".json" {
		slug, unit, _ = strings.Cut(path.Dir(file), "/"+acceptance.ChainsDir+"/")
	}
	if s, err := f.run(ctx, slug); err != nil {
		return nil, err
	} else if s != nil && s.Units[unit] != nil {
		return ofUnit(f.store, s, unit)
	}
	if path.Ext(word) != ".json" {
		return nil, nil
	}
	return f.file(word)
}

// run returns the run of a slug, or nil.
func (f *Finder) run(ctx context.Context, slug string) (*snapshot.Snapshot, error) {
	i, listed := slices.BinarySearchFunc(f.runs, slug, func(r record.Run, slug string) int { return strings.Compare(r.Slug, slug) })
	if s, done := f.loaded[slug]; done || !listed {
		return s, nil
	}
	s, err := snapshot.NewLoader(f.store).Load(ctx, f.runs[i])
	if err != nil && !errors.Is(err, snapshot.ErrNoState) {
		return nil, err
	}
	f.loaded[slug] = s
	return s, nil
}

// file returns the latest revision among a contract's neighbours.
func (f *Finder) file(name string) (*Standard, error) {
	root, err := os.OpenRoot(f.store.Repo.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	latest := &Standard{Ref: name, Contract: readContract(root, name), store: f.store}
	if latest.Contract == nil {
		return nil, nil
	}
	entries, err := fs.ReadDir(root.FS(), path.Dir(name))
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return path.Ext(e.Name()) != ".json" }) {
		other := path.Join(path.Dir(name), entry.Name())
		if c := readContract(root, other); c != nil && c.ID == latest.Contract.ID && c.Revision > latest.Contract.Revision {
			latest.Ref, latest.Contract = other, c
		}
	}
	committed, _ := f.store.Repo.ReadFile("HEAD", latest.Ref)
	if c, err := aac.Parse(committed); err != nil || c.Fingerprint != latest.Contract.Fingerprint {
		latest.unsealed = "the contract is not committed"
	}
	return latest, nil
}

// readContract returns nil for anything but a valid contract below root.
func readContract(root *os.Root, name string) *aac.Contract {
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	raw, _ := textfile.Read(filepath.Join(root.Name(), name))
	if !aac.Is(raw) {
		return nil
	}
	contract, err := aac.Parse(raw)
	if err != nil {
		return nil
	}
	return contract
}
