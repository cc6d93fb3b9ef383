package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stile/stile/internal/text/jsondoc"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/terse"
)

// DefaultDir is where evidence goes that no run's record cites.
const DefaultDir = ".workingdir/evidence"

// Store is a folder of evidence that git ignores.
type Store struct {
	Root   string // the folder to which Dir and pointers are relative; "" is the current one
	Dir    string
	Bounds Bounds
	// Source returns a file that a SARIF log cites, for its lines. It may be nil.
	Source func(path string) ([]byte, bool)
}

// Kept is what an agent is shown of some evidence.
type Kept struct {
	// Text is within the bounds, unless they leave no room even for the pointer.
	// It ends with the pointer, if there is one.
	Text     string   `json:"summary"`
	Pointer  *Pointer `json:"pointer"`        // nil when Text is all of it
	Lines    int      `json:"line_count"`     // of Text
	Tokens   int      `json:"token_estimate"` // of Text
	*Summary          // nil unless it is a SARIF log
}

func newKept(text string, pointer *Pointer, summary *Summary) Kept {
	return Kept{Text: text, Pointer: pointer, Lines: countLines(text), Tokens: terse.Estimate(text), Summary: summary}
}

// SourcesIn returns a [Store.Source] that reads no file outside a folder, even
// through a link.
func SourcesIn(dir string) func(path string) ([]byte, bool) {
	return func(path string) ([]byte, bool) {
		f, err := os.OpenInRoot(dir, filepath.FromSlash(path))
		if err != nil {
			return nil, false
		}
		defer f.Close()
		content, err := textfile.ReadAll(f)
		return content, err == nil
	}
}

// Keep reads evidence of any length. If it fits the bounds it is returned as it
// is. Otherwise it is stored, and an excerpt returned. A SARIF log is always
// stored, and distilled if it is within the size limit of a JSON document.
func (s Store) Keep(r io.Reader) (Kept, error) {
	start, err := io.ReadAll(io.LimitReader(r, jsondoc.MaxSize+1))
	if err != nil {
		return Kept{}, fmt.Errorf("read evidence: %w", err)
	}
	log, isSARIF := parseSARIF(start)
	if !isSARIF && s.Bounds.Fits(string(start)) {
		return newKept(string(start), nil, nil), nil
	}
	extension := ".log"
	if isSARIF {
		extension = ".sarif"
	}
	ends := NewCapture(1 << 16)
	pointer, err := s.save(io.TeeReader(io.MultiReader(bytes.NewReader(start), r), ends), extension)
	if err != nil {
		return Kept{}, fmt.Errorf("store evidence: %w", err)
	}
	if isSARIF {
		summary := summarize(log, pointer)
		return newKept(s.distil(summary, pointer), &pointer, &summary), nil
	}
	return newKept(s.Bounds.excerpt(string(ends.Bytes()), pointer.String()+"\n"), &pointer, nil), nil
}

// save names a file by its digest, so the same evidence is stored once.
func (s Store) save(r io.Reader, extension string) (Pointer, error) {
	if err := checkPath(filepath.ToSlash(s.Dir)); err != nil {
		return Pointer{}, err
	}
	dir := s.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Root, dir)
	}
	if err := makeIgnored(dir); err != nil {
		return Pointer{}, err
	}
	f, err := os.CreateTemp(dir, ".partial-*")
	if err != nil {
		return Pointer{}, err
	}
	defer os.Remove(f.Name())
	m := newMeter()
	_, err = io.Copy(io.MultiWriter(f, m), r)
	if err := errors.Join(err, f.Close()); err != nil {
		return Pointer{}, err
	}
	pointer := m.pointer("")
	name := pointer.Digest + extension
	pointer.Path = filepath.ToSlash(filepath.Join(s.Dir, name))
	return pointer, os.Rename(f.Name(), filepath.Join(dir, name))
}

// makeIgnored creates a private folder that git ignores. One that exists is its
// owner's to arrange.
func makeIgnored(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}
