package git

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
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
func (r *Repo) Objects(names []string) ([]Object, error) { return r.lookUp("contents", names) }

// Stat is [Repo.Objects] without the contents.
func (r *Repo) Stat(names []string) ([]Object, error) { return r.lookUp("info", names) }

func (r *Repo) lookUp(verb string, names []string) ([]Object, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var request bytes.Buffer
	for _, name := range names {
		if name == "" || strings.ContainsAny(name, "\n\r\x00") {
			name = "refs/-" // git would misread the name; this one is always missing
		}
		request.WriteString(verb + " " + name + "\n")
	}
	request.WriteString("flush\n")
	objects := make([]Object, len(names))
	return objects, r.reader.ask(request.Bytes(), func(out *bufio.Reader) (err error) {
		for i := range objects {
			if objects[i], err = readObject(out, verb == "contents"); err != nil {
				return err
			}
		}
		return nil
	})
}

func readObject(out *bufio.Reader, contents bool) (Object, error) {
	header, err := out.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return Object{}, err
	}
	id, rest, _ := strings.Cut(strings.TrimSuffix(header, "\n"), " ")
	kind, size, _ := strings.Cut(rest, " ")
	o := Object{ID: id, Type: kind}
	if o.Size, err = strconv.ParseInt(size, 10, 64); err != nil {
		return Object{}, fmt.Errorf("git cat-file answered %q", header)
	}
	if !contents {
		return o, nil
	}
	if o.Size > maxObject {
		_, err = io.CopyN(io.Discard, out, o.Size+1)
		return o, err
	}
	data := make([]byte, o.Size+1)
	_, err = io.ReadFull(out, data)
	o.Data = data[:o.Size:o.Size]
	return o, err
}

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
