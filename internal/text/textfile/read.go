// Package textfile reads the files that people and their editors write. It
// gives parsers UTF-8 with LF line ends, and gives an edited text back with
// the line ends that the file had.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/stile/stile/internal/fault"
)

// MaxSize is the largest artifact, manifest or JSON document, in bytes.
const MaxSize = 4 << 20

// Read returns a file's bytes, undecoded. A file above MaxSize is refused
// before it is read. Errors name the path, and a missing file matches
// fs.ErrNotExist.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer f.Close()

	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, pathError(path, err)
	case info.IsDir():
		return nil, fault.Usagef("%s: is a folder, not a file", path)
	case info.Size() > MaxSize:
		return nil, pathError(path, errTooLarge())
	}
	raw, err := readLimited(f, int(info.Size()))
	if err != nil {
		return nil, pathError(path, err)
	}
	return raw, nil
}

// ReadAll is Read for a stream. It stops at the first byte past MaxSize.
func ReadAll(r io.Reader) ([]byte, error) { return readLimited(r, 0) }

func readLimited(r io.Reader, sizeHint int) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, sizeHint+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(r, MaxSize+1)); err != nil {
		return nil, err
	}
	if buf.Len() > MaxSize {
		return nil, errTooLarge()
	}
	return buf.Bytes(), nil
}

func errTooLarge() error {
	return fault.Usagef("larger than the limit of %d MiB", MaxSize>>20)
}

// pathError names the path once, without the system call that met the error.
func pathError(path string, err error) error {
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		err = pe.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Usagef("%s: %w", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}
