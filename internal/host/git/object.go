package git

import (
	"fmt"
	"io/fs"
	"os"
)

// maxObject bounds what is held in memory. Every format has a lower limit of
// its own, which its parser names.
const maxObject = 64 << 20

// Object is a git object. The zero ID means that there is none by that name.
type Object struct {
	ID   string
	Type string // blob, tree, commit or tag
	Size int64
	Data []byte // nil from [Repo.Stat], and for an object above 64 MiB
}

// Objects reads many objects in one round trip. A name is anything that
// git rev-parse accepts, such as "main:go.mod".
func (r *Repo) Objects(names []string) ([]Object, error) { return r.reader.lookUp(names, true) }

// Stat is [Repo.Objects] without the contents.
func (r *Repo) Stat(names []string) ([]Object, error) { return r.reader.lookUp(names, false) }

// Object reads one object. If there is none, the error wraps [fs.ErrNotExist].
func (r *Repo) Object(name string) (Object, error) {
	objects, err := r.Objects([]string{name})
	switch {
	case err != nil:
		return Object{}, err
	case objects[0].ID == "":
		return Object{}, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	case objects[0].Data == nil:
		return Object{}, fmt.Errorf("%s is above the limit of %d MiB", name, maxObject>>20)
	}
	return objects[0], nil
}

// ReadFile returns a file of a commit or tree. If there is none, the error
// wraps [fs.ErrNotExist].
func (r *Repo) ReadFile(rev, path string) ([]byte, error) {
	o, err := r.Object(rev + ":" + path)
	if err == nil && o.Type != "blob" {
		return nil, fmt.Errorf("%s is no file: %w", path, fs.ErrNotExist)
	}
	return o.Data, err
}

// Resolve returns the id of the object that rev names. If there is none, the
// error wraps [fs.ErrNotExist].
func (r *Repo) Resolve(rev string) (string, error) {
	id, err := r.Lookup(rev)
	if err == nil && id == "" {
		err = fmt.Errorf("%s: %w", rev, fs.ErrNotExist)
	}
	return id, err
}

// Lookup is [Repo.Resolve] for something optional: it returns "" if there is none.
func (r *Repo) Lookup(rev string) (string, error) {
	objects, err := r.Stat([]string{rev})
	if err != nil {
		return "", err
	}
	return objects[0].ID, nil
}

// WriteBlob stores data as it is, without the repository's filters.
func (r *Repo) WriteBlob(data []byte) (string, error) { return hash(&r.blobs, data) }

// hash hands an object to a "git hash-object", which reads only from files.
func hash(b *batch, data []byte) (string, error) {
	f, err := os.CreateTemp("", "stile-object-")
	if err != nil {
		return "", err
	}
	defer os.Remove(f.Name())
	if _, err := f.Write(data); err != nil {
		f.Close()
		return "", err
	}
	if err := f.Close(); err != nil {
		return "", err
	}
	return b.askLine([]byte(f.Name() + "\n"))
}
