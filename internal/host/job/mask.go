package job

import (
	"cmp"
	"context"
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
	objects, err := repo.Objects([]string{file.ID})
	if err != nil {
		return file, nil, err
	}
	was := string(objects[0].Data)
	text, names := secrets.Find(was)
	if objects[0].Data == nil {
		// A file that is too large to hold in memory is replaced as a whole.
		scanner := &scanner{secrets: secrets}
		if _, err := repo.Exec(ctx, git.Cmd{Args: []string{"cat-file", "blob", file.ID}, Stdout: scanner}); err != nil {
			return file, nil, err
		}
		names, text = scanner.names, secret.Marker+strings.Join(scanner.names, " "+secret.Marker)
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

// scanner finds the secrets in a stream of any length.
type scanner struct {
	secrets *secret.Set
	tail    string // of the last write, as a secret may span two
	names   []string
}

func (s *scanner) Write(p []byte) (int, error) {
	const overlap = 4 << 10
	text := s.tail + string(p)
	_, names := s.secrets.Find(text)
	s.names = slices.Compact(slices.Sorted(slices.Values(append(s.names, names...))))
	s.tail = text[max(len(text)-overlap, 0):]
	return len(p), nil
}
