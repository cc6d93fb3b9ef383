package agentctx

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

// file is a text file of the repository, as it was read.
type file struct {
	path   string
	exists bool
	text   string // UTF-8 with LF line ends
	// visible is text as the lint reads it: a lone carriage return stays, since it can hide words on a terminal.
	visible string
	format  textfile.Format
	crlf    bool
}

// errNoFile means that a folder stands where a file should, or a file where its folder should.
var errNoFile = errors.New("not a regular file")

// read returns a file, which need not exist.
func (p *project) read(name string) (file, error) {
	f := file{path: name}
	info, err := p.root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular():
		return f, fault.Usagef("%s is %w, or is below a file", name, errNoFile)
	case err != nil:
		return f, fault.Usagef("%w", err)
	}
	stream, err := p.root.Open(name)
	if err != nil {
		return f, err
	}
	defer stream.Close()
	raw, err := textfile.ReadAll(stream)
	if err != nil {
		return f, fault.Usagef("%s: %w", name, err)
	}
	text, format, err := textfile.Decode(raw)
	if err != nil {
		return f, fault.Usagef("%s: %w", name, err)
	}
	unified, err := textfile.UTF8(raw)
	if err != nil {
		return f, fault.Usagef("%s: %w", name, err)
	}
	return file{name, true, string(text), strings.ReplaceAll(string(unified), "\r\n", "\n"), format, bytes.Contains(raw, []byte("\r\n"))}, nil
}

// isLinked reports whether a file is a symbolic link, or is the source under another name.
func (p *project) isLinked(name string) bool {
	info, err := p.root.Lstat(name)
	if err != nil {
		return false
	}
	source, err := p.root.Stat(Source)
	return info.Mode()&fs.ModeSymlink != 0 || err == nil && os.SameFile(info, source)
}

// write replaces a file in one step, so that a full disk loses nothing. The
// file keeps its encoding, line ends and permissions.
func (p *project) write(out output) error {
	name, mode := filepath.FromSlash(out.path), fs.FileMode(0o644)
	data := out.format.Encode([]byte(out.want))
	if out.exists {
		info, err := p.root.Stat(name)
		if err != nil {
			return err
		}
		mode = info.Mode().Perm()
		if name, err = p.followLinks(name); err != nil {
			return err
		}
	} else if out.crlf {
		data = []byte(strings.ReplaceAll(out.want, "\n", "\r\n"))
	}
	if err := p.root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	staged := name + "." + rand.Text()
	err := p.root.WriteFile(staged, data, mode)
	if err == nil {
		err = p.root.Rename(staged, name)
	}
	if err != nil {
		_ = p.root.Remove(staged) // it may never have been made
		return err
	}
	p.written = append(p.written, out.path)
	return nil
}

// followLinks returns the file that a name stands for, so that replacing it keeps the link.
func (p *project) followLinks(name string) (string, error) {
	top, err := filepath.EvalSymlinks(p.dir)
	if err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(top, name))
	if err != nil {
		return "", err
	}
	return filepath.Rel(top, target)
}
