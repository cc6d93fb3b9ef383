package textfile_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stile/stile/internal/text/textfile"
)

var stored = []struct{ name, raw, text, written string }{
	{"empty", "", "", ""},
	{"clean", "é\nb", "é\nb", "é\nb"},
	{"BOM and CRLF", "\ufeffa\r\nb\r\n", "a\nb\n", "\ufeffa\r\nb\r\n"},
	{"CR", "a\rb\r", "a\nb\n", "a\rb\r"},
	{"mixed", "a\r\nb\n\r\r\nc", "a\nb\n\n\nc", "a\r\nb\n\r\r\nc"},
	{"UTF-16LE", "\xff\xfea\x00\r\x00\n\x00\x3d\xd8\x00\xde", "a\n😀", "a\r\n😀"},
	{"UTF-16BE", "\xfe\xff\x00a\x00\n", "a\n", "a\n"},
}

func TestDecodeAndEncode(t *testing.T) {
	t.Parallel()
	for _, tt := range stored {
		text, f, err := textfile.Decode([]byte(tt.raw))
		if err != nil || string(text) != tt.text {
			t.Errorf("%s: Decode = %q, %v; want %q", tt.name, text, err, tt.text)
		}
		if got := f.Encode(text); string(got) != tt.written {
			t.Errorf("%s: Encode = %q, want %q", tt.name, got, tt.written)
		}
	}
}

func TestEncodeEditedText(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ name, raw, edited, want string }{
		{"new line ends like the next", "a\r\nb\nc\r\n", "a\nb\nnew\nc\n", "a\r\nb\nnew\r\nc\r\n"},
		{"rewritten line keeps its end", "a\r\nb\nc\r\n", "a\nB\nc\n", "a\r\nB\nc\r\n"},
		{"line between two edits keeps its end", "a\r\nb\nc\r\n", "0\nA\nb\nC\n", "0\r\nA\r\nb\nC\r\n"},
		{"blank line after CR survives", "a\rb\nc\n", "a\n\nb\nc\n", "a\r\rb\nc\n"},
	} {
		_, f, err := textfile.Decode([]byte(tt.raw))
		if got := f.Encode([]byte(tt.edited)); err != nil || string(got) != tt.want {
			t.Errorf("%s: got %q, %v; want %q", tt.name, got, err, tt.want)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	t.Parallel()
	for raw, want := range map[string]string{
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR":  "not UTF-8 text",
		"a\x00b\x00\n\x00":                     "UTF-16 without a byte order mark; save it as UTF-8",
		"Café menu\n\nIt\x92s\n":               "line 3 is not UTF-8 text; save the file as UTF-8",
		"\ufeffcaf\xe9":                        "line 1 is not UTF-8",
		strings.Repeat("é\n", 9000) + "\xe9\n": "line 9001 is not UTF-8",
	} {
		if _, _, err := textfile.Decode([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%q) = %v, want %q", raw, err, want)
		}
	}
}

func TestRead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "spec.md")
	if _, err := textfile.Read(path); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), path) {
		t.Errorf("missing file: %v", err)
	}
	if _, err := textfile.Read(dir); err == nil || !strings.Contains(err.Error(), "is a folder") {
		t.Errorf("folder: %v", err)
	}
	if err := os.WriteFile(path, make([]byte, textfile.MaxSize), 0o644); err != nil {
		t.Fatal(err)
	}
	if raw, err := textfile.Read(path); err != nil || len(raw) != textfile.MaxSize {
		t.Errorf("at the limit: %d bytes, %v", len(raw), err)
	}
	if err := os.Truncate(path, textfile.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := textfile.Read(path); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("above the limit: %v", err)
	}
	if _, err := textfile.ReadAll(bytes.NewReader(make([]byte, textfile.MaxSize+1))); err == nil {
		t.Error("ReadAll took a stream above the limit")
	}
}

func FuzzDecode(f *testing.F) {
	for _, tt := range stored {
		f.Add([]byte(tt.raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		text, format, err := textfile.Decode(raw)
		if err != nil {
			return
		}
		if !utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00") {
			t.Fatalf("text %q is not clean", text)
		}
		if got := format.Encode(text); utf8.Valid(raw) && !bytes.Equal(got, raw) {
			t.Fatalf("%q came back as %q", raw, got)
		}
	})
}
