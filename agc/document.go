package agc

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/jsondoc"
)

// Document is the text of a response or of a contract. Diagnostics carry its name.
type Document struct {
	Name string
	Data []byte
}

// Is reports whether data claims to be a response, valid or not.
func Is(data []byte) bool { return jsondoc.Declares(data, "agc") }

// ReadChain returns the JSON files at the top of a folder in chain order: by
// name, with numbers compared as numbers, so that round-2 precedes round-10.
// Each name is joined to prefix.
func ReadChain(folder fs.FS, prefix string) ([]Document, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("list chain: %w", err)
	}
	var docs []Document
	for _, entry := range entries {
		if entry.IsDir() || path.Ext(entry.Name()) != ".json" {
			continue
		}
		data, err := readBounded(folder, entry.Name())
		if err != nil {
			return nil, fmt.Errorf("read chain: %w", err)
		}
		docs = append(docs, Document{Name: path.Join(prefix, entry.Name()), Data: data})
	}
	slices.SortFunc(docs, func(a, b Document) int { return compareNames(a.Name, b.Name) })
	return docs, nil
}

// readBounded reads no more than it takes for a validator to refuse the size.
func readBounded(folder fs.FS, name string) ([]byte, error) {
	f, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, jsondoc.MaxSize+1))
}

func compareNames(a, b string) int {
	const digits = "0123456789"
	for x, y := a, b; x != "" && y != ""; {
		restX, restY := strings.TrimLeft(x, digits), strings.TrimLeft(y, digits)
		if restX == x || restY == y {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			x, y = x[1:], y[1:]
			continue
		}
		m, n := strings.TrimLeft(x[:len(x)-len(restX)], "0"), strings.TrimLeft(y[:len(y)-len(restY)], "0")
		if order := cmp.Or(len(m)-len(n), strings.Compare(m, n)); order != 0 {
			return order
		}
		x, y = restX, restY
	}
	return strings.Compare(a, b)
}
