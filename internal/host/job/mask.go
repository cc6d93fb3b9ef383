package job

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/secret"
)

// Leak is a secret in a file.
type Leak struct {
	Path string `json:"path"`
	Name string `json:"name"`
}

// mask masks all that the result says, but for what identifies it.
func (r *Result) mask(secrets *secret.Set) {
	was := *r
	r.Leaks = nil
	secrets.MaskFields(r)
	r.ID, r.Commit, r.Base, r.Tree, r.Status, r.Fault, r.Leaks = was.ID, was.Commit, was.Base, was.Tree, was.Status, was.Fault, was.Leaks
}

// maskFiles masks the names and contents of the files that the job, or the work
// that it continues, has changed. Outside the record, each secret is also a leak.
func (r *Result) maskFiles(ctx context.Context, repo *git.Repo, secrets *secret.Set, runsDir string) error {
	secrets.MaskFields(&r.Nested)
	changes, err := repo.Diff(cmp.Or(r.Base, r.Commit), r.Tree)
	if err != nil {
		return err
	}
	var edits []git.Entry
	for _, change := range changes {
		if change.ID == "" || change.Mode == git.ModeSubmodule {
			continue
		}
		masked, names, err := r.maskFile(ctx, repo, secrets, change)
		if err != nil {
			return err
		}
		if masked.Path != change.Path {
			edits = append(edits, git.Entry{Path: change.Path})
		}
		if masked != change {
			edits = append(edits, masked)
		}
		for _, name := range names {
			if leak := (Leak{masked.Path, name}); !strings.HasPrefix(leak.Path, runsDir+"/") && !slices.Contains(r.Leaks, leak) {
				r.Leaks = append(r.Leaks, leak)
			}
		}
	}
	if len(edits) > 0 {
		r.Tree, err = repo.EditTree(r.Tree, edits)
	}
	return err
}

func (r *Result) maskFile(ctx context.Context, repo *git.Repo, secrets *secret.Set, file git.Entry) (_ git.Entry, names []string, err error) {
	text, names, err := maskBlob(ctx, repo, secrets, file.ID)
	if err != nil {
		return file, nil, err
	}
	if len(names) > 0 {
		if file.ID, err = repo.WriteBlob([]byte(text)); err != nil {
			return file, nil, err
		}
	}
	var inPath []string
	file.Path, inPath = secrets.Find(file.Path)
	return file, slices.Concat(names, inPath, r.unmended(repo, file.Path, text)), nil
}

// maskBlob returns a blob's content, masked, and the names of its secrets. The
// content of a Git LFS pointer is the file that it points to, which a push sends too.
func maskBlob(ctx context.Context, repo *git.Repo, secrets *secret.Set, id string) (text string, names []string, err error) {
	objects, err := repo.Objects([]string{id})
	if err != nil {
		return "", nil, err
	}
	scanner := &scanner{secrets: secrets}
	if large, openErr := openLFS(ctx, repo, objects[0].Data); openErr == nil {
		defer large.Close()
		_, err = io.Copy(scanner, large)
	} else if objects[0].Data == nil {
		_, err = repo.Exec(ctx, git.Cmd{Args: []string{"cat-file", "blob", id}, Stdout: scanner})
	} else {
		_, _ = scanner.Write(objects[0].Data)
	}
	text, names = scanner.masked()
	return text, names, err
}

// openLFS opens the file that a Git LFS pointer names, if this repository has it.
func openLFS(ctx context.Context, repo *git.Repo, pointer []byte) (*os.File, error) {
	rest, ok := bytes.CutPrefix(pointer, []byte("version https://git-lfs.github.com/spec/v1\noid sha256:"))
	oid, _, _ := strings.Cut(string(rest[:min(len(rest), 65)]), "\n")
	if !ok || len(oid) != 64 {
		return nil, fs.ErrNotExist
	}
	storage, _ := repo.Config(ctx, "lfs.storage")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(repo.CommonDir, cmp.Or(storage, "lfs"))
	}
	return os.OpenInRoot(storage, filepath.Join("objects", oid[:2], oid[2:4], oid))
}

// unmended returns the secrets that were masked in the work which the job
// continues, and whose markers the file still has.
func (r *Result) unmended(repo *git.Repo, path, text string) []string {
	names := secret.Masked(path + "\n" + text)
	if len(names) == 0 || r.Base == "" || r.Base == r.Commit {
		return nil
	}
	before, err := repo.ReadFile(r.Base, path)
	if err != nil { // the file is new
		return names
	}
	known := secret.Masked(path + "\n" + string(before))
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(known, name) })
}

// scanner masks a stream of any length.
type scanner struct {
	secrets *secret.Set
	text    []byte   // all of the stream, until it has outgrown maxScanned
	names   []string // of the secrets in what has been let go
	partial bool
}

// maxScanned is how much of a file is held in memory.
const maxScanned = 64 << 20

func (s *scanner) Write(p []byte) (int, error) {
	const overlap = 4 << 10 // as a secret may span two parts
	if len(s.text) > maxScanned {
		_, names := s.secrets.Find(string(s.text))
		s.names, s.partial = append(s.names, names...), true
		s.text = append(s.text[:0], s.text[len(s.text)-overlap:]...)
	}
	s.text = append(s.text, p...)
	return len(p), nil
}

// masked returns the stream with its secrets masked, and their names. A stream
// that was too long to hold is replaced as a whole.
func (s *scanner) masked() (text string, names []string) {
	text, names = s.secrets.Find(string(s.text))
	if !s.partial {
		return text, names
	}
	names = slices.Compact(slices.Sorted(slices.Values(append(names, s.names...))))
	if len(names) == 0 {
		return "", nil
	}
	return secret.Marker + strings.Join(names, " "+secret.Marker), names
}
