package workspace

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stile/stile/internal/host/imports"
	"github.com/stile/stile/internal/text/textfile"
)

// prepared is what copying and setup added to a workspace, and from what.
type prepared struct {
	Inputs string // a digest; "" if the workspace was never prepared
	Files  map[string]stamp
}

// stamp changes when a file does. That of a folder is zero.
type stamp struct {
	Inode      uint64
	Size, Time int64
}

const stampSize = 24

func (s stamp) matches(path string) bool {
	now, err := stampOf(path)
	return err == nil && now == s
}

func (s stamp) appendTo(b []byte) []byte {
	order := binary.LittleEndian
	return order.AppendUint64(order.AppendUint64(order.AppendUint64(b, s.Inode), uint64(s.Size)), uint64(s.Time))
}

// savePrepared records every untracked file that is in the workspace now, having pointed
// links to the user's checkout at the workspace. The file
// holds the digest, then each name and its stamp; digest and names end in NUL.
func (w *Workspace) savePrepared() error {
	tracked, private := w.layout(), map[string]bool{}
	for c := range w.top.all() {
		private[c.prefix+".git"] = true
	}
	w.prepared.Files = map[string]stamp{}
	record := append([]byte(w.prepared.Inputs), 0)
	redirect := imports.New(w.repo, w.Dir, w.Scratch)
	err := walk(w.Dir, "", func(name string, entry fs.DirEntry) (bool, error) {
		if _, ok := tracked[name]; ok || private[name] {
			return ok, nil
		}
		if entry.Type() == fs.ModeSymlink {
			if err := redirect.Relink(filepath.Join(w.Dir, name)); err != nil {
				return false, err
			}
		}
		s, err := stampOf(filepath.Join(w.Dir, name))
		w.prepared.Files[name] = s
		record = s.appendTo(append(append(record, name...), 0))
		return true, err
	})
	if err != nil {
		return err
	}
	return textfile.Replace(w.slot.path(preparedFile), record, 0o600)
}

// readPrepared returns zero for a file that is missing or torn.
func readPrepared(file string) prepared {
	record, _ := os.ReadFile(file)
	inputs, record, _ := bytes.Cut(record, []byte{0})
	p := prepared{Inputs: string(inputs), Files: map[string]stamp{}}
	for order := binary.LittleEndian; len(record) > 0; {
		name, rest, _ := bytes.Cut(record, []byte{0})
		if len(rest) < stampSize {
			return prepared{}
		}
		p.Files[string(name)] = stamp{order.Uint64(rest), int64(order.Uint64(rest[8:])), int64(order.Uint64(rest[16:]))}
		record = rest[stampSize:]
	}
	return p
}

// inputs returns a digest of all that copying and setup depend on.
func (w *Workspace) inputs(copies []copied) string {
	parts := append(stamps(copies), w.request.Setup)
	for _, entry := range w.setupInputs() {
		parts = append(parts, entry.Path, string(entry.Mode), entry.ID)
	}
	return digest(parts...)
}
